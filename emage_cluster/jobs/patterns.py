"""Importing a visitor's pattern files, and taking them out again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from emage_cluster.core.errors import NotFoundError, counted, listing
from emage_cluster.core.levels import EXPRESSED
from emage_cluster.formats.manifest import Manifest, format_manifest
from emage_cluster.jobs.analyses import ADDED, UPLOADED, drop_stale_analyses
from emage_cluster.jobs.entries import Entry
from emage_cluster.jobs.job import Facts, Job
from emage_cluster.store import assays, spaces
from emage_cluster.workflows.spatial.atlas import Atlas
from emage_cluster.workflows.spatial.catalogue import remove_assays, remove_space
from emage_cluster.workflows.spatial.folders import FolderOptions, understand_folder
from emage_cluster.workflows.spatial.importing import import_rows
from emage_cluster.workflows.spatial.loading import ImportOptions

UPLOAD, SHEET = "pattern files", "contact sheet"
MANIFEST = "manifest.tsv"

_SHEET_FILE = "sheet.json"
_MUCH_OUTSIDE = 0.2


class Contact(NamedTuple):
    """One pattern of a contact sheet.

    `coverage` is the share of the embryo that it expresses in, and `outside` the share of its own
    expression that misses the embryo.
    """

    id: str
    gene: str
    has_image: bool
    coverage: float
    outside: float
    files: list[str]


def import_patterns(
    job: Job,
    upload: int,
    space: str,
    folder_options: FolderOptions,
    options: ImportOptions,
    answers: dict[str, str],
) -> Facts:
    """Import an upload in place of any earlier reading of it. `answers` are its form's fields."""
    job.progress("Looking at the files", 0, 0)
    files = job.workspace.entry(upload, UPLOAD)
    for earlier in job.workspace.entries(SHEET):
        if earlier.facts["upload"] == upload:
            remove_patterns(job, earlier.number)
    manifest, source, template, notes = understand_folder(
        files.folder, files.names(), folder_options
    )
    if not source:
        manifest = _with_free_ids(job, manifest, space)
        (job.folder / MANIFEST).write_bytes(_as_table(manifest, files))
    if space in spaces.space_names(job.db, "site"):  # so that a search of the tree finds them
        rows = [row._replace(columns={ADDED: UPLOADED, **row.columns}) for row in manifest.rows]
        manifest = manifest._replace(rows=rows)
    options = replace(options, template=template)
    imported = import_rows(job.db, manifest, source or files.title, space, options, job.progress)
    drop_stale_analyses(job)

    sheet = _contacts(Atlas.open(job.db, space), manifest, files)
    (job.folder / _SHEET_FILE).write_bytes(msgspec.json.encode(sheet))
    for note in [*notes, *_doubts(sheet, imported.empty)]:
        job.note(note)
    genes = len({contact.gene for contact in sheet})
    facts = {"upload": upload, "space": space, "source": source, "answers": answers}
    return facts | {"assays": len(sheet), "genes": genes}


def remove_patterns(job: Job, sheet: int) -> Facts:
    """Remove a contact sheet's assays, the trees that held them, and a space left empty."""
    entry = job.workspace.entry(sheet, SHEET)
    space, own = entry.facts["space"], assays.spaces_by_id(job.db, "main")
    ids, sites = [each.id for each in read_sheet(entry)], assays.spaces_by_id(job.db, "site")
    remove_assays(job.db, [name for name in ids if own.get(name) == space])
    if kept := [name for name in ids if name in sites]:  # the site is this workspace, downloaded
        job.note(f"These are now the site's own, so they stay as they were: {listing(kept)}.")
    with suppress(NotFoundError):
        stored = spaces.get_space(job.db, space)
        if not assays.count_assays(job.db, stored)[0]:
            remove_space(job.db, space)
    drop_stale_analyses(job)
    job.supersede(entry)
    return None


def read_sheet(entry: Entry) -> list[Contact]:
    """A contact sheet's patterns, in the order of import."""
    return msgspec.json.decode(entry.file(_SHEET_FILE).read_bytes(), type=list[Contact])


def _with_free_ids(job: Job, manifest: Manifest, space: str) -> Manifest:
    """Two stages' folders often hold the same names. The user chose no IDs, so we may."""
    taken, own = assays.spaces_by_id(job.db), assays.spaces_by_id(job.db, "main")
    if all(row.id not in taken or own.get(row.id) == space for row in manifest.rows):
        return manifest
    return manifest._replace(rows=[row._replace(id=f"{space}/{row.id}") for row in manifest.rows])


def _as_table(manifest: Manifest, files: Entry) -> bytes:
    return format_manifest(
        [
            {"id": row.id, "gene": row.gene}
            | {title: files.name_of(path) for title, path in row.files.items()}
            for row in manifest.rows
        ]
    )


def _contacts(atlas: Atlas, manifest: Manifest, files: Entry) -> list[Contact]:
    template, positions = atlas.frame.template, atlas.positions
    expressed = atlas.domains(EXPRESSED).take([positions[row.id] for row in manifest.rows])
    inside = expressed.sizes if template.all() else expressed.within(template).sizes
    coverage = inside / np.count_nonzero(template)
    outside = (expressed.sizes - inside) / np.maximum(expressed.sizes, 1)
    return [
        Contact(
            row.id,
            row.gene,
            row.image is not None,
            float(coverage[at]),
            float(outside[at]),
            [files.name_of(path) for path in row.files.values()],
        )
        for at, row in enumerate(manifest.rows)
    ]


def _doubts(sheet: Sequence[Contact], empty: Sequence[str]) -> list[str]:
    doubts = []
    if empty:
        doubts.append(f"No expression in {counted(len(empty), 'pattern')}: {listing(empty)}.")
    if astray := [contact.id for contact in sheet if contact.outside > _MUCH_OUTSIDE]:
        doubts.append(
            f"Over {_MUCH_OUTSIDE:.0%} of the expression lies outside the embryo in "
            f"{counted(len(astray), 'pattern')}, which may not be aligned: {listing(astray)}."
        )
    return doubts

"""Importing a manifest: all of it, or else a list of everything that is wrong with it."""

import os
from collections.abc import Sequence
from pathlib import Path

from emage_cluster.core.errors import UserError, counted, raise_together
from emage_cluster.core.progress import Progress, silent
from emage_cluster.formats.manifest import THRESHOLDS, Manifest, ManifestRow, read_manifest
from emage_cluster.formats.patterns import check_thresholds
from emage_cluster.store.assays import NewAssay
from emage_cluster.store.database import Database, writing
from emage_cluster.workflows.spatial.framing import space_for_rows
from emage_cluster.workflows.spatial.loading import ImportOptions, Loaded, load_in_batches
from emage_cluster.workflows.spatial.storing import Imported, Intake


def import_manifest(
    db: Database,
    manifest: str | os.PathLike[str],
    space: str,
    options: ImportOptions | None = None,
    progress: Progress = silent,
) -> Imported:
    """Store a manifest's assays in a space, which is created if it is new."""
    rows = read_manifest(Path(manifest))
    return import_rows(db, rows, str(manifest), space, options or ImportOptions(), progress)


def import_rows(
    db: Database,
    manifest: Manifest,
    source: str,
    space: str,
    options: ImportOptions,
    progress: Progress = silent,
) -> Imported:
    """Like `import_manifest`, for rows that are already read. `source` names them in messages."""
    rows, problems = manifest
    _check_thresholds(options, rows)
    with writing(db):
        intake = Intake(db, space, options.replace)
        for row in rows:
            problems[row.line] += intake.clashes(row.id)
        stored = space_for_rows(db, space, rows, options)
        is_sound, done = not any(problems.values()), 0
        for batch in load_in_batches(rows, stored.frame if stored else None, options):
            for row, loaded in batch:
                problems[row.line] += loaded.faults
                is_sound = is_sound and not loaded.faults
            if is_sound and stored:  # after a fault, the rest are read only for their own
                intake.put(stored, [_assay(row, loaded, options) for row, loaded in batch])
            done += len(batch)
            progress("Importing", done, len(rows))
        _raise_problems(manifest, source)
        if stored is None:
            raise UserError("all patterns are empty, so the space has no size; add --template")
        return intake.finish(stored)


def _check_thresholds(options: ImportOptions, rows: Sequence[ManifestRow]) -> None:
    if options.thresholds is None:
        return
    check_thresholds(options.thresholds)
    if not any("mask" in row.patterns for row in rows):
        raise UserError("applies to the `mask` column, which names no file", where="--thresholds")


def _assay(row: ManifestRow, loaded: Loaded, options: ImportOptions) -> NewAssay:
    columns = dict(row.columns)
    if options.thresholds and "mask" in row.patterns:
        if THRESHOLDS in columns:
            columns[f"{THRESHOLDS} (manifest)"] = columns[THRESHOLDS]
        columns[THRESHOLDS] = ", ".join(f"{cut:.10g}" for cut in options.thresholds)
    return NewAssay(row.id, row.gene, columns, loaded.levels, loaded.image)


def _raise_problems(manifest: Manifest, source: str) -> None:
    rows, problems = manifest
    bad_rows = counted(sum(map(bool, problems.values())), "row" if rows[0].is_listed else "assay")
    raise_together(
        f"{source}: nothing was imported, because of {bad_rows}:",
        [f"{row.place}: {problem}" for row in rows for problem in problems[row.line]],
    )

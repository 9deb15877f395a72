"""Making sense of a visitor's folder of patterns. No file outside it is ever named."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from emage_cluster.core.errors import UserError, counted, listing
from emage_cluster.core.options import one_of
from emage_cluster.formats.file_names import GENE_SOURCES, manifest_from_names
from emage_cluster.formats.manifest import PATTERN_SUFFIX, Manifest, ManifestRow, read_manifest
from emage_cluster.formats.patterns import read_annotation
from emage_cluster.formats.patterns.files import read_picture
from emage_cluster.formats.reading import reading

AUTO, NONE = "auto", "none"
READINGS = (AUTO, "mask", "annotation")

_TABLE = re.compile(r".*\.(tsv|csv|txt|tab|xlsx?|ods)", re.IGNORECASE)
_TEMPLATE = re.compile(r"(.*[\s_./-])?template([\s_.-]mask)?", re.IGNORECASE)
_COMPANION = re.compile(r".*\.(z?raw(\.gz)?|md|txt)", re.IGNORECASE)  # headers' data, and read-mes
_SAMPLE = 20


@dataclass(frozen=True)
class FolderOptions:
    """How to understand a folder.

    Attributes
    ----------
    manifest, template
        A file's name in the folder, or `auto` to look for one, or `none`.
    read_as, gene_from
        Without a manifest: what the files hold, and which part of a path is the gene.
    """

    manifest: str = AUTO
    template: str = AUTO
    read_as: str = AUTO
    gene_from: str = AUTO

    def __post_init__(self) -> None:
        one_of(READINGS, self.read_as, "read_as")
        one_of(GENE_SOURCES, self.gene_from, "gene_from")


class Understood(NamedTuple):
    """A folder's assays and template. `source` is its manifest, if it has one."""

    manifest: Manifest
    source: str | None
    template: Path | None
    notes: list[str]


def tables_among(names: Sequence[str]) -> list[str]:
    """The files that could be a manifest."""
    return [name for name in names if _TABLE.fullmatch(name)]


def understand_folder(folder: Path, names: Sequence[str], options: FolderOptions) -> Understood:
    """Find what to import among a folder's files."""
    pictures = [name for name in names if PATTERN_SUFFIX.search(name)]
    likely = [name for name in pictures if _TEMPLATE.fullmatch(PATTERN_SUFFIX.sub("", name))]
    template = _chosen(options.template, names, likely, "template")
    source = _chosen(options.manifest, names, _likely_manifests(folder, names), "manifest")
    notes = [f"The embryo's outline is from {template}."] if template else []
    if source:
        manifest = within_upload(read_manifest(folder / source), folder, names)
    else:
        patterns = [name for name in pictures if name != template and name not in likely]
        manifest = _named(folder, names, patterns, options, notes)
    used = {path for row in manifest.rows for path in row.files.values()}
    if unused := [
        name
        for name in names
        if not (name in (template, source) or folder / name in used or _COMPANION.fullmatch(name))
    ]:
        notes.append(f"Not used: {listing(unused)}.")
    return Understood(manifest, source, folder / template if template else None, notes)


def _chosen(choice: str, names: Sequence[str], likely: Sequence[str], what: str) -> str | None:
    if choice == NONE:
        return None
    if choice == AUTO:
        if len(likely) > 1:
            raise UserError(f"the {what} could be any of {listing(likely)}; choose one, or none")
        return likely[0] if likely else None
    if choice not in names:
        raise UserError(f"found {choice!r}; expected a file of this upload", where=what)
    return choice


def _likely_manifests(folder: Path, names: Sequence[str]) -> list[str]:
    """A table that fails as a manifest is reported, unless it is likelier to be a read-me."""

    def is_table(name: str) -> bool:
        if name.lower().endswith(".txt"):
            with suppress(UserError):
                return bool(read_manifest(folder / name))
            return False
        return True

    tables = tables_among(names)
    titled = [name for name in tables if "manifest" in PurePosixPath(name).name.lower()]
    return titled or list(filter(is_table, tables[:_SAMPLE]))


def _named(
    folder: Path,
    names: Sequence[str],
    patterns: Sequence[str],
    options: FolderOptions,
    notes: list[str],
) -> Manifest:
    if not patterns:
        raise UserError(
            f"found {listing(names)}; expected pattern files, such as PNG or TIFF masks"
        )
    column = "mask" if options.read_as == AUTO else options.read_as
    manifest = manifest_from_names(folder, patterns, column, options.gene_from)
    plain = [row.patterns["mask"] for row in manifest.rows if "mask" in row.patterns]
    if options.read_as == AUTO and _are_annotations(plain[:_SAMPLE]):
        notes.append("The pictures are in EMAGE's colours, so the colours were read as levels.")
        return manifest_from_names(folder, patterns, "annotation", options.gene_from)
    return manifest


def _are_annotations(paths: Sequence[Path]) -> bool:
    """One colour may be a mask's tint, and small numbers may be labels, so neither will do."""
    levels: set[int] = set()
    try:
        for path in paths:
            with reading(path):
                picture = read_picture(path).without_equal_channels()
            has_palette = picture.palette is not None and not picture.has_gradient_palette()
            if has_palette or picture.channels == "rgb":
                levels |= set(np.unique(read_annotation(path).values).tolist())
    except UserError:
        return False
    return len(levels - {0}) > 1


def _spelling(name: str) -> str:
    """Windows and macOS open a file in any case, and macOS stores accents apart from letters."""
    return unicodedata.normalize("NFC", name).lower()


def within_upload(manifest: Manifest, folder: Path, names: Sequence[str]) -> Manifest:
    """The manifest with only such paths as stay in the folder, and a problem for each other."""
    is_flat, known = not any("/" in name for name in names), set(names)
    spellings: dict[str, list[str]] = defaultdict(list)
    for name in names:
        spellings[_spelling(name)].append(name)
    asked_for: dict[Path, set[Path]] = defaultdict(set)

    def meant(parts: tuple[str, ...]) -> str:
        # A table that was written beside a folder, and then put inside it, names it twice.
        for start in range(1 + (parts[:1] == parts[1:2])):
            if (name := "/".join(parts[start:])) in known:
                return name
            if len(alike := spellings.get(_spelling(name), [])) == 1:
                return alike[0]
        return "/".join(parts)

    def locate(row: ManifestRow, column: str, given: Path) -> Path | None:
        path = Path(os.path.normpath(given))
        if not path.is_relative_to(folder):
            problem = f"the path under `{column}` leads outside the upload; expected one inside it"
            manifest.problems[row.line].append(problem)
            return None
        # Files that are picked one by one arrive without their folders.
        found = folder / meant((path.name,) if is_flat else path.relative_to(folder).parts)
        asked_for[found].add(path)
        if len(asked_for[found]) > 1:
            problem = f"{counted(len(asked_for[found]), 'path')} end in {path.name}"
            manifest.problems[row.line].append(f"{problem}; upload the folder, or a ZIP of it")
        return found

    def confine(row: ManifestRow) -> ManifestRow:
        paths = {column: locate(row, column, path) for column, path in row.patterns.items()}
        return row._replace(
            patterns={column: path for column, path in paths.items() if path},
            image=row.image and locate(row, "image", row.image),
        )

    return Manifest(list(map(confine, manifest.rows)), manifest.problems)

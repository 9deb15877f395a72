"""A batch of photographs: a manifest with a few more columns, or files that are named alike.

docs/photographs.md gives the columns and the names.
"""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from emage_cluster.core.errors import UserError, listing, raise_together
from emage_cluster.core.names import folded
from emage_cluster.core.photo_options import Adjustments, Landmark, Staining
from emage_cluster.formats.file_names import manifest_from_names
from emage_cluster.formats.manifest import Manifest, ManifestRow, read_manifest

_TABLE_SUFFIXES = (".tsv", ".csv", ".txt", ".xlsx", ".xls", ".ods")
_PAPERS = re.compile(
    r"(read.?me|licen[cs]e|notes)(\.txt)?|.*\.(md|rtf|docx?|pdf|xml|json)", re.IGNORECASE
)

_COLUMNS = ("angle", "flip", "landmarks", "follow_outline", "signal", "thresholds")
_SWITCHES = dict.fromkeys(["yes", "y", "true", "1"], True) | dict.fromkeys(
    ["no", "n", "false", "0"], False
)


class Photograph(NamedTuple):
    """A photograph's row, whose patterns were drawn on it, and what was decided about it."""

    row: ManifestRow
    adjustments: Adjustments


def read_batch(paths: Sequence[Path], staining: Staining) -> list[Photograph]:
    """The photographs that a table among the files lists, or else the files themselves."""
    return batch_of(batch_manifest(paths), staining)


def batch_of(manifest: Manifest, staining: Staining) -> list[Photograph]:
    """A manifest's rows, with the adjustments in their columns."""
    rows, problems = manifest
    known, batch = {folded(name): name for name in _COLUMNS}, []
    for row in rows:
        others = {title: cell for title, cell in row.columns.items() if folded(title) not in known}
        cells = {known[folded(title)]: row.columns[title] for title in row.columns.keys() - others}
        problems[row.line] += ["found no photograph"] * (row.image is None)
        try:
            batch.append(Photograph(row._replace(columns=others), _adjustments(cells, staining)))
        except UserError as error:
            problems[row.line].append(str(error))
    found = [f"{row.place}: {problem}" for row in rows for problem in problems[row.line]]
    raise_together("nothing was mapped:", found)
    return batch


def adjustment_cells(adjustments: Adjustments) -> dict[str, str]:
    """The columns that save adjustments, other than the brush's."""
    angle, flip, own = adjustments.angle, adjustments.flip, adjustments.staining
    return {
        "angle": "" if angle is None else f"{angle:g}",
        "flip": {None: "", True: "yes", False: "no"}[flip],
        "landmarks": "; ".join(map(_written, adjustments.landmarks)),
        "follow_outline": "yes" if adjustments.follow_outline else "no",
        "signal": own.signal if own else "",
        "thresholds": _written(own.thresholds) if own else "",
    }


def _written(numbers: Sequence[float]) -> str:
    return " ".join(f"{number:g}" for number in numbers)


def batch_manifest(paths: Sequence[Path]) -> Manifest:
    """The table among these files, or the one that their names imply."""
    paths = [path for path in paths if not _PAPERS.fullmatch(path.name)]
    tables = [path for path in paths if path.suffix.lower() in _TABLE_SUFFIXES]
    if len(tables) > 1 or not paths:
        found = f"the tables {listing(path.name for path in tables)}" if paths else "no files"
        raise UserError(f"found {found}; expected photographs, or one table that lists them")
    if tables:
        return read_manifest(tables[0], needs_patterns=False)
    places = [Path(os.path.normpath(path.absolute())) for path in paths]
    folder = Path(os.path.commonpath([place.parent for place in places]))
    names = [place.relative_to(folder).as_posix() for place in places]
    return manifest_from_names(folder, names, are_photographs=True)


def _adjustments(cells: Mapping[str, str], shared: Staining) -> Adjustments:
    cells = {title: cell for title, cell in cells.items() if cell.upper() not in ("NA", "NAN")}
    angles = _numbers(cells.get("angle", "").removesuffix("°").replace(",", "."), "angle")
    if len(angles) > 1:
        raise UserError(f"found {cells['angle']!r}; expected one number", where="angle")
    groups = (_numbers(group, "landmarks") for group in cells.get("landmarks", "").split(";"))
    thresholds = _numbers(cells.get("thresholds", ""), "thresholds") or shared.thresholds
    own = Staining(cells.get("signal", shared.signal), cast(tuple[float, float, float], thresholds))
    return Adjustments(
        angles[0] if angles else None,
        _switch(cells, "flip"),
        [cast(Landmark, group) for group in groups if group],
        _switch(cells, "follow_outline") is not False,
        None if own == shared else own,
    )


def _numbers(text: str, where: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.replace(",", " ").replace("−", "-").split()))
    except ValueError:
        raise UserError(f"found {text!r}; expected numbers", where=where) from None


def _switch(cells: Mapping[str, str], title: str) -> bool | None:
    if title in cells and cells[title].lower() not in _SWITCHES:
        raise UserError(f"found {cells[title]!r}; expected yes or no", where=title)
    return _SWITCHES.get(cells.get(title, "").lower())

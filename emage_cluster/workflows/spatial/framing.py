"""The space that new assays go into: checked against them if it exists, and otherwise laid out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from emage_cluster.core.errors import UserError
from emage_cluster.core.limits import Limit
from emage_cluster.formats.manifest import ManifestRow
from emage_cluster.formats.patterns import Raster, read_template
from emage_cluster.spatial.bricks import pack
from emage_cluster.spatial.space import Space
from emage_cluster.store import spaces
from emage_cluster.store.database import Database
from emage_cluster.store.spaces import StoredSpace
from emage_cluster.workflows.spatial.loading import ImportOptions, place, read_pattern


def check_space_name(name: str, where: str = "--space") -> None:
    """Refuse a name that would not suit an address or a file."""
    if not re.fullmatch(r"\w([\w .:+()-]{0,78}[\w)])?", name):
        raise UserError(
            f"found {name!r}; expected up to 80 letters, digits, spaces and . : + ( ) - _",
            where=where,
        )


def space_with_frame(db: Database, name: str, frame: Space, source: str) -> StoredSpace:
    """The space of this name, which is new or else has this frame. `source` names the frame."""
    if name not in spaces.space_names(db):
        check_space_name(name)
        return spaces.add_space(db, name, frame, "")
    stored = spaces.get_space(db, name)
    is_same_size = frame.voxel_size in (None, stored.frame.voxel_size)
    if not (is_same_size and np.array_equal(stored.frame.template, frame.template)):
        raise UserError(f"space {name} exists, and its shape is not {source}; use a new space")
    return stored


def space_for_rows(
    db: Database, name: str, rows: Sequence[ManifestRow], options: ImportOptions
) -> StoredSpace | None:
    """The space for a manifest. None if it is new and no file could say how large it is."""
    template = read_template(Path(options.template), options.rules) if options.template else None
    if name in spaces.space_names(db):
        stored = spaces.get_space(db, name)
        _check_same_frame(stored, template, options)
        if options.note is not None:
            spaces.set_note(db, stored, options.note)
        return stored
    check_space_name(name)
    template = template or _joint_box(rows, options)
    if template is None:
        return None
    frame = _frame(_completed(template, rows[0], options), options)
    return spaces.add_space(db, name, frame, options.note or "")


def _readable(rows: Sequence[ManifestRow], options: ImportOptions) -> Iterator[Raster]:
    for row in rows:
        for column, path in row.patterns.items():
            with suppress(UserError):  # reported with its row, when that is loaded
                yield read_pattern(column, path, options)


def _completed(template: Raster, row: ManifestRow, options: ImportOptions) -> Raster:
    """What a template leaves unsaid, the first pattern says, so that the rest must agree."""
    for first in _readable([row], options):
        if first.values.ndim == template.values.ndim:
            voxel_size = template.voxel_size or first.voxel_size
            orientation = template.orientation or first.orientation
            return Raster(template.values, template.origin, voxel_size, orientation)
    return template


def _frame(template: Raster, options: ImportOptions) -> Space:
    shape = template.values.shape
    for option, given in ("--origin", options.origin), ("--voxel-size", options.voxel_size):
        if given and len(given) != len(shape):
            raise UserError(f"found {len(given)} numbers for a {len(shape)}-D space", where=option)
    if not all(0 < size < np.inf for size in options.voxel_size or ()):
        raise UserError("expected sizes above 0", where="--voxel-size")
    if options.origin and template.origin not in (None, options.origin):
        raise UserError("these files carry their own origin", where="--origin")
    origin = template.origin or options.origin or (0,) * len(shape)
    voxel_size = options.voxel_size or template.voxel_size
    orientation = options.orientation or template.orientation
    axes = sorted("RLAPSI".find(letter) // 2 for letter in orientation or "")
    if options.orientation and (-1 in axes or not len(set(axes)) == len(axes) == len(shape)):
        problem = f"found {orientation!r}; expected a letter an axis, from R or L, A or P, S or I"
        raise UserError(problem, where="--orientation")
    return Space(shape, origin, voxel_size, pack(template.values), orientation)


def _check_same_frame(stored: StoredSpace, template: Raster | None, options: ImportOptions) -> None:
    frame = stored.frame
    for option, differs in {
        "--template": template
        and not np.array_equal(place(template, frame, options.template), frame.template),
        "--origin": options.origin not in (None, frame.origin),
        "--voxel-size": options.voxel_size not in (None, frame.voxel_size),
        "--orientation": options.orientation not in (None, frame.orientation),
    }.items():
        if differs:
            problem = f"differs from what space {stored.name} was made with; use a new space"
            raise UserError(problem, where=option)


def _joint_box(rows: Sequence[ManifestRow], options: ImportOptions) -> Raster | None:
    """A full template: the first picture's box, or the box around all the Woolz patterns."""
    filled = (raster for raster in _readable(rows, options) if raster.values.size)
    if (first := next(filled, None)) is None:
        return None
    shape, origin = first.values.shape, first.origin
    if origin is not None:
        low, high = np.array(origin), np.add(origin, shape)
        for raster in filled:
            if raster.origin is not None and len(raster.origin) == len(low):
                low = np.minimum(low, raster.origin)
                high = np.maximum(high, np.add(raster.origin, raster.values.shape))
        shape, origin = tuple((high - low).tolist()), tuple(low.tolist())
    Limit.VOXELS.check(int(np.prod(shape, dtype=object)), "the patterns' joint box")
    return Raster(np.ones(shape, np.bool_), origin, first.voxel_size, first.orientation)

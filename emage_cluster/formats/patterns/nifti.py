"""NIfTI-1 and NIfTI-2 in one file, plain or gzipped."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from emage_cluster.core.arrays import Floats
from emage_cluster.core.errors import UserError
from emage_cluster.core.limits import Limit
from emage_cluster.formats.patterns import voxel_grid
from emage_cluster.formats.patterns.picture import Picture
from emage_cluster.formats.reading import GZIP_START, unpacked

NAME = "NIfTI"

_FIRST_MAGIC, _SECOND_MAGIC = slice(344, 348), slice(4, 8)
_FIRST_BYTES, _SECOND_BYTES = 348, 540
_MICROMETRES = {"meter": 1e6, "mm": 1e3, "micron": 1.0}


def recognises(head: bytes, name: str) -> bool:
    """Whether the file has NIfTI's magic string, or is gzipped and named as NIfTI."""
    is_packed = head.startswith(GZIP_START) and name.endswith((".nii.gz", ".nii"))
    return is_packed or head[_FIRST_MAGIC] == b"n+1\0" or head[_SECOND_MAGIC] == b"n+2\0"


def decode(path: Path) -> Picture:
    """Decode a volume as it is stored, with its scaling applied."""
    with path.open("rb") as stored:
        file = unpacked(stored)
        header = _header(file.read(_SECOND_BYTES))
        sizes, dtype = header.get_data_shape(), header.get_data_dtype()
        voxel_grid.check_header(sizes, dtype)
        if (others := math.prod(sizes[3:])) > 1:
            raise voxel_grid.several_channels(others)
        Limit.PATTERN_BYTES.check(header.get_data_offset())
        file.seek(max(header.get_data_offset(), header.single_vox_offset))
        values = voxel_grid.read_numbers(file, sizes[:3], dtype, "raw")
    slope, intercept = header.get_slope_inter()
    if slope is not None and (slope, intercept) != (1, 0):
        values = values * np.float32(slope) + np.float32(intercept)
    unit = _MICROMETRES.get(header.get_xyzt_units()[0])
    return voxel_grid.grid_picture(values, header.get_zooms(), _directions(header), unit)


def _header(start: bytes) -> Any:
    from nibabel.nifti1 import Nifti1Header
    from nibabel.nifti2 import Nifti2Header

    # Unchecked, because nibabel would print its repairs and carry on.
    if start[_FIRST_MAGIC] == b"n+1\0":
        return Nifti1Header(start[:_FIRST_BYTES], check=False)  # type: ignore[no-untyped-call]
    if start[_SECOND_MAGIC] == b"n+2\0":
        return Nifti2Header(start, check=False)  # type: ignore[no-untyped-call]
    raise UserError(f"found gzipped data that starts with {start[:12]!r}; expected NIfTI")


def _directions(header: Any) -> Floats | None:
    if not (header["sform_code"] or header["qform_code"]):
        return None
    header["pixdim"][0] = header["pixdim"][0] or 1  # the standard takes 0 for 1
    return np.asarray(header.get_best_affine()[:3, :3].T, np.float64)

"""AnnData's `.h5ad`, of which only the values, the genes' names and the positions are read."""

from pathlib import Path
from typing import Any

import numpy as np

from emage_cluster.core.arrays import Floats
from emage_cluster.core.errors import UserError, listing
from emage_cluster.core.limits import Limit
from emage_cluster.core.memory import check_memory
from emage_cluster.formats.reading import decoding, reading
from emage_cluster.spatial.points import Points

_MAGIC = b"\x89HDF"
_WORKING_COPIES = 3


def is_h5ad(path: Path) -> bool:
    """Whether a file starts as HDF5 does."""
    with reading(path), path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def read_h5ad(path: Path, layer: str | None) -> Points:
    """Read `X` or a layer, dense or sparse, at the positions in `obsm["spatial"]`: x, y and z."""
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError as error:
        problem = "reading .h5ad needs an extra: pip install 'emage-cluster[anndata]'"
        raise UserError(problem, where=path) from error
    with reading(path), decoding(), h5py.File(path) as file:
        _check_self_contained(file)
        matrix = _member(file, "layers", layer) if layer else _member(file, "/", "X")
        var = _member(file, "/", "var")
        parts = matrix, _member(file, "obsm", "spatial"), var[var.attrs["_index"]]
        size = sum(dataset.nbytes for part in parts for dataset in _datasets(part))
        Limit.TABLE_BYTES.check(size)
        check_memory(size * _WORKING_COPIES, "reading this file")
        values, spatial, genes = map(read_elem, parts)
        positions = np.asarray(spatial, np.float64)
        _check_shapes(values, positions, len(genes))
        if not isinstance(values, np.ndarray):
            values.check_format()  # SciPy trusts the indices, and would write outside its arrays
            values = values.tocsc()
        if np.isinf(values if isinstance(values, np.ndarray) else values.data).any():
            raise UserError("found an infinite value; expected finite numbers, or NaN")

    def column(gene: int) -> Floats:
        part = values[:, gene] if isinstance(values, np.ndarray) else values[:, [gene]].toarray()
        return _as_printed(part.ravel())

    return Points(positions[:, ::-1], [str(gene) for gene in genes], column)


def _as_printed(values: Any) -> Floats:
    """As doubles, such that a float32 0.7 reaches a threshold of 0.7."""
    exact: Floats = values.astype(np.float64)
    if values.dtype != np.float32:
        return exact
    rounded = exact.round(6)
    return np.where(rounded.astype(np.float32) == values, rounded, exact)


def _member(file: Any, group: str, name: str) -> Any:
    names = list(file.get(group, ()))
    if name not in names:
        place = "the file" if group == "/" else group
        raise UserError(f"found no {name!r} in {place}, which has {listing(names) or 'nothing'}")
    return file[group][name]


def _datasets(part: Any) -> list[Any]:
    if hasattr(part, "nbytes"):
        return [part]
    return [dataset for member in part.values() for dataset in _datasets(member)]


def _check_self_contained(file: Any) -> None:
    """HDF5 can name other files, which an upload must never make us read."""
    import h5py

    links: dict[str, Any] = {}
    file.visititems_links(links.__setitem__)
    for name, link in links.items():
        if not isinstance(link, h5py.HardLink) or any(
            getattr(file[name], kind, None) for kind in ("external", "is_virtual")
        ):
            raise UserError(f"found that {name!r} is a link; expected every value in this file")


def _check_shapes(values: Any, positions: Floats, genes: int) -> None:
    if values.dtype.kind not in "biuf" or values.shape[1:] != (genes,) or 0 in values.shape:
        found = f"found {values.dtype} values of shape {values.shape}"
        raise UserError(f"{found}; expected numbers for some points and {genes:,} genes")
    if positions.shape not in ((values.shape[0], 2), (values.shape[0], 3)):
        raise UserError(
            f"found obsm['spatial'] of shape {positions.shape}; "
            f"expected x, y and perhaps z for {values.shape[0]:,} points"
        )
    for point in np.flatnonzero(~np.isfinite(positions).all(axis=1))[:1]:
        raise UserError(f"found no position for point {point} (counted from 0) in obsm['spatial']")

"""The tree that Cluster 3.0 builds from a similarity matrix saved with six decimals."""

import numpy as np

from emage_cluster.clustering.blas import one_blas_thread
from emage_cluster.clustering.linkage import MatrixLinkage, link
from emage_cluster.clustering.tree import Tree
from emage_cluster.clustering.triangle import empty_triangle, tiling, triangle_bytes
from emage_cluster.core.arrays import Counts, Floats, Indices
from emage_cluster.core.kernels import kernel
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.threads import CORES, parallel_map
from emage_cluster.core.workers import HERE, Workers

# A sum of up to 8,192 products of millionths stays under 2⁵³, so float64 holds it exactly.
_PANEL_TERMS = 2048
_STRIP_ROWS = 1280


def cluster_rows(
    millionths: Counts,
    linkage: MatrixLinkage = "complete",
    progress: Progress = silent,
    workers: Workers = HERE,
) -> Tree:
    """Cluster the rows of a symmetric matrix K by uncentred correlation.

    With G = K·Kᵀ, the distance is 1 − Gij/√(Gii·Gjj), and 1 for a row of zeros. G is exact
    whatever order BLAS adds in, so duplicate rows tie and every machine builds the same tree.

    Parameters
    ----------
    millionths : int32, shape (n, n), n ≥ 1
        Similarities times 10⁶, from −10⁶ to 10⁶.
    """
    return link(_row_distances(millionths, progress, workers), linkage, progress=progress)


def clustering_bytes(count: int) -> int:
    """The memory that `cluster_rows` needs, with its matrix."""
    each_thread = 16 * _STRIP_ROWS * (_PANEL_TERMS + _STRIP_ROWS)
    # Fewer rows are cut into smaller or fewer tiles.
    return 4 * count**2 + triangle_bytes(count) + min(CORES * each_thread, 48 * count**2)


def _row_distances(millionths: Counts, progress: Progress, workers: Workers) -> Floats:
    triangle = empty_triangle(len(millionths))
    spans, tiles = tiling(len(millionths), _STRIP_ROWS, workers.threads)
    strips = [millionths[span] for span in spans]
    squares = np.concatenate(list(parallel_map(_squares, strips)))
    shared = list(map(workers.share, strips))
    tasks = [(shared[down], None if down == across else shared[across]) for down, across in tiles]

    def receive(at: int, products: Indices) -> None:
        down, across = tiles[at]
        _place_distances(products, spans[down].start, spans[across].start, squares, triangle)

    with one_blas_thread():
        for done, _ in enumerate(workers.run(_products, tasks, receive), 1):
            progress("Comparing rows", done, len(tiles))
    return triangle


def _squares(rows: Counts) -> Floats:
    sums: Indices = np.einsum("ij,ij->i", rows, rows, dtype=np.int64)
    return sums.astype(np.float64)


def _products(rows: Counts, columns: Counts | None) -> Indices:
    """A tile of G, a panel of terms at a time. Without `columns`, BLAS computes only half."""
    sides = [rows] if columns is None else [rows, columns]
    terms = rows.shape[1]
    rooms = [np.empty((len(side), min(terms, _PANEL_TERMS))) for side in sides]
    sums = np.zeros((len(sides[0]), len(sides[-1])), np.int64)
    share = np.empty(sums.shape)
    with one_blas_thread():  # again, for a Dask worker
        for start in range(0, terms, _PANEL_TERMS):
            panels = [room[:, : terms - start] for room in rooms]
            for panel, side in zip(panels, sides, strict=True):
                np.copyto(panel, side[:, start : start + _PANEL_TERMS])
            np.matmul(panels[0], panels[-1].T, out=share)
            np.add(sums, share, out=sums, dtype=np.int64, casting="unsafe")
    return sums


@kernel
def _place_distances(
    products: Indices, top: int, left: int, squares: Floats, triangle: Floats
) -> None:
    """Turn the part of a tile of G that lies below the diagonal into distances."""
    others = squares[left:]
    for i in range(top, top + len(products)):
        sums, distances = products[i - top], triangle[i * (i - 1) // 2 + left :]
        square = squares[i]
        for j in range(min(len(sums), i - left)):
            scale = np.sqrt(square * others[j])
            distances[j] = 1 - sums[j] / scale if scale > 0 else 1.0

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

from emage_cluster.arrays.classifiers import classifier
from emage_cluster.clustering import blas
from emage_cluster.clustering.pca import pca
from emage_cluster.clustering.similarity_rows import cluster_rows
from tests.microarrays import two_classes

CASES, POSITIVE = two_classes(30, 40)


@pytest.mark.parametrize(("largest", "expected"), [(1, 1), (30, 2)])
@pytest.mark.parametrize(
    ("factorisation", "work"),
    [
        ("eigh", lambda: pca(CASES, 2)),
        ("svd", lambda: pca(CASES)),
        ("cholesky", lambda: classifier("svm-2")(CASES, POSITIVE, CASES)),
        ("inv", lambda: classifier("auto")(CASES, POSITIVE, CASES)),
    ],
)
def test_only_a_large_square_loses_the_threads(monkeypatch, factorisation, work, largest, expected):
    """The crash itself needs gigabytes and minutes, so the size that counts as large is lowered."""
    libraries = ThreadpoolController().select(user_api="blas")
    factorise, threads = getattr(np.linalg, factorisation), set()

    def watched(*arguments):
        threads.update(library.num_threads for library in libraries.lib_controllers)
        return factorise(*arguments)

    monkeypatch.setattr(np.linalg, factorisation, watched)
    monkeypatch.setattr(blas, "_LARGEST_THREADED_SIDE", largest)
    with libraries.limit(limits=2):
        work()
    assert threads == {expected}


def test_clustering_gives_the_threads_back():
    """A limit set here would hide the fault, as no other thread could then change it."""
    libraries = ThreadpoolController().select(user_api="blas")
    before = libraries.info()
    for _ in range(20):
        cluster_rows(np.ones((84, 84), np.int32))
    assert libraries.info() == before

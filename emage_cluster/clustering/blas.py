"""Keeping BLAS to one thread: beside the pool's own threads, and where more would crash it."""

import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache

from threadpoolctl import ThreadpoolController

_LARGEST_THREADED_SIDE = 8_192

_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@cache
def _controller(has_scipy: bool) -> ThreadpoolController:
    """Finding the libraries takes milliseconds. SciPy brings a second BLAS when it is loaded."""
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the first to come sets it and the last lifts it.

    Only the thread that set it can lift it, so enter this before handing work to the pool.
    """
    global _users
    with _lock:
        if not _users:
            controller = _controller("scipy.linalg" in sys.modules)
            _limit.enter_context(controller.limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


def safe_blas(side: int) -> AbstractContextManager[None]:
    """For work that may form `a @ a.T`, or factorise a matrix, of up to `side` rows.

    On two threads, OpenBLAS 0.3.31's AVX-512 kernels segfault in both from about 15,000 rows.
    """
    return one_blas_thread() if side > _LARGEST_THREADED_SIDE else nullcontext()

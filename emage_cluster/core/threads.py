"""One thread pool for all work that releases the GIL.

Numba's own `parallel=True` is not safe under a threaded server.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_WORKER_NAME = "emage-cluster-worker"


def _start_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(CORES, _WORKER_NAME)


_pool: ThreadPoolExecutor
_start_pool()
if hasattr(os, "register_at_fork"):  # a forked child inherits the pool but not its threads
    os.register_at_fork(after_in_child=_start_pool)


def parallel_map(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `work(item)` in order, computed on the pool."""
    if threading.current_thread().name.startswith(_WORKER_NAME):
        return map(work, items)  # a worker that waited for the pool could wait for ever
    return map_ahead(_pool, CORES, work, items)


def map_ahead(
    pool: Executor, workers: int, work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Like `pool.map`, but running only a few items ahead, so that memory stays flat."""
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


def parallel_each(work: Callable[[Item], object], items: Iterable[Item]) -> None:
    """Run `work` on every item for its effect."""
    deque(parallel_map(work, items), maxlen=0)


def blocks(count: int, size: int) -> list[slice]:
    """Cut `range(count)` into slices of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]

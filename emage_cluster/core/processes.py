"""Other processes, for long work that holds the GIL, such as decoding many small files."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from multiprocessing import resource_tracker

from emage_cluster.core.errors import UserError
from emage_cluster.core.threads import CORES, Item, Result, map_ahead, parallel_map

_MOST_PROCESSES = 8  # past this, they would wait for the one that takes their results
_WORTHWHILE_SECONDS = 0.6  # starting them takes a third of this


def map_in_processes(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield `work(item)` in order. Short work stays on threads, to judge by the second item."""
    yield from map(work, items[:1])  # it may have to import a library
    start, rest = time.process_time(), items[2:]
    results = list(map(work, items[1:2]))
    is_long = (time.process_time() - start) * len(rest) > _WORTHWHILE_SECONDS
    yield from results
    if is_long and _may_start_processes():
        yield from _in_new_processes(work, rest)
    else:
        yield from parallel_map(work, rest)


def _may_start_processes() -> bool:
    """Not from a child process, such as a job's, whose share of the machine is decided already."""
    is_child = multiprocessing.current_process().name != "MainProcess"
    return CORES > 1 and os.name == "posix" and not is_child


def _in_new_processes(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    import loky  # unlike the standard library's pool, it does not run the caller's script again

    count = min(CORES, _MOST_PROCESSES)
    with loky.ProcessPoolExecutor(count, initializer=_end_with, initargs=[os.getpid()]) as pool:
        _start_deaf_to_ctrl_c(pool)
        try:
            yield from map_ahead(pool, count, work, items)
        except loky.BrokenProcessPool as error:
            raise UserError("a worker process ended unexpectedly, perhaps out of memory") from error


def _start_deaf_to_ctrl_c(pool: Executor) -> None:
    """A first task starts every process, and each inherits the signals that we block."""
    resource_tracker.ensure_running()  # starting later, it would unblock them
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        pool.submit(int)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _end_with(parent: int) -> None:
    """In a new process: never outlive the parent, even if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

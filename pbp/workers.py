"""Work that is spread over the computer's cores."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context, parent_process
from threading import Thread

from pbp.garbage import collect_seldom

_MOST_WORKERS = 61  # Windows allows no more


def _end_with_the_parent() -> None:
    """A worker whose parent was killed would wait for its next task for ever."""

    def watch() -> None:
        parent = parent_process()
        assert parent
        parent.join()
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def _begin() -> None:
    _end_with_the_parent()
    collect_seldom()


@contextmanager
def workers(most: int, wanted: int | None = None) -> Iterator[Executor | None]:
    """Give processes, by default one a core, or None where there would be only one.

    They start with their first tasks.
    """
    count = min(wanted or os.cpu_count() or 1, most, _MOST_WORKERS)
    if count < 2:
        yield None
        return
    # Spawned everywhere, as on Windows: forking beside the progress bar's thread is unsafe.
    pool = ProcessPoolExecutor(count, get_context("spawn"), _begin)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)

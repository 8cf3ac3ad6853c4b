"""Waiting for another thread, in a way that can be cancelled."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from seqexplore.core.cancellation import checkpoint

T = TypeVar("T")


def awaited(future: Future[T]) -> T:
    checkpoint()
    while not wait([future], timeout=0.2).done:
        checkpoint()
    return future.result()


def aside(work: Callable[[], T]) -> T:
    """Do what cannot be interrupted, such as a download or a slow import, in a thread of its own.

    A cancelled fit then need not wait for it, and its time is not counted as the fit's.
    """
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="seqexplore-aside", daemon=True).start()
    return awaited(future)

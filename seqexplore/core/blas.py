"""Keeps BLAS to one thread while any fit runs. With more it rounds differently, so a refit would differ."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


def _limited() -> Any:
    return _controller().limit(limits=1, user_api="blas")


class _Holder(threading.Thread):
    """Holds the process's limit. No fit can: threadpoolctl 3.8 lets only the thread that set it lift it."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.is_holding, self.may_end = threading.Event(), threading.Event()

    def run(self) -> None:
        try:
            with _limited():
                self.is_holding.set()
                self.may_end.wait()
        finally:
            self.is_holding.set()  # after an error, which the fit then meets for itself


class _BlasLimit:
    """The first fit lowers the limit, and the last gives the threads back."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._holder = _Holder()
                self._holder.start()
                self._holder.is_holding.wait()
            self._users += 1
        try:
            with _limited():  # a BLAS that is built on OpenMP has a limit for each thread
                yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._holder.may_end.set()
                    self._holder.join()


one_blas_thread = _BlasLimit()

"""How encoders and neural learners use PyTorch. Importing this needs the `neural` extra."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch


class _OneThread:
    """Keeps the calling thread's operations to one core, so that rounding does not depend on the cores.

    PyTorch's setting is also the default for new threads, so the usual one is noted by the first user alone.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._depths: dict[int, int] = {}  # by thread
        self.usual = torch.get_num_threads()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        thread = threading.get_ident()
        with self._lock:
            current = torch.get_num_threads()  # a thread's first call would otherwise undo the setting
            if not self._depths:
                self.usual = current
            self._depths[thread] = self._depths.get(thread, 0) + 1
            torch.set_num_threads(1)
        try:
            yield
        finally:
            with self._lock:
                self._depths[thread] -= 1
                if not self._depths[thread]:
                    del self._depths[thread]
                    torch.set_num_threads(self.usual)


one_thread = _OneThread()


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"

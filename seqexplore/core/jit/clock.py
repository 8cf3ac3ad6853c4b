"""The time that numba spends compiling, which a fit is not charged for."""

import threading
from typing import Any

from numba.core import event

from seqexplore.core.machine import thread_seconds


class _CompileClock(event.Listener, threading.local):
    """Each thread's CPU time in the compiler. Compilations nest, so only the outermost is timed."""

    depth = 0
    seconds = 0.0

    def on_start(self, _: Any) -> None:
        if not self.depth:
            self.seconds -= thread_seconds()
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if not self.depth:
            self.seconds += thread_seconds()


_compile_clock = _CompileClock()
event.register("numba:compiler_lock", _compile_clock)


def compile_seconds() -> float:
    """The CPU time that this thread has spent compiling or loading machine code."""
    return _compile_clock.seconds

"""Redraws take turns, in the order in which they were asked for.

Python runs one thread at a time anyway. Thirty redraws that interleave take longer in all, and each of
them ends about when the last does.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_TURN = 0.25  # seconds. A redraw that takes longer, as for a refit, goes on beside the next.


class _Turn:
    def __init__(self) -> None:
        self.begun, self.ended = threading.Event(), threading.Event()
        self.due = 0.0


_latest: list[_Turn] = []  # none, or the last in the queue
_joining = threading.Lock()
_thread = threading.local()


@contextmanager
def in_turn() -> Iterator[None]:
    if getattr(_thread, "has_turn", False):  # a fragment within its page
        yield
        return
    mine = _Turn()
    with _joining:
        earlier, _latest[:] = list(_latest), [mine]
    for ahead in earlier:
        ahead.begun.wait()
        ahead.ended.wait(ahead.due - time.monotonic())
    mine.due, _thread.has_turn = time.monotonic() + _LONGEST_TURN, True
    mine.begun.set()
    try:
        yield
    finally:
        _thread.has_turn = False
        mine.ended.set()

"""The app's redraws take turns in the order of asking, and fits give way while any is kept waiting.

Python runs one thread at a time anyway. Thirty redraws that interleave take longer in all, and each ends
about when the last does. A redraw beside four fits takes four times as long.
"""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

# All in seconds.
_LONGEST_TURN = 0.25  # a redraw that takes longer, as for a refit, goes on beside the next
_LONGEST_PAUSE, _SHORTEST_RUN = 1.0, 0.01  # of a fit, so that it ends however busy the pages are


class _Turn:
    def __init__(self) -> None:
        self.begun, self.ended = threading.Event(), threading.Event()
        self.due = 0.0


class _Thread(threading.local):
    has_turn = False
    runs_until = 0.0  # on the clock of its own CPU time


_line: deque[_Turn] = deque()  # the redraw whose turn it is, then those that wait
_line_lock = threading.Lock()
_nobody_waits = threading.Event()
_nobody_waits.set()
_thread = _Thread()


@contextmanager
def in_turn() -> Iterator[None]:
    if _thread.has_turn:  # a fragment within its page
        yield
        return
    mine = _wait_in_line()
    mine.due, _thread.has_turn = time.monotonic() + _LONGEST_TURN, True
    mine.begun.set()
    try:
        yield
    finally:
        _thread.has_turn = False
        mine.ended.set()


def is_crowded() -> bool:
    """Whether any redraw is kept waiting for its turn."""
    return not _nobody_waits.is_set()


def give_way() -> None:
    """For a fit to call often: it pauses while redraws wait for their turn."""
    if is_crowded() and time.thread_time() >= _thread.runs_until:
        _nobody_waits.wait(_LONGEST_PAUSE)
        _thread.runs_until = time.thread_time() + _SHORTEST_RUN


def _wait_in_line() -> _Turn:
    with _line_lock:
        _line.append(mine := _Turn())
        if len(_line) == 1:
            return mine
        ahead = _line[-2]
        _nobody_waits.clear()
    ahead.begun.wait()
    ahead.ended.wait(ahead.due - time.monotonic())
    with _line_lock:
        _line.popleft()
        if len(_line) == 1:
            _nobody_waits.set()
    return mine

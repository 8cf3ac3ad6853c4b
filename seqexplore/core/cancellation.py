"""Lets the runner stop a fit without the learner knowing about jobs."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from seqexplore.core.errors import Cancelled

_question: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=bool)  # bool() is False

# This is `lambda: _question.get()()` made of built-ins. Compiled code calls it, and would lose a Ctrl-C
# that Python raised on entering a function of its own.
is_cancelled: Callable[[], bool] = map(operator.call, iter(_question.get, None)).__next__


def can_be_cancelled() -> bool:
    return _question.get() is not bool


def checkpoint() -> None:
    """Raise `Cancelled` if this thread's work is unwanted. Call it at least twice a second."""
    if is_cancelled():
        raise Cancelled


@contextmanager
def cancellable(is_unwanted: Callable[[], bool]) -> Iterator[None]:
    """Once `is_unwanted` has said yes, it must go on saying so."""
    token = _question.set(is_unwanted)
    try:
        yield
    finally:
        _question.reset(token)

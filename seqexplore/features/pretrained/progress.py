"""How far encoding has come. It is a long wait inside one fit, so a count of fits cannot show it."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from seqexplore.core.console import ProgressBar

_QUIET_SECONDS = 2  # a shorter wait draws no bar
_tasks: dict[object, str] = {}


def underway() -> str:
    """What this process's encoders are doing, for a status line. Empty if nothing."""
    return next(iter(_tasks.copy().values()), "")


@contextmanager
def encoding_progress(total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the number of items done."""
    task, quiet_until = object(), time.monotonic() + _QUIET_SECONDS

    def report(done: int) -> None:
        _tasks[task] = f"Encoding: {done:,} of {total:,} items"
        if time.monotonic() > quiet_until:
            bar.show(done, total)

    _tasks[task] = "Getting the encoder ready"
    try:
        with closing(ProgressBar("Encoding", "items")) as bar:
            yield report
    finally:
        del _tasks[task]

"""Clocks, and the rows of the two tables."""

import time
from typing import Any, NamedTuple

from seqexplore.features.encoder import forget_encodings

MOST_RUNS = 5
ENOUGH_SECONDS = 2.0
SAME_ERROR = 1.05  # seqexplore is as accurate as its peer with at most this many times the mistakes


class Unavailable(Exception):
    """A peer or a tool is not installed."""


class Side(NamedTuple):
    seconds: float
    error: float  # on held-out items


class Race(NamedTuple):
    """seqexplore against a peer as people run it, to the same held-out accuracy."""

    work: str
    own: Side
    peer: Side
    least_ratio: float

    HEADINGS = (
        "Work, and the peer",
        "Times faster",
        "seqexplore (s)",
        "Peer (s)",
        "Held-out error",
        "Peer's",
    )

    @property
    def ratio(self):
        return self.peer.seconds / self.own.seconds

    @property
    def is_as_accurate(self):
        return self.own.error <= SAME_ERROR * self.peer.error

    @property
    def target(self):
        return f"{self.least_ratio:g} times, at the same accuracy"

    @property
    def met(self):
        return self.is_as_accurate and self.ratio >= self.least_ratio

    def cells(self):
        ratio = f"{self.ratio:.{int(self.ratio < 10)}f}" + (
            "" if self.is_as_accurate else ", but less accurate"
        )
        sides = (self.own, self.peer)
        return (
            self.work,
            ratio,
            *(f"{each.seconds:.3g}" for each in sides),
            *(f"{each.error:.2%}" for each in sides),
        )


class Check(NamedTuple):
    """A figure of seqexplore's own."""

    work: str
    measured: str
    target: str
    met: bool
    detail: str

    HEADINGS = ("Check", "Measured", "Detail")

    def cells(self):
        return self.work, self.measured, self.detail


class Timed(NamedTuple):
    seconds: float
    result: Any


def timed(work):
    """The least CPU time of a few runs, over all the process's threads. Slow work runs once."""
    seconds = []
    while len(seconds) < MOST_RUNS and sum(seconds) < ENOUGH_SECONDS:
        forget_encodings()
        started = time.process_time()
        result = work()
        seconds.append(time.process_time() - started)
    return Timed(min(seconds), result)


def own_side(model, data):
    """One call of `fit` on plain lists, so that reading them counts."""
    model.fit(data.X[:20], data.y[:20])  # compiles or loads the machine code
    seconds = timed(lambda: model.fit(data.X, data.y)).seconds
    return Side(seconds, data.error(model.predict(data.held_out_X)))

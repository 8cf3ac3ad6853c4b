"""One owner's request to finish a plan, and how far it has come."""

import threading
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from seqexplore.engine.plan import Plan


class Progress(NamedTuple):
    done: int  # fits, failed ones included
    total: int  # fits that were not stored when the job began
    seconds_left: float | None  # None until a fit has finished


@dataclass
class _Work:
    """One learner's part of a job, counted in its fits' training sequences."""

    sequences: int = 0
    sequences_done: int = 0
    seconds: float = 0.0  # that the finished fits took


class Job:
    """The queue changes a job, under its lock; anyone may read it."""

    def __init__(self, plan: Plan, owner: str, title: str, stored: Iterable[str]) -> None:
        self.plan, self.owner, self.title = plan, owner, title
        self.missing = set(plan.keys).difference(stored)
        self.fits = [fit for fit in plan.fits if not self.missing.isdisjoint(fit.stages)]
        self.waiting = deque(self.fits)
        self.failures: dict[str, str] = {}
        self.turn = 0  # the queue's, when it last started one of these fits
        self.ended = threading.Event()
        self._started = time.monotonic()
        self._fit_of = {key: fit for fit in self.fits for key in fit.stages}
        self._done = 0
        self._work = {fit.learner: _Work() for fit in self.fits}
        for fit in self.fits:
            self._work[fit.learner].sequences += len(fit.split.train)

    @property
    def running(self) -> bool:
        return not self.ended.is_set()

    def settle(self, keys: Iterable[str], seconds: float, failure: str | None = None) -> None:
        """Note the end of some trials. Another job's fit may have yielded them, and only part of ours."""
        for key in self.missing.intersection(keys):
            if failure is not None:
                self.failures[key] = failure
            self.missing.remove(key)
            fit = self._fit_of[key]
            if self.missing.isdisjoint(fit.stages):
                self._done += 1
                self._work[fit.learner].sequences_done += len(fit.split.train)
                self._work[fit.learner].seconds += seconds

    def progress(self) -> Progress:
        """Time left assumes that each learner goes on at its cost per sequence so far."""
        works = self._work.values()
        spent = sum(work.seconds for work in works)
        if not spent:
            return Progress(self._done, len(self.fits), None)
        usual = spent / sum(work.sequences_done for work in works)
        left = sum(
            (work.sequences - work.sequences_done)
            * (work.seconds / work.sequences_done if work.sequences_done else usual)
            for work in works
        )
        return Progress(self._done, len(self.fits), (time.monotonic() - self._started) * left / spent)

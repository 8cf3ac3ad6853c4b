"""One owner's request to finish a plan, and how far it has come."""

import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

from seqexplore.engine.fitting import Fit
from seqexplore.engine.plan import Plan


class Progress(NamedTuple):
    done: int  # fits, failed ones included
    total: int  # fits that were not stored when the job began
    seconds_left: float | None  # None until a fit has finished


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
        self._seconds: dict[str, float] = {}  # that each trial's fit took, by key

    @property
    def running(self) -> bool:
        return not self.ended.is_set()

    def settle(self, keys: Iterable[str], seconds: float, failure: str | None = None) -> None:
        for key in self.missing.intersection(keys):
            self._seconds[key] = seconds
            if failure is not None:
                self.failures[key] = failure
            self.missing.remove(key)

    def progress(self) -> Progress:
        """Time left assumes that each learner goes on at its cost per sequence so far."""
        spent: defaultdict[str, float] = defaultdict(float)
        sequences_done: Counter[str] = Counter()
        sequences_left: Counter[str] = Counter()
        done = 0
        for fit in self.fits:
            if any(key in self.missing for key in fit.stages):
                sequences_left[fit.learner] += len(fit.split.train)
            else:
                done += 1
                spent[fit.learner] += self._cost(fit)
                sequences_done[fit.learner] += len(fit.split.train)
        total_spent = sum(spent.values())
        if not total_spent:
            return Progress(done, len(self.fits), None)
        usual = total_spent / sequences_done.total()
        work_left = sum(
            count * (spent[name] / sequences_done[name] if name in spent else usual)
            for name, count in sequences_left.items()
        )
        return Progress(done, len(self.fits), (time.monotonic() - self._started) * work_left / total_spent)

    def _cost(self, fit: Fit) -> float:
        return max(self._seconds.get(key, 0.0) for key in fit.stages)

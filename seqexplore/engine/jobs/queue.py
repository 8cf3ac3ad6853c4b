"""One queue for all jobs: owners take turns, and a fit that several want runs once."""

import threading
import time
import traceback
from collections import Counter
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue

from seqexplore.core.errors import Cancelled, InputError
from seqexplore.engine.fitting import Fit
from seqexplore.engine.jobs.job import Job
from seqexplore.engine.jobs.workers import Workers
from seqexplore.engine.plan import Plan
from seqexplore.engine.results import Results
from seqexplore.engine.storage.store import LOCAL_OWNER, Store
from seqexplore.engine.storage.trial import Failure, Outcome

_ENDED_JOBS_KEPT = 200  # for their failures


@dataclass(eq=False)
class _Task:
    fit: Fit
    job: Job  # whose turn it took
    memory: int
    future: Future[dict[str, Outcome]] = field(default_factory=Future)
    started: float = field(default_factory=time.monotonic)
    unwanted: bool = False


class Queue:
    """One thread starts fits and another stores their outcomes, so that no core waits for the disk.

    Both end when there is no work.
    """

    def __init__(self, store: Store, workers: Workers) -> None:
        self.store = store
        self._workers = workers
        self._lock = threading.Lock()
        self._jobs: dict[tuple[str, str], Job] = {}  # by owner and plan, the latest last
        self._tasks: list[_Task] = []
        self._served: dict[str, int] = {}  # the turn at which an owner last started a fit
        self._turn = 0
        self._events: SimpleQueue[None] = SimpleQueue()  # each is a call to look for a fit to start
        self._thread: threading.Thread | None = None

    def submit(self, plan: Plan, owner: str = LOCAL_OWNER, link: str = "") -> Job:
        """Start the trials that are not stored, or return the owner's job that is already at it."""
        title = plan.spec.title
        self.store.get(plan.keys)  # reading first finds damage before anything is written
        self.store.record(plan.empty, owner, title, link)
        with self._lock:
            job = self._jobs.pop((owner, plan.key), None)
            if job is None or not job.running:
                job = Job(plan, owner, title, self.store.get(plan.keys))
            self._jobs[owner, plan.key] = job
            if not job.missing:
                job.ended.set()
            elif self._thread is None:
                self._thread = threading.Thread(target=self._serve, name="seqexplore-queue", daemon=True)
                self._thread.start()
            for key in [key for key, each in self._jobs.items() if not each.running][:-_ENDED_JOBS_KEPT]:
                del self._jobs[key]
        self._events.put(None)
        return job

    def job(self, plan: Plan, owner: str = LOCAL_OWNER) -> Job | None:
        """The owner's latest job for a plan, running or ended."""
        return self._jobs.get((owner, plan.key))

    def running(self, owner: str | None = None) -> list[Job]:
        with self._lock:
            return [job for job in self._running() if owner in (None, job.owner)]

    def is_training(self, plan: Plan) -> bool:
        """Whether anyone's job is still to train some of a plan's trials."""
        keys = set(plan.keys)
        with self._lock:
            return any(not keys.isdisjoint(job.missing) for job in self._running())

    def results(self, plan: Plan, owner: str = LOCAL_OWNER) -> Results:
        """What is stored of a plan so far, with the failures of the owner's latest job."""
        results, job = self.store.fill(plan.empty), self.job(plan, owner)
        failures = {} if job is None else dict(job.failures)
        return replace(results, failures={k: why for k, why in failures.items() if k not in results.outcomes})

    def cancel(self, job: Job) -> None:
        """End a job. Finished trials stay, and a fit stops only if no other job wants it."""
        with self._lock:
            job.ended.set()
            for task in self._tasks:
                if all(other.missing.isdisjoint(task.fit.stages) for other in self._running()):
                    task.unwanted = True
                    task.future.cancel()
        self._events.put(None)

    def drain(self, timeout: float | None = None) -> None:
        """Wait until every fit that was started has stopped and is stored."""
        thread = self._thread
        if thread is not None:
            thread.join(timeout)

    def _running(self) -> list[Job]:
        return [job for job in self._jobs.values() if job.running]

    def _serve(self) -> None:
        finished: SimpleQueue[_Task | None] = SimpleQueue()  # None comes last
        storing = threading.Thread(target=self._keep, args=[finished], name="seqexplore-store", daemon=True)
        storing.start()
        while True:
            count, memory = self._workers.count, self._workers.memory
            with self._lock:
                task = self._next_task(count, memory)
                if task is None and not self._tasks:
                    self._thread = None
                    break
            if task is not None:
                self._start(task, finished)
            else:
                with suppress(Empty):
                    self._events.get(timeout=5)  # a cluster may have grown meanwhile
        finished.put(None)
        storing.join()

    def _next_task(self, count: int, memory: float) -> _Task | None:
        # A cancelled scikit-learn fit runs to its end, and the next job should not wait for that.
        training = [task for task in self._tasks if not task.future.done()]
        busy = Counter(task.job.owner for task in training if not task.unwanted)
        in_flight = {key for task in self._tasks if not task.unwanted for key in task.fit.stages}

        def priority(job: Job) -> tuple[int, int, int]:
            return busy[job.owner], self._served.get(job.owner, 0), job.turn

        for job in sorted(self._running(), key=priority):
            # An owner with nothing running may exceed the count, so that long fits starve nobody.
            if len(training) >= 2 * count or (busy[job.owner] and busy.total() >= count):
                return None
            while job.waiting:
                fit = job.waiting[0]
                stages = {k: v for k, v in fit.stages.items() if k in job.missing and k not in in_flight}
                needed = job.plan.memory[fit]
                if stages and self._tasks and needed + sum(task.memory for task in self._tasks) > memory:
                    return None  # no smaller fit may overtake it, or it might wait for ever
                job.waiting.popleft()
                if stages:
                    self._turn += 1
                    self._served[job.owner] = job.turn = self._turn
                    self._tasks.append(_Task(replace(fit, stages=stages), job, needed))
                    return self._tasks[-1]
        return None

    def _start(self, task: _Task, finished: SimpleQueue[_Task | None]) -> None:
        try:
            task.future = self._workers.submit(task.job.plan.corpus, task.fit, lambda: task.unwanted)
        except Exception as error:  # the executor is shut down or the cluster is gone
            task.future = Future()
            task.future.set_exception(error)
        task.future.add_done_callback(lambda _: self._events.put(None))
        task.future.add_done_callback(lambda _: finished.put(task))

    def _keep(self, finished: SimpleQueue[_Task | None]) -> None:
        """A transaction can take longer than a small fit, so each takes all that have finished meanwhile."""
        while first := finished.get():
            tasks = [first, *filter(None, (finished.get() for _ in range(finished.qsize())))]
            failures = self._store(tasks)
            with self._lock:
                for task in tasks:
                    self._settle(task, failures.get(task))
            self._events.put(None)

    def _store(self, tasks: list[_Task]) -> dict[_Task, Failure]:
        failures: dict[_Task, Failure] = {}
        outcomes: dict[str, Outcome] = {}
        for task in tasks:
            try:
                if task.fit.custom is None:
                    outcomes |= task.future.result()
                else:
                    self.store.put(task.future.result(), keep=False)
            except BaseException as error:  # one fit's failure spares the rest
                failures[task] = _failure(task.fit, error)
        try:
            if outcomes:
                self.store.put(outcomes)
        except BaseException as error:
            return {task: _failure(task.fit, error) for task in tasks} | failures
        return failures

    def _settle(self, task: _Task, failure: Failure | None) -> None:
        self._tasks.remove(task)
        if failure is not None and task.unwanted:
            return  # a job that asked for it since has a task of its own
        for job in self._running():
            job.settle(task.fit.stages, time.monotonic() - task.started, failure)
            if not job.missing:
                job.ended.set()


def _failure(fit: Fit, error: BaseException) -> Failure:
    if isinstance(error, Cancelled | CancelledError):
        return Failure("The fit was stopped from outside.")
    explained = isinstance(error, InputError)
    failure = Failure(error if explained else f"{type(error).__name__}: {error}")
    if fit.custom or not explained:
        failure.traceback = "".join(traceback.format_exception(error))
    return failure

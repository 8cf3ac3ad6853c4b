"""Runs an experiment to its end, for notebooks and the command line."""

import os
import threading
import warnings
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing
from typing import Any

from seqexplore.core.console import ProgressBar
from seqexplore.core.errors import InputError
from seqexplore.core.machine import cores
from seqexplore.engine.jobs.queue import Queue
from seqexplore.engine.jobs.workers import Workers
from seqexplore.engine.plan import plan
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.engine.storage.store import Store, default_store
from seqexplore.engine.storage.trial import Slot

_queues: dict[tuple[Store, str | None], Queue] = {}
_queues_lock = threading.Lock()


class ExperimentWarning(UserWarning):
    """Some trials failed, or could not be stored. The rest are sound."""


def run(spec: Spec | str | os.PathLike[str], executor: Any = None, progress: bool = True) -> Results:
    """Train the trials of an experiment that are not stored yet, and return them all.

    An interrupt keeps the finished trials. A trial that fails spares the rest, and gives a warning with
    its reason and traceback.

    Parameters
    ----------
    spec : Spec or path
        The experiment, or its TOML file.
    executor : int, Executor, Dask client or str, optional
        A number of threads, a `concurrent.futures.Executor`, or a Dask client or scheduler's address. By
        default, a thread for each core that this process may use. Results do not depend on it.
    progress : bool
        Whether to draw a progress bar. Redirected output gets a few plain lines instead.

    Returns
    -------
    Results
        Every trial. Start with its `best`, `table` and `model`, or with `sx.leaderboard`.

    Examples
    --------
    >>> spec = sx.Spec("sample-sounds", grids={"hmm": {"alpha": [0.1, 1]}})
    >>> sx.run(spec, progress=False).table()["setting"].tolist()
    ['alpha=0.1', 'alpha=1']
    """
    if not isinstance(spec, Spec | str | os.PathLike):
        raise InputError(
            f"run takes a Spec or a TOML file, not a {type(spec).__name__}. For data, use sweep()."
        )
    [results] = run_each([spec if isinstance(spec, Spec) else Spec.load(spec)], executor, progress)
    return results


def run_each(specs: Iterable[Spec], executor: Any, progress: bool) -> Generator[Results, None, None]:
    """Yield each experiment's results in turn. Closing the generator cancels what is still training.

    The next experiment begins once this one's last fit has started. So no core idles at the end of an
    experiment, or while the caller studies its results.
    """
    plans = deque(map(plan, specs))  # all now, so that missing data does not stop the run an hour in
    shared = executor is None or isinstance(executor, str)
    queue = shared_queue(executor) if shared else Queue(default_store(), workers_for(executor))
    jobs = deque([queue.submit(plans.popleft())])
    try:
        while jobs:
            job = jobs[0]
            with closing(ProgressBar(job.plan.spec.data.title, "fits")) as bar:
                ended = False
                while not ended:
                    ended = job.ended.wait(0.25)
                    if plans and len(jobs) == 1 and (ended or not job.waiting):
                        jobs.append(queue.submit(plans.popleft()))
                    if progress and job.fits:
                        bar.show(job.progress().done, len(job.fits))
            results = queue.results(jobs.popleft().plan)
            for problem in filter(None, [queue.store.problem, *failure_report(results, tracebacks=True)]):
                warnings.warn(problem, ExperimentWarning, stacklevel=3)
            yield results
    except BaseException:
        for job in jobs:
            queue.cancel(job)
        queue.drain(timeout=2)
        raise


def failure_report(results: Results, tracebacks: bool = False) -> list[str]:
    """A sentence for each learner and reason. Tracebacks show the server's paths, so pages omit them."""
    alike: dict[tuple[str, str], list[Slot]] = {}
    for slot in results.slots:
        if slot.key in results.failures:
            alike.setdefault((slot.learner, results.failures[slot.key]), []).append(slot)
    return [
        f"{learner} failed at {results.setting(first) or 'its defaults'}"
        + (f" and in {len(others):,} more trials" if others else "")
        + f": {reason}"
        + (f"\n{results.tracebacks[first.key]}" if tracebacks and first.key in results.tracebacks else "")
        for (learner, reason), (first, *others) in alike.items()
    ]


def shared_queue(scheduler: str | None = None) -> Queue:
    """This process's one queue for its store, on threads or on the Dask cluster at an address."""
    with _queues_lock:
        key = (default_store(), scheduler)
        if key not in _queues:
            _queues[key] = Queue(key[0], workers_for(scheduler))
        return _queues[key]


def workers_for(executor: Any = None) -> Workers:
    """`executor` is None, a number of threads, an Executor, or a Dask client or scheduler address."""
    if executor is None or (isinstance(executor, int) and executor > 0):
        count = executor or cores()
        # The spare threads are for visitors who would otherwise wait behind another's long fits.
        return Workers(ThreadPoolExecutor(2 * count, thread_name_prefix="seqexplore"), count)
    if isinstance(executor, str) or type(executor).__module__.startswith("distributed."):
        try:
            from seqexplore.engine.jobs.cluster import ClusterWorkers
        except ImportError as error:
            raise InputError('A cluster needs Dask. In the checkout, run: pip install ".[dask]"') from error
        return ClusterWorkers(executor)
    if isinstance(executor, Executor):
        return Workers(executor, getattr(executor, "_max_workers", cores()))
    raise InputError(
        f"The executor is {executor!r}. Give a number of threads, a concurrent.futures.Executor, "
        "a Dask client or a Dask scheduler's address."
    )

"""Convergence over the default grids, and how time and memory grow with the data."""

import multiprocessing
import statistics
import threading
import time
import tracemalloc
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise

import psutil
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

import seqexplore as sx
from seqexplore.features.encoder import forget_encodings
from seqexplore.learners.registry import PAPER_LEARNERS, family
from tests.benchmarks.timing import Check
from tests.benchmarks.workloads import sample

SIZES = {"ocr": None, "pos": 500, "nettalk": 1000, "protein": None, "digits": None}
SMALL, LARGE = 800, 8000
PASSES = 6
MOST_BYTES = 1.5e9


def gaps():
    for learner in (sx.MulticlassSVM, sx.StructuredSVM, sx.M3N):
        fits = []
        for name, size in SIZES.items():
            train = sample(name, size)[0]
            for C in learner.parameters()["C"].grid:
                model = learner(C).fit(train.X, train.labels)
                fits.append((model.duality_gap_, len(model.history_), f"{name} at C = {C:g}"))
        worst, (_, passes, place) = max(fits)[0], max(fits, key=lambda fit: fit[1])
        detail = f"{len(fits)} fits on {', '.join(SIZES)}; most passes {passes}, on {place}"
        yield Check(
            f"{learner.title}, largest gap on the default grid", f"{worst:.3%}", "1%", worst <= 0.01, detail
        )


def seconds_per_pass(name, train):
    """The median over the first passes, which leaves out the encoding; for the HMM, the whole fit."""
    settings = {"max_passes": PASSES, "tolerance": 0}
    if name == "searn":
        settings |= {"max_passes": 1, "iterations": 3}
    model = family(name).build(**{k: v for k, v in settings.items() if k in family(name).parameters})
    started, ends = time.thread_time(), []
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(train.X, train.labels, watch=lambda *_: ends.append(time.thread_time()))
    if len(ends) < 2:
        return time.thread_time() - started
    return statistics.median(after - before for before, after in pairwise(ends))


def allocated_bytes(name, train):
    """The peak allocation of a whole fit at the default setting, features included."""
    forget_encodings()
    tracemalloc.start()
    family(name).build().fit(train.X, train.labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def watch_memory(readings):
    process = psutil.Process()
    while True:
        readings.append(process.memory_info().rss)
        time.sleep(0.05)


def measure_growth():
    """For each learner: seconds per pass and bytes at both sizes, and the process's peak size."""
    threadpool_limits(1)
    warm_up, *corpora = (sample("pos", size)[0] for size in (20, SMALL, LARGE))
    readings, figures = [], {}
    threading.Thread(target=watch_memory, args=[readings], daemon=True).start()
    for name in PAPER_LEARNERS:
        family(name).build().fit(warm_up.X, warm_up.labels)
        seconds = [seconds_per_pass(name, train) for train in corpora]
        readings.clear()
        figures[name] = seconds, [allocated_bytes(name, train) for train in corpora], max(readings, default=0)
    return figures


def scaling():
    # A fresh process, so that its size owes nothing to the other benchmarks.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        figures = pool.submit(measure_growth).result()
    times = {name: large / small for name, ((small, large), _, _) in figures.items()}
    memories = {name: large / small for name, (_, (small, large), _) in figures.items()}
    peaks = {name: peak for name, (_, _, peak) in figures.items()}
    growth = f"{SMALL:,} to {LARGE:,} POS sentences"
    yield _largest(f"Time per pass, {growth}", times, 12, "{:.1f}×".format)
    yield _largest(f"Memory, {growth}", memories, 12, "{:.1f}×".format)
    yield _largest(
        f"Process size, {LARGE:,} POS sentences", peaks, MOST_BYTES, lambda size: f"{size / 1e9:.2f} GB"
    )


def _largest(work, values, limit, show):
    detail = ", ".join(f"{family(name).title} {show(value)}" for name, value in values.items())
    return Check(work, show(max(values.values())), show(limit), max(values.values()) <= limit, detail)

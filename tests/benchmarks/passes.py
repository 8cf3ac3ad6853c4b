"""What a pass costs: at every default setting on entities, where links grow largest, and at order 2."""

import time
import warnings
from itertools import product

import numpy as np

import seqexplore as sx
from seqexplore.learners.registry import FAMILIES, PAPER_LEARNERS
from tests.benchmarks.timing import Check, timed
from tests.benchmarks.workloads import sample

MOST_RATIO = 2
MOST_RATIO_OF_ORDERS = 5
MOST_SECONDS = 330  # three minutes on two cores, with time to read the data and report


def pass_seconds(model, corpus):
    """The CPU time of each pass, the first with the making of the features. A fit without passes is one."""
    clock = [time.process_time()]
    with warnings.catch_warnings(action="ignore"):
        model.fit(corpus.X, corpus.labels, lambda *_: clock.append(time.process_time()))
    if len(clock) == 1:
        return np.array([timed(lambda: model.fit(corpus.X, corpus.labels)).seconds])
    return np.diff(clock)


def settings(family, corpus):
    """The default grid. Of a staged parameter, the largest value gives all the others."""
    grid = family.default_grid(corpus.X.kind)
    if family.staged in grid:
        grid[family.staged] = [max(grid[family.staged])]
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def evenness():
    corpus = sx.load("wnut")
    train, total = corpus.take(corpus.parts["train"]), 0.0
    for name, family in FAMILIES.items():
        if family.group != "chain" or family.has("neural"):
            continue
        family.build().fit(train.X[:20], train.y[:20])  # compiles or loads the machine code
        fits = [pass_seconds(family.build(**params), train) for params in settings(family, train)]
        total += float(np.concatenate(fits).sum()) if name in PAPER_LEARNERS else 0
        # The first pass also sets the fit up, so it counts only where it is the only one.
        means = [seconds[min(1, len(seconds) - 1) :].mean() for seconds in fits]
        ratio = max(means) / min(means)
        detail = (
            f"{min(means):.3g} to {max(means):.3g} s; {sum(map(np.sum, fits)):.0f} s for {len(fits)} fits"
        )
        work = f"{family.title}, dearest pass to cheapest"
        yield Check(work, f"{ratio:.2f}×", f"{MOST_RATIO}×", bool(ratio <= MOST_RATIO), detail)
    yield Check(
        "The seven default grids", f"{total:.0f} s", f"{MOST_SECONDS} s", total <= MOST_SECONDS, "CPU"
    )


def order_2():
    """The orders take turns, so that both meet the same load on the machine."""
    for title, name, size in (
        ("OCR", "ocr", None),
        *((f"{n:,} POS sentences", "pos", n) for n in (500, 8000)),
    ):
        train = sample(name, size)[0]
        for model in (sx.CRF(max_passes=15), sx.AveragedPerceptron(), sx.HMM()):
            means = {1: [], 2: []}
            for order in (1, 2) * (2 if size == 8000 else 5):
                seconds = pass_seconds(model.set_params(order=order), train)
                means[order].append(seconds[min(1, len(seconds) - 1) :].mean())
            first, second = min(means[1]), min(means[2])
            work, ratio = f"{model.title}, {title}, order 2 to order 1", second / first
            detail = f"{second:.3g} s against {first:.3g} s"
            yield Check(
                work, f"{ratio:.1f}×", f"{MOST_RATIO_OF_ORDERS}×", bool(ratio <= MOST_RATIO_OF_ORDERS), detail
            )

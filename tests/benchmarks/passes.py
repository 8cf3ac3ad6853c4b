"""Whether a pass costs about the same at every default setting, on entities, where links grow largest."""

import time
import warnings
from itertools import product

import numpy as np

import seqexplore as sx
from seqexplore.learners.registry import FAMILIES, PAPER_LEARNERS
from tests.benchmarks.timing import Row, timed

MOST_RATIO = 2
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
        if family.group != "chain":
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
        yield Row(work, f"{ratio:.2f}×", f"{MOST_RATIO}×", bool(ratio <= MOST_RATIO), detail)
    yield Row("The seven default grids", f"{total:.0f} s", f"{MOST_SECONDS} s", total <= MOST_SECONDS, "CPU")

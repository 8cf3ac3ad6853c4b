"""Estimates the training in `seqexplore reproduce all` from a sample of its fits.

    python -m tests.benchmarks.reproduce [EXPERIMENT ...]

The sample is always the same, and so is the checksum of its predictions while the results are.
"""

import sys
import time
import warnings
from collections import defaultdict

import numpy as np

from seqexplore.core.disk.arrays import digest
from seqexplore.engine.fitting import run_fit
from seqexplore.engine.plan import plan
from seqexplore.teaching.papers.catalogue import ALL, reproductions

FEWEST, MOST = 2, 12  # fits in the sample of one learner


def sample_of(fits):
    """A tenth of the fits, spread over the settings. Of replicates, a whole one: its fits share work."""
    if fits[0].replicate is not None:
        return [fit for fit in fits if fit.replicate == 0]
    size = min(len(fits), np.clip(len(fits) // 10, FEWEST, MOST))
    ordered = sorted(fits, key=lambda fit: (str(fit.params), len(fit.split.train)))
    return [ordered[int((number + 0.5) * len(fits) / size)] for number in range(size)]


def estimate(corpus, fits):
    """The CPU time of one learner's fits, taken to grow with the training data, and the checksum."""
    sample, predictions = sample_of(fits), []
    small = corpus.take(sample[0].split.train[:20])
    # This compiles or loads the machine code.
    sample[-1].family.build(**sample[-1].params).fit(small.X, small.labels).predict(small.X)
    started = time.process_time()
    for fit in sample:
        predictions += [each for one in run_fit(corpus, fit).values() for each in one.predictions.values()]
    scale = sum(len(fit.split.train) for fit in fits) / sum(len(fit.split.train) for fit in sample)
    return (time.process_time() - started) * scale, digest(*predictions)[:8]


def main():
    warnings.simplefilter("ignore")
    print("| Experiment | Part | Learner | Fits | CPU (s) | Checksum |\n|---|---|---|---|---|---|")
    totals, done = defaultdict(float), set()
    for experiment in (each for name in sys.argv[1:] or [ALL] for each in reproductions(name)):
        for part, spec in experiment.specs.items():
            laid_out, by_learner = plan(spec), defaultdict(list)
            for fit in laid_out.fits:
                if not done.issuperset(fit.stages):  # or else the store has its trials by now
                    by_learner[fit.learner].append(fit)
            done.update(laid_out.keys)
            for learner, fits in by_learner.items():
                seconds, checksum = estimate(laid_out.corpus, fits)
                totals[experiment.name] += seconds
                cells = (experiment.name, part, learner, len(fits), f"{seconds:.0f}", checksum)
                print(f"| {' | '.join(map(str, cells))} |", flush=True)
    for name, seconds in (totals | {"total": sum(totals.values())}).items():
        print(f"{name}: {seconds:.0f} s")


if __name__ == "__main__":
    main()

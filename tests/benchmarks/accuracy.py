"""The goals for accuracy, on the experiments of `reproduce beyond` and `reproduce ocr --kernel rbf`.

These use your own store, so after those two commands nothing is trained.
"""

from functools import partial

import seqexplore as sx
from seqexplore.teaching.papers import wider_pools
from seqexplore.teaching.papers.nguyen_guo import ocr
from seqexplore.teaching.papers.scores import tuned
from tests.benchmarks.timing import Check

MOST_LOSS = {
    ("ocr-order-2", None): 0.04,
    ("nettalk", "item_error"): 0.2,
    ("nettalk", "sequence_error"): 0.7,
    ("protein", "item_error"): 0.357,
}
MOST_KERNEL_LOSS = 0.12
MOST_BEHIND = 0.001  # the best single model
LEAST_REMOVED = 0.05  # of the best single model's loss, on POS

run = partial(sx.run, progress=False)


def at_most(work, loss, most):
    return Check(work, loss.percent(), f"at most {most:.2%}", loss.value <= most, "")


def goals():
    specs = wider_pools.specs()
    runs = {name: run(specs[name]) for name in ("ocr-order-2", "pos", "nettalk", "protein")}
    for (name, measure), most in MOST_LOSS.items():
        work = f"Bagged selection's {measure or 'loss'} on {name}"
        yield at_most(work, wider_pools.bagged(runs[name], measure).mean, most)
    for name, results in runs.items():
        best = min(each.mean.value for each in wider_pools.singles(results).values())
        most = best * (1 - LEAST_REMOVED) if name == "pos" else best + MOST_BEHIND
        work = f"Bagged selection on {name}, where the best single model loses {best:.2%}"
        yield at_most(work, wider_pools.bagged(results).mean, most)
    kernel = tuned(run(ocr("rbf").specs["main"]), "sle")[-1].mean
    yield at_most("SLE's loss on OCR with the RBF kernel", kernel, MOST_KERNEL_LOSS)

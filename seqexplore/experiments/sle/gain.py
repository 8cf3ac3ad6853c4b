"""What SLE gains over the best single model, and how much there was to gain."""

import numpy as np
import pandas as pd

from seqexplore.engine.results import Results
from seqexplore.experiments.sle.ensemble import ensemble


def ensemble_gains(results: Results) -> pd.DataFrame:
    """A row per sample: the test loss of the `ensemble` and of the `single` model that validation prefers.

    `mendable` is the share of that model's wrong test items which some model of the pool gets right.
    """
    rows = []
    for number, sample in enumerate(results.samples):
        chosen, labels = ensemble(results, number), sample.truth["test"].labels
        wrong = chosen.best_single.predictions["test"] != labels
        known = np.any([votes == labels for votes in chosen.votes("test")], axis=0)
        mendable = known[wrong].mean() if wrong.any() else np.nan
        rows.append((number + 1, chosen.loss("test"), results.loss(chosen.best_single, "test"), mendable))
    return pd.DataFrame(rows, columns=["draw", "ensemble", "single", "mendable"])

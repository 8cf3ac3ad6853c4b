"""What SLE gains over the best single model, and how much there was to gain."""

import numpy as np
import pandas as pd

from seqexplore.engine.results import Results
from seqexplore.experiments.sle.diversity import mends
from seqexplore.experiments.sle.ensemble import ensemble


def ensemble_gains(results: Results) -> pd.DataFrame:
    """A row per sample: the test loss of the `ensemble` and of the `single` model that validation prefers.

    `mendable` is the share of that model's wrong test items which some model of the pool gets right.
    """
    rows = []
    for number in range(len(results.samples)):
        chosen = ensemble(results, number)
        counts = mends(chosen)
        mendable = counts.by_pool / counts.mistakes if counts.mistakes else np.nan
        rows.append((number + 1, chosen.loss("test"), results.loss(chosen.best_single, "test"), mendable))
    return pd.DataFrame(rows, columns=["draw", "ensemble", "single", "mendable"])

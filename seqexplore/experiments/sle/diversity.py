"""Why an ensemble gains or does not: how alike its members' mistakes are, and which of them others mend."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import Array
from seqexplore.engine.results import Results
from seqexplore.engine.storage.trial import Trial
from seqexplore.experiments.sle.ensemble import Ensemble, ensemble, require_ensemble


class Mends(NamedTuple):
    """Counts of test items, beside the model that validation would pick alone."""

    mistakes: int  # of that model
    by_pool: int  # those that some model of the pool gets right
    by_members: int  # those that some selected model gets right
    mended: int  # those that the ensemble gets right
    broken: int  # the ensemble's mistakes where that model is right


def mends(chosen: Ensemble) -> Mends:
    wrong = _wrong(chosen, chosen.best_single)
    right = np.array([~_wrong(chosen, trial)[wrong] for trial in chosen.pool])
    by_pool, by_members = (int(each.any(axis=0).sum()) for each in (right, right[chosen.selection.models()]))
    return Mends(int(wrong.sum()), by_pool, by_members, *_changes(wrong, _wrong(chosen, chosen)))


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


def mends_by_learner(chosen: Ensemble) -> pd.DataFrame:
    """For each other `learner` and the ensemble: the best model's mistakes `mended`, and items `broken`."""
    require_ensemble(chosen)
    single = chosen.best_single
    wrong = _wrong(chosen, single)
    rows = [
        (name, chosen.results.setting(trial), *_changes(wrong, _wrong(chosen, trial)))
        for name, trial in _representatives(chosen).items()
        if trial is not single
    ]
    rows.append((chosen.name, "", *_changes(wrong, _wrong(chosen, chosen))))
    return pd.DataFrame(rows, columns=["learner", "setting", "mended", "broken"])


def overlap(chosen: Ensemble) -> pd.DataFrame:
    """For two learners, `first` and `second`: the part of their test mistakes that is `shared`."""
    require_ensemble(chosen)
    wrong = {name: _wrong(chosen, trial) for name, trial in _representatives(chosen).items()}
    rows = [
        (a, b, int((wrong[a] & wrong[b]).sum()), int((wrong[a] | wrong[b]).sum()))
        for a, b in product(wrong, wrong)
        if a != b
    ]
    frame = pd.DataFrame(rows, columns=["first", "second", "both", "either"])
    return frame.assign(shared=frame["both"] / frame["either"])


def _representatives(chosen: Ensemble) -> dict[str, Trial]:
    """The best single model, and each other learner's most voted one; without votes, its best."""
    losses = [chosen.results.loss(trial, "validation", chosen.measure) for trial in chosen.pool]
    found = {chosen.best_single.learner: chosen.best_single}
    for place in np.lexsort((np.array(losses), -chosen.selection.counts())):
        found.setdefault(chosen.pool[place].learner, chosen.pool[place])
    return found


def _wrong(chosen: Ensemble, model: Trial | Ensemble) -> Array:
    predicted = model.predictions["test"] if isinstance(model, Trial) else model.predictions()
    return predicted != chosen.results.truth(chosen.sample).labels


def _changes(before: Array, after: Array) -> tuple[int, int]:
    return int((before & ~after).sum()), int((after & ~before).sum())

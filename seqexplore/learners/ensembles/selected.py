"""A selection among models that are trained already, as one learner."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from seqexplore.analysis.selection import Selection
from seqexplore.learners.base import Learner
from seqexplore.learners.ensembles.sle import SLE


def selected_sle(
    selection: Selection, members: Mapping[int, Learner], labels: Sequence[Any], measure: str
) -> SLE:
    """`members` are the selected models by their place in the pool, and `labels` the pool's numbering.

    The models without a vote, and the steps after the best one, are left out. The rest keep their order,
    so that ties fall as they did.
    """
    places, steps = selection.models(), selection.best_step
    kept = np.concatenate([places, np.arange(selection.n_models, len(selection.weights))]).astype(np.int64)
    pool = [members[place] for place in places]
    model = SLE(list(map(clone, pool)), steps=steps, measure=measure, **vars(selection.variant))
    trimmed = replace(
        selection,
        n_models=len(places),
        picks=np.searchsorted(kept, selection.voters()),
        weights=selection.weights[kept],
        losses=selection.losses[:steps],
    )
    model._adopt(trimmed, pool)
    model.classes_, model.objective_, model.form_ = list(labels), None, pool[0].form_
    model._legal = None
    if selection.legal is not None:  # without the labels that only outside predictions use
        model.constrained, model._legal = True, selection.legal[[*range(len(labels)), -2, -1], : len(labels)]
    return model

"""Sequences in scikit-learn's model selection, which expects one label for each sample."""

import sys
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import get_scorer, get_scorer_names

from seqexplore.analysis.measures import MEASURES, loss, require_applicable
from seqexplore.analysis.truth import Truth
from seqexplore.core.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.data.conversion import as_inputs, as_labels

_CALLERS = 8  # how far up the stack scikit-learn is looked for


class SequenceScorer:
    """What `scoring=` takes. Higher is better."""

    def __init__(self, name: str) -> None:
        ours = {each.removesuffix("_loss"): each for each in MEASURES if each.endswith("f1_loss")}
        self.name, self.measure = name, ours.get(name, name)
        if self.measure not in MEASURES and name not in get_scorer_names():
            raise InputError(
                f"There is no score {name!r}. Use one of scikit-learn's, such as 'accuracy' or 'f1_macro', "
                f"or one of: {', '.join([*ours, *(each for each in MEASURES if each not in ours.values())])}."
            )

    def __call__(self, model: Any, X: Any, y: Any) -> float:
        offsets = as_inputs(X).offsets
        true, predicted = as_labels(y, offsets), as_labels(model.predict(X), offsets)
        if self.measure not in MEASURES:
            return float(get_scorer(self.name)(_Answers(), predicted.tolist(), true.tolist()))
        labels = list(dict.fromkeys([*true.values, *predicted.values]))
        truth = Truth(true.codes_in(labels), np.unique(offsets), tuple(map(str, labels)))
        require_applicable(self.measure, truth, "y")
        return 1 - loss(self.measure, truth, predicted.codes_in(labels))

    def __repr__(self) -> str:
        return f"scorer({self.name!r})"


class _Answers(BaseEstimator):
    """Hands labels that are already predicted to a scorer."""

    def predict(self, labels: list[Any]) -> Array:
        return np.array(labels)


def for_caller(labels: list[list[Any]]) -> Any:
    """Predictions as whoever called `predict` can use them.

    scikit-learn has no hook for samples of different lengths, and fails far from the cause. So this looks
    for two of its callers by name. If it finds neither, nothing is changed.
    """
    frame: Any = sys._getframe(2)
    for _ in range(_CALLERS):
        if frame is None or not frame.f_globals.get("__name__", "").startswith("sklearn."):
            break
        caller, variables = frame.f_code.co_name, frame.f_locals
        if caller == "_fit_and_predict" and _is_ragged(variables.get("y", ())):
            return np.fromiter(labels, object, len(labels))  # cross_val_predict joins its folds as arrays
        metric = getattr(variables.get("self"), "_score_func", None)
        is_theirs = getattr(metric, "__module__", "").startswith("sklearn.metrics")
        if is_theirs and (_is_ragged(labels) or np.array(labels).dtype.kind == "U"):
            raise InputError(
                f"scikit-learn's {getattr(metric, '__name__', 'metric')} takes one label for each sample, "
                'and a sequence has several. Wrap the name, as in scoring=sx.CRF.scorer("f1_macro").'
            )
        frame = frame.f_back
    return labels


def _is_ragged(sequences: Any) -> bool:
    return len(set(map(len, sequences))) > 1

"""Sequences in scikit-learn's model selection, which expects one label for each sample."""

import sys
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import get_scorer, get_scorer_names

from seqexplore.analysis.measures import MEASURES, loss, require_applicable
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.data.conversion import as_inputs, as_labels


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


class Predictions(list[list[Any]]):
    """A list of label lists. NumPy can join several of them, as `cross_val_predict` does with its folds."""

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function is np.concatenate and all(isinstance(each, Predictions) for each in arguments[0]):
            joined = [labels for each in arguments[0] for labels in each]
            if _is_ragged(joined):
                return np.fromiter(joined, object, len(joined))
        return np.empty(0).__array_function__(function, (np.ndarray,), arguments, keywords)


def refuse_item_metrics(labels: list[list[Any]]) -> None:
    """Name the remedy where one of scikit-learn's own metrics is about to fail on these predictions.

    Its error would speak of multi-label data, and it has no hook, so this looks at who called `predict`.
    """
    frame: Any = sys._getframe(2)
    while frame is not None and frame.f_globals.get("__name__", "").startswith("sklearn."):
        metric = getattr(frame.f_locals.get("self"), "_score_func", None)
        is_theirs = getattr(metric, "__module__", "").startswith("sklearn.metrics")
        if is_theirs and (_is_ragged(labels) or np.array(labels).dtype.kind == "U"):
            raise InputError(
                f"scikit-learn's {getattr(metric, '__name__', 'metric')} takes one label for each sample, "
                'and a sequence has several. Wrap the name, as in scoring=sx.CRF.scorer("f1_macro").'
            )
        frame = frame.f_back


def _is_ragged(sequences: Any) -> bool:
    return len(set(map(len, sequences))) > 1

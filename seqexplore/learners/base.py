"""What every sequence labeller has in common."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.exceptions import NotFittedError

from seqexplore.core import limits
from seqexplore.core.arrays import Array, State, pack_json, unflatten, unpack_json
from seqexplore.core.cancellation import checkpoint
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.conversion import as_inputs, as_labels
from seqexplore.data.inputs import Inputs
from seqexplore.learners.parameters import Configurable
from seqexplore.learners.parameters import Note as Note

# Called after each pass with its number, from 1, and a function that gives the model as it stands.
Watcher = Callable[[int, Callable[[], "Learner"]], None]

_SUMMARY = ("classes_", "history_", "objective_", "converged_", "duality_gap_")


class Learner(Configurable):
    """A subclass writes `_fit` (or `_fit_stages`), `_predict`, `_state` and `_restore` over flat arrays.

    After `fit`: `classes_` (the labels, as first seen), `history_` (a dict of figures for each
    pass), `objective_` (None where nothing is optimised) and `converged_`.
    """

    revision = 1

    if TYPE_CHECKING:  # at run time an annotation would become a constructor's argument
        classes_: list[Any] = field(init=False)
        _watch: Watcher | None = field(init=False)

    def fit(self, X: Any, y: Any, watch: Watcher | None = None) -> Self:
        inputs, labels = self._begin(X, y, watch)
        try:
            self._fit(inputs, labels)
        except BaseException:
            del self.classes_  # half a model must not predict
            raise
        finally:
            self._watch = None
        return self

    def fit_stages(
        self, X: Any, y: Any, values: Sequence[Any], watch: Watcher | None = None
    ) -> Iterator[Any]:
        """Yield `(value, model)` for each value of the staged parameter, from one fit.

        Each model equals the one that `fit` gives at that value, and is valid until the next.
        """
        inputs, labels = self._begin(X, y, watch)
        try:
            yield from self._fit_stages(inputs, labels, values)
        finally:
            self._watch = None

    def predict(self, X: Any) -> list[list[Any]]:
        inputs = as_inputs(X)
        return self._named(self.predict_codes(inputs), inputs)

    def predict_codes(self, inputs: Inputs) -> Array:
        """A label for every item, as its place in `classes_`."""
        self._require_fitted()
        if not inputs.n_items:
            return np.empty(0, np.int32)
        return self._predict(inputs.without_empty())

    def predict_given_history(self, inputs: Inputs, labels: Array) -> Array | None:
        """Predictions when true labels are fed back; None for a learner that feeds nothing back.

        `labels` are places in `classes_`, with -1 for a label that training never saw.
        """
        return None

    def score(self, X: Any, y: Any) -> float:
        """One minus the average loss, so that higher is better as scikit-learn expects."""
        inputs = as_inputs(X)
        right = self.predict_codes(inputs) == as_labels(y, inputs.offsets).codes_in(self.classes_)
        inputs = inputs.without_empty()
        return float(np.mean(np.add.reduceat(right, inputs.offsets[:-1], dtype=np.int64) / inputs.lengths))

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        """Roughly the peak bytes of a fit. It must be quick, as it is asked before any work."""
        return 200 * inputs.n_items

    def get_state(self) -> State:
        """All that was learnt, as plain arrays."""
        self._require_fitted()
        summary = {name: getattr(self, name) for name in _SUMMARY if hasattr(self, name)}
        return {"summary": pack_json(summary), **self._state()}

    def set_state(self, state: Mapping[str, Array]) -> Self:
        summary = unpack_json(state["summary"])
        self.__dict__.update({name: summary[name] for name in _SUMMARY if name in summary})
        self.classes_ = [tuple(label) if isinstance(label, list) else label for label in self.classes_]
        self._restore(state)
        return self

    def _fit(self, inputs: Inputs, labels: Array) -> None:
        """Learn from `labels`, int32 places in `classes_`. No sequence is empty."""
        if self.staged is None:
            raise NotImplementedError
        for _ in self._fit_stages(inputs, labels, [getattr(self, self.staged)]):
            pass

    def _fit_stages(self, inputs: Inputs, labels: Array, values: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
        raise NotImplementedError

    def _predict(self, inputs: Inputs) -> Array:
        raise NotImplementedError

    def _state(self) -> State:
        raise NotImplementedError

    def _restore(self, state: Mapping[str, Array]) -> None:
        raise NotImplementedError

    def _end_pass(self, publish: Callable[[], None] = lambda: None, /, **figures: float) -> None:
        """Record a pass. `publish` makes the model ready to predict, and must not affect training."""
        self.history_.append({"pass": len(self.history_) + 1, **{k: float(v) for k, v in figures.items()}})
        checkpoint()

        def current() -> "Learner":
            publish()
            return self

        if self._watch is not None:
            self._watch(len(self.history_), current)

    def _begin(self, X: Any, y: Any, watch: Watcher | None) -> tuple[Inputs, Array]:
        self.check_parameters()
        inputs = as_inputs(X)
        labels = as_labels(y, inputs.offsets)
        if not inputs.n_items:
            raise InputError("X has no items. Give at least one labelled sequence to train on.")
        inputs = inputs.without_empty()
        limits.check_memory(f"Fitting {type(self).__name__}", self.memory_needed(inputs, len(labels.values)))
        self.classes_ = list(labels.values)
        self.history_: list[dict[str, float]] = []
        self.objective_: float | None = None
        self.converged_ = True
        self._watch = watch
        return inputs, labels.codes

    def _named(self, codes: Array, inputs: Inputs) -> list[list[Any]]:
        return unflatten(Column("label", codes, tuple(self.classes_)).tolist(), inputs.offsets)

    def _require_fitted(self) -> None:
        if not hasattr(self, "classes_"):
            raise NotFittedError(f"This {type(self).__name__} is not trained yet. Call fit(X, y) first.")

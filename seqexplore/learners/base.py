"""What every sequence labeller has in common."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.exceptions import NotFittedError

from seqexplore.core import limits
from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, State, pack_json, unflatten, unpack_json
from seqexplore.core.disk.stored import check_held, require
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.conversion import as_inputs, as_labels
from seqexplore.data.form import Form
from seqexplore.data.inputs import Inputs
from seqexplore.features.schema import chosen_columns
from seqexplore.learners.model_selection import Predictions, SequenceScorer, refuse_item_metrics
from seqexplore.learners.parameters import Configurable

# Called after each pass with its number, from 1, and a function that gives the model as it stands.
Watcher = Callable[[int, Callable[[], "Learner"]], None]

_SUMMARY = {
    "classes_": list[Any],
    "history_": list[dict[str, float]],
    "objective_": float | None,
    "converged_": bool,
    "duality_gap_": float | None,
}


class Learner(Configurable):
    """A sequence labeller, with scikit-learn's `fit`, `predict` and `score`.

    A subclass declares what it is (see `Configurable`), and writes how to fit, predict, save and restore
    over flat arrays.

    Attributes
    ----------
    classes_ : list
        The labels, in the order in which training first met them.
    history_ : list of dict
        The figures of each pass.
    objective_ : float or None
        None where nothing is optimised.
    converged_ : bool
        False if training stopped at a limit.
    """

    revision = 1

    if TYPE_CHECKING:  # at run time an annotation would become a constructor's argument
        form_: Form | None = field(init=False)  # None in a model file that is older than forms
        classes_: list[Any] = field(init=False)
        _watch: Watcher | None = field(init=False)

    def fit(self, X: Any, y: Any, watch: Watcher | None = None) -> Self:
        """Learn from labelled sequences, forgetting any earlier training.

        Parameters
        ----------
        X : list of sequences
            Each is a list of strings, of feature dicts or of lists of features' names, or a 2-D array or
            a DataFrame with a row for each item. A corpus's `X` will do.
        y : list of lists
            A label for each item of each sequence.
        watch : callable, optional
            Called after each pass as `watch(number, current)`. Passes count from 1, and `current()`
            gives the model as it stands.

        Returns
        -------
        Learner
            This model, trained.

        Examples
        --------
        >>> sx.HMM().fit([["dogs", "run"]], [["NOUN", "VERB"]]).classes_
        ['NOUN', 'VERB']
        """
        inputs, labels = self._begin(X, y, watch)
        try:
            self._fit(inputs, labels)
        except BaseException:
            del self.classes_  # so that an interrupted model counts as untrained
            raise
        finally:
            self._watch = None
        return self

    def fit_stages(
        self, X: Any, y: Any, values: Sequence[Any], watch: Watcher | None = None
    ) -> Iterator[Any]:
        """Train once, and get the model at several values of the parameter that `staged` names.

        That is `iterations` for the perceptron and SEARN, and the number of members for a committee.

        Parameters
        ----------
        X : list of sequences
            Each is a list of strings or of feature dicts, or a 2-D array or a DataFrame with a row
            for each item. A corpus's `X` will do.
        y : list of lists
            A label for each item of each sequence.
        values : list
            The values at which to stop and give the model.
        watch : callable, optional
            Called after each pass as `watch(number, current)`. Passes count from 1, and `current()`
            gives the model as it stands.

        Returns
        -------
        iterator of (value, Learner)
            Each model equals the one that `fit` gives at that value. Use it before taking the next.

        Examples
        --------
        >>> stages = sx.AveragedPerceptron().fit_stages([["dogs", "run"]], [["NOUN", "VERB"]], [1, 3])
        >>> [(value, len(model.history_)) for value, model in stages]
        [(1, 1), (3, 3)]
        """
        inputs, labels = self._begin(X, y, watch)
        try:
            yield from self._fit_stages(inputs, labels, values)
        finally:
            self._watch = None

    def predict(self, X: Any) -> list[list[Any]]:
        """Label new sequences.

        Parameters
        ----------
        X : list of sequences
            In the form that `fit` was given.

        Returns
        -------
        list of lists
            A label for each item of each sequence.

        Examples
        --------
        >>> model = sx.HMM().fit([["dogs", "run"]], [["NOUN", "VERB"]])
        >>> model.predict([["cats", "run"]])
        [['NOUN', 'VERB']]
        """
        inputs = as_inputs(X)
        labels = Predictions(self._named(self.predict_codes(inputs), inputs))
        refuse_item_metrics(labels)
        return labels

    def predict_codes(self, inputs: Inputs) -> Array:
        """Label new sequences with numbers, which is quicker than `predict` on a large corpus.

        Parameters
        ----------
        inputs : Inputs
            A corpus's `X`.

        Returns
        -------
        ndarray of shape (items,)
            Each item's label as its place in `classes_`, one sequence after another.
        """
        self._require_fitted()
        if not inputs.n_items:
            return np.empty(0, np.int32)
        return self._predict(inputs.without_empty())

    def predict_given_history(self, inputs: Inputs, labels: Array) -> Array | None:
        """Predict with the true labels fed back in place of the model's own, so that no mistake spreads.

        Parameters
        ----------
        inputs : Inputs
            A corpus's `X`.
        labels : ndarray of shape (items,)
            The true labels as places in `classes_`, with -1 for one that training never saw.

        Returns
        -------
        ndarray of shape (items,), or None
            Places in `classes_`. None for a learner that feeds no labels back.
        """
        return None

    def revise_given_history(self, inputs: Inputs, labels: Array, predicted: Array) -> Array | None:
        """The result of `predict_given_history`, sooner if some of the model's own answers can be kept.

        Parameters
        ----------
        inputs : Inputs
            A corpus's `X`.
        labels : ndarray of shape (items,)
            The true labels as places in `classes_`, with -1 for one that training never saw.
        predicted : ndarray of shape (items,)
            What `predict_codes` gave for these inputs.

        Returns
        -------
        ndarray of shape (items,), or None
            Places in `classes_`. None for a learner that feeds no labels back.
        """
        return self.predict_given_history(inputs, labels)

    def score(self, X: Any, y: Any) -> float:
        """The share of a sequence's labels that are predicted rightly, averaged over the sequences.

        Parameters
        ----------
        X : list of sequences
            In the form that `fit` was given.
        y : list of lists
            The true labels.

        Returns
        -------
        float
            One minus the average loss, so that higher is better, as scikit-learn expects.

        Examples
        --------
        >>> model = sx.HMM().fit([["dogs", "run"]], [["NOUN", "VERB"]])
        >>> model.score([["dogs", "run"]], [["NOUN", "NOUN"]])
        0.5
        """
        inputs = as_inputs(X)
        right = self.predict_codes(inputs) == as_labels(y, inputs.offsets).codes_in(self.classes_)
        inputs = inputs.without_empty()
        return float(np.mean(np.add.reduceat(right, inputs.offsets[:-1], dtype=np.int64) / inputs.lengths))

    @staticmethod
    def scorer(name: str) -> Callable[[Any, Any, Any], float]:
        """A score of sequences, for `scoring=` in `GridSearchCV` and `cross_val_score`.

        Parameters
        ----------
        name : str
            One of scikit-learn's scores of labels, such as "accuracy" or "f1_macro", which is then taken
            over all items. Or "span_f1", for entities. Or a measure of loss such as "sequence_error",
            which gives one minus that loss.

        Returns
        -------
        callable
            Called as `scorer(model, X, y)`, with any learner. Higher is better.

        Examples
        --------
        >>> model = sx.HMM().fit([["dogs", "run"]], [["NOUN", "VERB"]])
        >>> sx.HMM.scorer("accuracy")(model, [["dogs", "run"]], [["NOUN", "NOUN"]])
        0.5
        """
        return SequenceScorer(name)

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        """Estimate quickly, before any work, the memory that a fit would take.

        Parameters
        ----------
        inputs : Inputs
            The training corpus's `X`.
        n_labels : int
            How many different labels there are.

        Returns
        -------
        int
            Roughly the peak, in bytes.
        """
        return 200 * inputs.n_items

    def get_state(self) -> State:
        """All that the model has learnt, as `save_model` writes it.

        Returns
        -------
        dict of str to ndarray
            Plain arrays, which `set_state` takes.
        """
        self._require_fitted()
        summary = {name: getattr(self, name) for name in _SUMMARY if hasattr(self, name)}
        return {"summary": pack_json(summary), **self._state()}

    def set_state(self, state: Mapping[str, Array]) -> Self:
        """Take on what another model has learnt.

        Parameters
        ----------
        state : dict of str to ndarray
            From `get_state` of a model of the same class and parameters.

        Returns
        -------
        Learner
            This model, ready to predict.
        """
        summary = unpack_json(state["summary"])
        for name, annotation in _SUMMARY.items():
            if name in summary or name != "duality_gap_":  # which only some learners have
                check_held(summary[name], annotation)
                setattr(self, name, summary[name])
        self.classes_ = [tuple(label) if isinstance(label, list) else label for label in self.classes_]
        require(0 < len(self.classes_) == len(set(self.classes_)), "the labels are not distinct")
        self.form_ = None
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
        """The state may come from a file. Declare its sizes and index ranges with `core/disk/stored.py`."""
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
        self.form_ = form_of(self, inputs, labels.values)
        self.classes_ = list(labels.values)
        self.history_: list[dict[str, float]] = []
        self.objective_: float | None = None
        self.converged_ = True
        self._watch = watch
        return inputs, labels.codes

    def _inputs_read(self, inputs: Inputs) -> Inputs:
        """The part of the data that this model reads, and that new data must therefore have."""
        return chosen_columns(inputs, getattr(self, "columns", ""))

    def _named(self, codes: Array, inputs: Inputs) -> list[list[Any]]:
        return unflatten(Column("label", codes, tuple(self.classes_)).tolist(), inputs.offsets)

    def _require_fitted(self) -> None:
        if not hasattr(self, "classes_"):
            raise NotFittedError(f"This {type(self).__name__} is not trained yet. Call fit(X, y) first.")


def form_of(model: Learner, inputs: Inputs, labels: Sequence[Any]) -> Form:
    """What a model remembers of its training data."""
    return Form.of(model._inputs_read(inputs), labels)

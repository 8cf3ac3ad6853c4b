"""What the classifiers of windows have in common."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from seqexplore.core import limits
from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, State, offsets_of
from seqexplore.core.errors import InputError
from seqexplore.data.conversion import as_inputs
from seqexplore.data.inputs import Inputs
from seqexplore.features.window_items import ItemCoder
from seqexplore.features.windows import Windows
from seqexplore.learners.parameters import Configurable

_BLOCK = 2048  # windows scored at a time, so that their scores stay in the cache


class Examples(NamedTuple):
    windows: Windows
    labels: Array  # int32
    weights: Array  # float64
    n_labels: int


class Rule:
    """What a classifier has learnt: a way to label windows."""

    rounds: Sequence[dict[str, float]] = ()  # figures for each round of learning, where it has rounds
    converged: bool = True

    def probabilities(self, windows: Windows) -> Array:
        """(windows, labels), each row summing to one."""
        raise NotImplementedError

    def decide(self, windows: Windows) -> Array:
        """The best label of each window, the lowest on ties."""
        if windows.size <= _BLOCK:
            return self._decide(windows)
        decided = []
        for start in range(0, windows.size, _BLOCK):
            checkpoint()
            decided.append(self._decide(windows.take(slice(start, start + _BLOCK))))
        return np.concatenate(decided)

    def decide_in_steps(self, windows: Windows, sizes: Array) -> None:
        """Take `sizes[i]` windows at step i, and write their best labels where later steps read them."""
        for first, end in pairwise(offsets_of(sizes).tolist()):
            checkpoint()
            current = windows.take(slice(first, end))
            windows.cells[current.starts] = self.decide(current)

    def _decide(self, windows: Windows) -> Array:
        raise NotImplementedError

    def state(self) -> State:
        raise NotImplementedError


class WindowClassifier(ClassifierMixin, Configurable):
    """Learns from windows without copying them out, and is also an ordinary scikit-learn classifier.

    `X` is then a numeric array, or a DataFrame or array whose text columns are nominal.
    """

    revision: ClassVar[int] = 1
    capabilities = frozenset({"window"})
    _seconds_per_value: ClassVar[float | None] = 60e-9  # see `Family`

    def learn(self, examples: Examples) -> Rule:
        """Learn from windows, as `SlidingWindow` asks it to. For a table, use `fit`.

        Parameters
        ----------
        examples : Examples
            The windows, with a label number and a weight for each.

        Returns
        -------
        Rule
            What was learnt. The classifier itself is unchanged.
        """
        assert self.staged is not None
        return next(self.learn_stages(examples, [getattr(self, self.staged)]))[1]

    def learn_stages(self, examples: Examples, values: Sequence[Any]) -> Iterator[tuple[Any, Rule]]:
        """Learn once, and yield a rule for each value of the parameter that `staged` names.

        Parameters
        ----------
        examples : Examples
            The windows, with a label number and a weight for each.
        values : sequence
            Pruning confidences, or numbers of trees.

        Returns
        -------
        iterator of (value, Rule)
        """
        raise NotImplementedError

    def restore(self, state: Mapping[str, Array], arity: Array, n_labels: int) -> Rule:
        """Rebuild a saved rule, and check it against the windows that it will be given.

        Parameters
        ----------
        state : mapping of str to array
            The rule's arrays, as a model file holds them.
        arity : array of int
            The number of values of each attribute, or 0 for a number.
        n_labels : int
            The number of labels.

        Returns
        -------
        Rule
        """
        raise NotImplementedError

    def memory_needed(self, n_windows: int, n_attributes: int, n_values: int, n_labels: int) -> int:
        """Estimate the memory that learning takes.

        Parameters
        ----------
        n_windows, n_attributes, n_labels : int
            The numbers of training windows, of attributes in each, and of labels.
        n_values : int
            The number of values of all the attributes together. A numeric attribute counts as one.

        Returns
        -------
        int
            Bytes.
        """
        return 24 * n_values * n_labels

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a table, as any scikit-learn classifier does.

        Parameters
        ----------
        X : array or DataFrame
            A row for each example. Text columns are nominal, and NaN is a gap in a number.
        y : array
            A label for each row.
        sample_weight : array, optional
            How much each row counts. By default each counts once.

        Returns
        -------
        self

        Examples
        --------
        >>> sx.NaiveBayes().fit([["sun"], ["rain"]], ["dry", "wet"]).classes_.tolist()
        ['dry', 'wet']
        """
        self.check_parameters()
        inputs = self._inputs(X, reset=True)
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        weights = np.ones(len(y)) if sample_weight is None else np.array(sample_weight, np.float64)
        if len(y) != inputs.n_items or weights.shape != y.shape:
            raise InputError(f"X has {inputs.n_items:,} rows. Give one label, and one weight, for each.")
        if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
            raise InputError("sample_weight must be finite, not negative, and not all zero.")
        self.classes_, labels = np.unique(y, return_inverse=True)
        self._coder = ItemCoder.fit(inputs)
        examples = Examples(self._windows(inputs), labels.astype(np.int32), weights, len(self.classes_))
        self.rule_ = self.learn(examples)
        return self

    def predict(self, X: Any) -> Array:
        """Label each row of a table.

        Parameters
        ----------
        X : array or DataFrame
            A row for each example, with the columns that `fit` was given.

        Returns
        -------
        array
            The most probable label of each row.

        Examples
        --------
        >>> sx.NaiveBayes().fit([["sun"], ["rain"]], ["dry", "wet"]).predict([["rain"]]).tolist()
        ['wet']
        """
        check_is_fitted(self, "rule_")
        return self.classes_[self.rule_.decide(self._windows(self._inputs(X, reset=False)))]

    def predict_proba(self, X: Any) -> Array:
        """Give the probability of each label for each row of a table.

        Parameters
        ----------
        X : array or DataFrame
            A row for each example, with the columns that `fit` was given.

        Returns
        -------
        array of shape (rows, labels)
            The labels are in the order of `classes_`, and each row sums to 1.

        Examples
        --------
        >>> model = sx.NaiveBayes().fit([["sun"], ["rain"]], ["dry", "wet"])
        >>> model.predict_proba([["rain"]]).round(2).tolist()
        [[0.33, 0.67]]
        """
        check_is_fitted(self, "rule_")
        return self.rule_.probabilities(self._windows(self._inputs(X, reset=False)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _inputs(self, X: Any, reset: bool) -> Inputs:
        if isinstance(X, pd.DataFrame) and len(X):
            validate_data(self, X, reset=reset, skip_check_array=True)
            table = X.set_axis(range(X.shape[1]), axis=1)
        else:
            table = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite="allow-nan")
            if table.dtype.kind in "OUS":
                table = pd.DataFrame(table).infer_objects()
        step = limits.MAX_SEQUENCE_LENGTH
        return as_inputs([table[start : start + step] for start in range(0, len(table), step)])

    def _windows(self, inputs: Inputs) -> Windows:
        arity = np.array([len(values) for _, values in self._coder.columns], np.int64)
        return Windows.of_rows(self._coder.encode(inputs), arity)


def damaged_state() -> InputError:
    return InputError("This saved window classifier is damaged or of another kind. Train and save it again.")

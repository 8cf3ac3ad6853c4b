"""scikit-learn's classifiers over one-hot windows.

Any of them can be asked position by position, as `Foreign`. Its trees and its logistic regression are
also offered with what they learn copied into plain arrays, which are quick to ask and can be saved.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy.special
from sklearn.base import clone
from sklearn.utils import get_tags

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, State, offsets_of
from seqexplore.core.errors import InputError
from seqexplore.core.interruption import interruptible
from seqexplore.features.windows import Windows
from seqexplore.learners.looks import DASHED, LONG_DASH, Look
from seqexplore.learners.parameters import Note, parameter, seed_parameter
from seqexplore.learners.solvers.trees import forest
from seqexplore.learners.solvers.trees.forest import Forest, Tree
from seqexplore.learners.windows.additive import Additive, first_rows
from seqexplore.learners.windows.classifier import Examples, Rule, WindowClassifier
from seqexplore.learners.windows.trees import BaggedTrees, TreeClassifier, min_leaf_parameter

_MOST_ITERATIONS = 500
_FEW_WINDOWS = 64  # asking about no more than these is soon over


def _mostly_zeros(windows: Windows) -> bool:
    return bool(windows.one_hot_offsets[-1] > 4 * len(windows.reach))


@dataclass(frozen=True, eq=False)
class Foreign(Rule):
    estimator: Any  # fitted on label numbers; None where there is only one label
    sparse: bool

    @classmethod
    def fit(cls, classifier: Any, examples: Examples) -> "Foreign":
        if examples.n_labels == 1:  # many classifiers refuse to learn a single label
            return cls(None, False)
        tagged = hasattr(classifier, "__sklearn_tags__")
        sparse = tagged and get_tags(classifier).input_tags.sparse and _mostly_zeros(examples.windows)
        estimator = clone(classifier, safe=False)
        weights = {} if (examples.weights == 1).all() else {"sample_weight": examples.weights}
        interruptible(partial(estimator.fit, examples.windows.one_hot(sparse), examples.labels, **weights))
        return cls(estimator, sparse)

    def probabilities(self, windows: Windows) -> Array:
        if self.estimator is None:
            return np.ones((windows.size, 1))
        if hasattr(self.estimator, "predict_proba"):
            return self._ask(self.estimator.predict_proba, windows)
        scores = self._ask(self.estimator.decision_function, windows)
        return scipy.special.softmax(scores if scores.ndim == 2 else np.c_[0 * scores, scores], axis=1)

    def state(self) -> State:
        raise InputError(
            "A window model around a scikit-learn classifier cannot be saved as plain arrays. "
            "Use NaiveBayes, C45, BaggedC45 or BoostedC45, or train it again when you need it."
        )

    def _decide(self, windows: Windows) -> Array:
        if self.estimator is None:
            return np.zeros(windows.size, np.int32)
        return np.ravel(self._ask(self.estimator.predict, windows))

    def _ask(self, method: Any, windows: Windows) -> Array:
        question = partial(method, windows.one_hot(self.sparse))
        return question() if windows.size <= _FEW_WINDOWS else interruptible(question)


def _binary_trees(
    examples: Examples, all_weights: Iterator[Array], min_leaf: int, seed: Any
) -> Iterator[Tree]:
    from sklearn.tree import DecisionTreeClassifier  # slow to import, and seldom needed

    sparse = _mostly_zeros(examples.windows)
    matrix = examples.windows.one_hot(sparse).astype(np.float32)
    matrix = matrix.tocsc() if sparse else np.asfortranarray(matrix)
    random = np.random.RandomState(seed)
    for weights in all_weights:
        checkpoint()
        estimator = DecisionTreeClassifier(min_samples_leaf=min_leaf, random_state=random)
        interruptible(partial(estimator.fit, matrix, examples.labels, weights))
        yield _copied(estimator.tree_, examples.windows)


def _copied(source: Any, windows: Windows) -> Tree:
    """scikit-learn's tree, renumbered so that siblings lie side by side."""
    inner = np.flatnonzero(source.children_left >= 0)
    order = np.r_[0, np.c_[source.children_left[inner], source.children_right[inner]].ravel()]
    parents, offsets = np.argsort(order)[inner], windows.one_hot_offsets
    attributes = np.searchsorted(offsets, source.feature[inner], side="right") - 1
    nominal = windows.arity[attributes] > 0
    shares = source.value[order, 0]
    owners, share_labels = np.nonzero(shares)
    entries = offsets_of(np.bincount(owners, minlength=len(order)))

    nodes, thresholds = np.zeros((len(order), forest.N_COLUMNS), np.int32), np.zeros(len(order))
    nodes[parents, forest.ATTRIBUTE], nodes[parents, forest.TEST] = attributes, nominal * forest.EQUALS
    nodes[parents, forest.FIRST], nodes[parents, forest.COUNT] = 1 + 2 * np.arange(len(inner)), 2
    nodes[2::2, forest.VALUE] = 1
    nodes[:, forest.LABEL] = shares.argmax(axis=1)
    nodes[:, forest.START], nodes[:, forest.END] = entries[:-1], entries[1:]
    thresholds[parents] = np.where(
        nominal, source.feature[inner] - offsets[attributes], source.threshold[inner]
    )
    weights = source.weighted_n_node_samples[order]
    return Tree(nodes, thresholds, weights, share_labels.astype(np.int32), shares[owners, share_labels])


class BinaryTree(TreeClassifier):
    """scikit-learn's `DecisionTreeClassifier`."""

    title = "binary tree"
    look = Look("#a08ad6", LONG_DASH, "left")
    capabilities = frozenset({"single tree", "binary tests"})
    _seconds_per_value = 1.5e-6
    note = Note(
        idea="scikit-learn's tree: every question is yes or no, such as whether the next letter is e.",
        formula=r"\text{test} = \arg\min \sum_{\text{sides}} n \,\bigl(1 - \textstyle\sum_y p_y^2\bigr)",
        knob="A larger smallest branch gives a smaller tree.",
        wins="Symbols have many values: a yes-or-no question does not scatter the examples as C4.5's do.",
    )

    min_leaf: int = min_leaf_parameter(1)
    random_state: int | None = seed_parameter()

    def learn(self, examples: Examples) -> Rule:
        trees = _binary_trees(examples, iter([examples.weights]), self.min_leaf, self.random_state)
        return Forest.of(list(trees), examples.n_labels)

    def memory_needed(self, n_windows: int, n_attributes: int, n_values: int, n_labels: int) -> int:
        return n_windows * (40 * n_attributes + 24 * n_labels)


class BaggedBinaryTrees(BaggedTrees):
    """scikit-learn's `DecisionTreeClassifier`, bagged just as C4.5 is."""

    title = "bagged binary trees"
    look = Look("#5f8a2c", LONG_DASH, "plus")
    member = "window-tree"
    _seconds_per_value = BinaryTree._seconds_per_value
    note = Note(
        idea="Averages many of scikit-learn's yes-or-no trees, each grown on a resample of the windows.",
        formula=r"\hat y = \arg\max_y \frac{1}{T} \sum_{t=1}^{T} P_t(y \mid x)",
        knob="More trees remove more variance.",
        wins="Symbols have many values, and there is time to wait: these trees are far slower to grow.",
    )

    min_leaf: int = min_leaf_parameter(1)

    def _trees(self, examples: Examples, bootstraps: Iterator[Array]) -> Iterator[Tree]:
        return _binary_trees(examples, bootstraps, self.min_leaf, self.random_state)

    def memory_needed(self, n_windows: int, n_attributes: int, n_values: int, n_labels: int) -> int:
        return n_windows * (40 * n_attributes + 24 * n_labels + 80 * self.n_trees)


class Logistic(WindowClassifier):
    """scikit-learn's `LogisticRegression`."""

    title = "logistic regression"
    look = Look("#b1499b", DASHED, "up")
    _seconds_per_value = None  # it depends more on the labels and the vocabulary
    note = Note(
        idea="Adds a learnt weight for each place and value in the window. Unlike naive Bayes, it fits the "
        "weights together, so evidence that repeats is not counted twice.",
        formula=r"P(y \mid x) \propto \exp \sum_a w_{y, a, x_a}",
        knob="A larger C trusts the training data more.",
        wins="Many places each help a little, and their combinations matter less.",
    )

    C: float = parameter(
        1.0,
        "C",
        "Larger fits the training data more closely.",
        low=1e-6,
        high=1e6,
        log=True,
        role="regulariser",
    )

    def learn(self, examples: Examples) -> Rule:
        from sklearn.linear_model import LogisticRegression  # slow to import, and seldom needed

        windows, labels, weights, n_labels = examples
        first, offsets = first_rows(windows.arity), windows.one_hot_offsets
        table, converged = np.zeros((first[-1], n_labels)), True
        if n_labels > 1:
            estimator = LogisticRegression(C=self.C, max_iter=_MOST_ITERATIONS)
            interruptible(partial(estimator.fit, windows.one_hot(_mostly_zeros(windows)), labels, weights))
            converged = bool(estimator.n_iter_.max() < _MOST_ITERATIONS)
            # With two labels, scikit-learn keeps weights for the second alone.
            scored = slice(n_labels - len(estimator.coef_), None)
            rows = np.arange(offsets[-1]) + np.repeat(first[:-1] + 1 - offsets[:-1], np.diff(offsets))
            table[0, scored], table[rows, scored] = estimator.intercept_, estimator.coef_.T
        return Additive(table, converged)

    def restore(self, state: Mapping[str, Array], arity: Array, n_labels: int) -> Rule:
        return Additive.restored(state, arity, n_labels)

    def memory_needed(self, n_windows: int, n_attributes: int, n_values: int, n_labels: int) -> int:
        return n_windows * (40 * n_attributes + 32 * n_labels) + 300 * n_values * n_labels

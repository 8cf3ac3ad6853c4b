"""What single trees and ensembles of trees have in common."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.learners.parameters import parameter, seed_parameter
from seqexplore.learners.solvers.trees.forest import Forest, Tree
from seqexplore.learners.windows.classifier import Examples, Rule, WindowClassifier


def min_leaf_parameter(default: int) -> Any:
    help_text = "A test must send at least this many windows down two of its branches."
    return parameter(default, "smallest branch", help_text, low=1, high=10_000)


def n_trees_parameter() -> Any:
    help_text = "The size of the ensemble. The largest size asked for gives the smaller ones for free."
    return parameter(50, "trees", help_text, low=1, high=1000, positional=True)


class TreeClassifier(WindowClassifier):
    def restore(self, state: Mapping[str, Array], arity: Array, n_labels: int) -> Rule:
        return Forest.restored(state, arity, n_labels)

    def memory_needed(self, n_windows: int, n_attributes: int, n_values: int, n_labels: int) -> int:
        n_nominal = min(n_attributes, max(n_values - n_attributes, 0))  # at most, as each has two values
        return n_windows * (400 + 4 * n_nominal + 80 * getattr(self, "n_trees", 1)) + 32 * n_values


class BaggedTrees(TreeClassifier):
    """Breiman's bagging: a tree on each full-size bootstrap of the windows, and their mean probabilities."""

    staged = "n_trees"

    n_trees: int = n_trees_parameter()
    random_state: int | None = seed_parameter()

    def learn_stages(self, examples: Examples, values: Sequence[Any]) -> Iterator[tuple[Any, Rule]]:
        grown = self._trees(examples, self._bootstraps(examples.weights))
        trees: list[Tree] = []
        for n_trees in sorted(values):
            trees += [next(grown) for _ in range(n_trees - len(trees))]
            yield n_trees, Forest.of(trees, examples.n_labels)

    def _trees(self, examples: Examples, bootstraps: Iterator[Array]) -> Iterator[Tree]:
        """A tree for each array of weights."""
        raise NotImplementedError

    def _bootstraps(self, weights: Array) -> Iterator[Array]:
        random = np.random.default_rng(self.random_state)
        eligible = np.flatnonzero(weights)
        while True:
            drawn = eligible[random.integers(len(eligible), size=len(eligible))]
            yield np.bincount(drawn, minlength=len(weights)) * weights

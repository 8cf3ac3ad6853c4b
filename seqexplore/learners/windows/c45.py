"""Quinlan's C4.5 as WEKA's J48 behaves: alone, bagged and boosted."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from seqexplore.core.disk.arrays import Array
from seqexplore.learners.looks import DASH_DOT, DASHED, SOLID, Look
from seqexplore.learners.parameters import Note, parameter
from seqexplore.learners.solvers.trees.forest import Forest, Tree
from seqexplore.learners.solvers.trees.growing import Grower
from seqexplore.learners.solvers.trees.rows import SMALL
from seqexplore.learners.windows.classifier import Examples, Rule
from seqexplore.learners.windows.trees import (
    BaggedTrees,
    TreeClassifier,
    min_leaf_parameter,
    n_trees_parameter,
)


class C45(TreeClassifier):
    """Quinlan's C4.5 decision tree.

    It chooses tests by gain ratio, with a branch for each nominal value and two for a number. It then
    prunes by a pessimistic estimate of the errors, and may raise a subtree into its parent's place.
    Give it to `SlidingWindow`, or use it on a table as any scikit-learn classifier.

    Examples
    --------
    >>> X, y = [[1], [2], [3], [7], [8], [9]], ["low"] * 3 + ["high"] * 3
    >>> sx.C45().fit(X, y).predict([[2], [8]]).tolist()
    ['low', 'high']
    """

    title = "C4.5"
    look = Look("#4a6fe3", SOLID, "square")
    capabilities = frozenset({"single tree"})
    note = Note(
        idea="Asks about one place in the window at a time, with a branch for each answer, then cuts back "
        "the branches that too few examples support.",
        formula=r"\text{test} = \arg\max_a \frac{H(y) - H(y \mid x_a)}{H(x_a)}",
        knob="A lower confidence prunes more: less variance, more bias.",
        wins="A few nearby symbols decide the label, and you want to read the rules.",
    )
    staged = "confidence"

    confidence: float | None = parameter(
        0.25,
        "pruning confidence",
        "Lower prunes more. Every value above 0.5 gives the same tree, and None does not prune.",
        low=1e-6,
        high=1,
        choices=(None,),
        role="regulariser",
        positional=True,
    )
    min_leaf: int = min_leaf_parameter(2)

    def learn_stages(self, examples: Examples, values: Sequence[Any]) -> Iterator[tuple[Any, Rule]]:
        grower = Grower(examples, self.min_leaf)
        grown = grower.grow(examples.weights)
        for confidence in values:
            yield confidence, Forest.of([grower.finish(grown, confidence)], examples.n_labels)


class BaggedC45(BaggedTrees):
    """Unpruned C4.5 trees on bootstraps of the windows, with their probabilities averaged.

    Give it to `SlidingWindow`, or use it on a table as any scikit-learn classifier.

    Examples
    --------
    >>> X, y = [[1], [2], [3], [7], [8], [9]], ["low"] * 3 + ["high"] * 3
    >>> sx.BaggedC45(n_trees=25).fit(X, y).predict([[2], [8]]).tolist()
    ['low', 'high']
    """

    title = "bagged C4.5"
    look = Look("#33b5a5", DASHED, "cross")
    member = "window-c45"
    note = Note(
        idea="Grows many unpruned trees, each on a resample of the windows, and averages them.",
        formula=r"\hat y = \arg\max_y \frac{1}{T} \sum_{t=1}^{T} P_t(y \mid x)",
        knob="More trees remove more variance and never overfit; the gain fades after a few dozen.",
        wins="A single tree overfits: with its variance averaged away, a wider window pays.",
    )

    min_leaf: int = min_leaf_parameter(2)

    def _trees(self, examples: Examples, bootstraps: Iterator[Array]) -> Iterator[Tree]:
        grower = Grower(examples, self.min_leaf)
        return (grower.finish(grower.grow(weights)) for weights in bootstraps)


class BoostedC45(TreeClassifier):
    """Freund and Schapire's AdaBoost.M1 by weights, over unpruned C4.5 trees.

    It stops early at a tree that makes no mistake or errs on half the weight.
    Give it to `SlidingWindow`, or use it on a table as any scikit-learn classifier.

    Attributes
    ----------
    n_trees_ : int
        How many trees were really used.

    Examples
    --------
    >>> X, y = [[1], [2], [3], [7], [8], [9]], ["low"] * 3 + ["high"] * 3
    >>> sx.BoostedC45(n_trees=10).fit(X, y).predict([[2], [8]]).tolist()
    ['low', 'high']
    """

    title = "boosted C4.5"
    look = Look("#d1384f", DASH_DOT, "down")
    member = "window-c45"
    capabilities = frozenset({"boosting"})
    note = Note(
        idea="Grows trees one after another, each on weights that stress the last one's mistakes, "
        "and lets the better trees vote louder.",
        formula=r"\hat y = \arg\max_y \sum_t \log\frac{1 - \varepsilon_t}{\varepsilon_t}\,[h_t(x) = y]",
        knob="More trees lower bias and variance, until a tree errs on half the weight and boosting stops.",
        wins="The labels have little noise and the window is wide enough to tell the examples apart.",
    )
    staged = "n_trees"

    n_trees: int = n_trees_parameter()
    min_leaf: int = min_leaf_parameter(2)

    @property
    def n_trees_(self) -> int:
        """How many trees were really used."""
        return len(self.rule_.rounds)

    def learn_stages(self, examples: Examples, values: Sequence[Any]) -> Iterator[tuple[Any, Rule]]:
        coming = self._rounds(examples)
        rounds: list[tuple[Tree, float]] = []
        for n_trees in sorted(values):
            rounds += islice(coming, n_trees - len(rounds))
            trees, errors = zip(*rounds, strict=True)
            # A lone tree needs no vote, and its error may be 0.
            votes = [math.log((1 - error) / error) for error in errors] if len(rounds) > 1 else []
            figures = [{"weighted_error": error} for error in errors]
            yield n_trees, replace(Forest.of(trees, examples.n_labels, votes), rounds=figures)

    def _rounds(self, examples: Examples) -> Iterator[tuple[Tree, float]]:
        """Each tree that is kept, with its weighted error."""
        grower = Grower(examples, self.min_leaf)
        weights, total = examples.weights.copy(), examples.weights.sum()
        first = True
        while True:
            tree = grower.finish(grower.grow(weights))
            wrong = Forest.of([tree], examples.n_labels).decide(examples.windows) != examples.labels
            error = float(weights[wrong].sum() / total)
            useful = SMALL < error < 0.5 - SMALL
            if useful or first:
                yield tree, error
            if not useful:
                return
            weights[wrong] *= (1 - error) / error
            weights *= total / weights.sum()
            first = False

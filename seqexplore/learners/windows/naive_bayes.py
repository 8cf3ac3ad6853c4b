"""Naive Bayes over nominal and numeric attributes."""

from collections.abc import Mapping

import numpy as np

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.learners.looks import DOTTED, Look
from seqexplore.learners.parameters import Note, parameter
from seqexplore.learners.windows.additive import Additive, first_rows
from seqexplore.learners.windows.classifier import Examples, Rule, WindowClassifier


class NaiveBayes(WindowClassifier):
    """Naive Bayes, which treats each attribute as separate evidence about the label.

    It uses smoothed counts for the prior and for nominal attributes, and a Gaussian per label for numbers.
    Give it to `SlidingWindow`, or use it on a table as any scikit-learn classifier.

    Examples
    --------
    >>> X, y = [[1], [2], [3], [7], [8], [9]], ["low"] * 3 + ["high"] * 3
    >>> sx.NaiveBayes().fit(X, y).predict([[2], [8]]).tolist()
    ['low', 'high']
    """

    title = "naive Bayes"
    look = Look("#c9a227", DOTTED, "circle")
    note = Note(
        idea="Treats every place in the window as separate evidence about the label, and multiplies.",
        formula=r"\hat y = \arg\max_y P(y) \prod_a P(x_a \mid y)",
        knob="The window: neighbours that say the same thing are counted twice, so wide windows mislead it.",
        wins="Many weak, nearly independent clues, such as the residues of a protein.",
    )

    alpha: float = parameter(
        1.0, "smoothing", "Added to every count.", low=1e-6, high=1000, log=True, positional=True
    )

    def learn(self, examples: Examples) -> Rule:
        windows, labels, weights, n_labels = examples
        first = first_rows(windows.arity)
        totals = np.bincount(labels, weights, n_labels)
        table = np.zeros((first[-1], n_labels))
        table[0] = np.log((totals + self.alpha) / (totals.sum() + self.alpha * n_labels))
        for attribute, arity in enumerate(windows.arity.tolist()):
            checkpoint()
            values, rows = windows.attribute(attribute), table[first[attribute] : first[attribute + 1]]
            if arity:
                counts = np.bincount((values.astype(np.int64) + 1) * n_labels + labels, weights, rows.size)
                rows[:] = np.log((counts.reshape(rows.shape) + self.alpha) / (totals + self.alpha * arity))
            else:
                means, variances = _gaussians(values, examples, totals)
                rows[0], rows[2] = means, -0.5 / variances
                table[0] -= 0.5 * np.log(variances)
        return Additive(table)

    def restore(self, state: Mapping[str, Array], arity: Array, n_labels: int) -> Rule:
        return Additive.restored(state, arity, n_labels)


def _gaussians(values: Array, examples: Examples, totals: Array) -> tuple[Array, Array]:
    _, labels, weights, n_labels = examples
    levels = np.unique(values[weights > 0])
    if len(levels) == 1:
        return np.full(n_labels, levels[0]), np.ones(n_labels)
    totals = np.where(totals > 0, totals, 1)
    means = np.bincount(labels, weights * values, n_labels) / totals
    variances = np.bincount(labels, weights * (values - means[labels]) ** 2, n_labels) / totals
    # A value that never varies within a label would have variance 0. So a standard deviation is at least
    # a sixth of the mean step between the attribute's values, counting 100 steps at most.
    span = levels[-1] - levels[0]
    floor = (span / min(len(levels) - 1, 100) / 6) ** 2
    return means, np.maximum(variances, max(floor, 1e-300))

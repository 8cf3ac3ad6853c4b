"""Viterbi and forward-backward for one sequence, in plain NumPy and double precision.

These are written to be read and to be compared with. The learners use the compiled versions beside them.
"""

from typing import Any, NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError


class BestPath(NamedTuple):
    """What `viterbi` found.

    Attributes
    ----------
    path : ndarray of shape (items,)
        Each item's label, as a column of the item scores.
    score : float
        The sum of the scores along the path.
    table : ndarray of shape (items, labels)
        At [t, j], the score of the best path that reaches label j at item t.
    """

    path: Array
    score: float
    table: Array


class Marginals(NamedTuple):
    """What `forward_backward` found.

    Attributes
    ----------
    marginals : ndarray of shape (items, labels)
        At [t, j], the probability that item t has label j.
    log_partition : float
        The logarithm of the sum of exp(score) over all paths. For an HMM this is log P(x).
    expected_transitions : ndarray of shape (labels, labels)
        At [i, j], the expected number of times that label j follows label i.
    log_alpha, log_beta : ndarray of shape (items, labels)
        The forward and the backward table. An item's own score is in the forward one.
    """

    marginals: Array
    log_partition: float
    expected_transitions: Array
    log_alpha: Array
    log_beta: Array


def viterbi(item_scores: Any, transitions: Any, start: Any = None, end: Any = None) -> BestPath:
    """Find the labels of one sequence whose scores have the largest sum.

    Scores add up, so give the logarithms of probabilities. A score of minus infinity forbids a choice.

    Parameters
    ----------
    item_scores : array of shape (items, labels)
        At [t, j], the score for giving item t the label j.
    transitions : array of shape (labels, labels)
        At [i, j], the score for label i followed by label j.
    start, end : array of shape (labels,), optional
        The scores for beginning and for ending with each label.

    Returns
    -------
    BestPath
        The `path`, its `score`, and Viterbi's `table`. A tie goes to the lower label.

    Examples
    --------
    On its own the second item would take label 1, but a change of label costs 2.

    >>> best = sx.viterbi([[3, 0], [0, 1], [3, 0]], [[0, -2], [-2, 0]])
    >>> best.path.tolist(), best.score
    ([0, 0, 0], 6.0)
    """
    table, before = viterbi_table(*_checked(item_scores, transitions, start, end))
    path = [int(table[-1].argmax())]
    for t in range(len(table) - 1, 0, -1):
        path.append(int(before[t, path[-1]]))
    return BestPath(np.array(path[::-1]), _possible(table[-1].max()), table)


def viterbi_table(scores: Array, transitions: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """The best score that reaches each label of each item, and the label before it on that path.

    table[t, j] = scores[t, j] + maxᵢ (table[t − 1, i] + transitions[i, j])
    """
    table, before = scores.copy(), np.full(scores.shape, len(start))
    table[0] += start
    for t in range(1, len(table)):
        arriving = table[t - 1, :, None] + transitions
        before[t] = arriving.argmax(axis=0)
        table[t] += arriving.max(axis=0)
    table[-1] += end
    return table, before


def forward_backward(item_scores: Any, transitions: Any, start: Any = None, end: Any = None) -> Marginals:
    """Find the probability of each label at each item, where a path's probability grows as exp(its score).

    Scores add up, so give the logarithms of probabilities. A score of minus infinity forbids a choice.

    Parameters
    ----------
    item_scores : array of shape (items, labels)
        At [t, j], the score for giving item t the label j.
    transitions : array of shape (labels, labels)
        At [i, j], the score for label i followed by label j.
    start, end : array of shape (labels,), optional
        The scores for beginning and for ending with each label.

    Returns
    -------
    Marginals
        The `marginals`, the `log_partition`, the `expected_transitions`, and the two tables `log_alpha`
        and `log_beta`.

    Examples
    --------
    >>> found = sx.forward_backward([[3, 0], [0, 1], [3, 0]], [[0, -2], [-2, 0]])
    >>> found.marginals[1].round(2).tolist()
    [0.92, 0.08]
    """
    scores, transitions, start, end = _checked(item_scores, transitions, start, end)
    log_sum = np.logaddexp.reduce
    log_alpha, log_beta = np.empty((2, *scores.shape))
    # αₜ(j) = exp(scores[t, j]) Σᵢ αₜ₋₁(i) exp(transitions[i, j])
    log_alpha[0] = start + scores[0]
    for t in range(1, len(scores)):
        log_alpha[t] = scores[t] + log_sum(log_alpha[t - 1, :, None] + transitions, axis=0)
    log_partition = _possible(log_sum(log_alpha[-1] + end))
    # βₜ(i) = Σⱼ exp(transitions[i, j]) exp(scores[t + 1, j]) βₜ₊₁(j)
    log_beta[-1] = end
    expected = np.zeros_like(transitions)
    for t in range(len(scores) - 2, -1, -1):
        onward = transitions + scores[t + 1] + log_beta[t + 1]
        log_beta[t] = log_sum(onward, axis=1)
        expected += np.exp(log_alpha[t, :, None] + onward - log_partition)
    return Marginals(
        np.exp(log_alpha + log_beta - log_partition), log_partition, expected, log_alpha, log_beta
    )


def _checked(item_scores: Any, transitions: Any, start: Any, end: Any) -> tuple[Array, Array, Array, Array]:
    scores = _numbers(item_scores, "item_scores")
    if scores.ndim != 2 or not scores.size:
        raise InputError(
            f"item_scores has the shape {scores.shape}. Give a row for each item and a column for each "
            "label, with at least one of each."
        )
    n_labels = scores.shape[1]

    def shaped(values: Any, name: str, *shape: int) -> Array:
        array = _numbers(values, name)
        if array.shape != shape:
            raise InputError(
                f"{name} has the shape {array.shape}. Give it the shape {shape}, as item_scores has "
                f"{n_labels} columns, one for each label."
            )
        return array

    zeros = np.zeros(n_labels)
    return (
        scores,
        shaped(transitions, "transitions", n_labels, n_labels),
        zeros if start is None else shaped(start, "start", n_labels),
        zeros if end is None else shaped(end, "end", n_labels),
    )


def _numbers(values: Any, name: str) -> Array:
    try:
        array = np.array(values, float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{name} is not an array of numbers. Give numbers, in rows of one length."
        ) from error
    if len(wrong := np.argwhere(np.atleast_1d(~(array < np.inf)))):
        place = wrong[0].tolist()
        raise InputError(f"{name}{place} is NaN or infinite. Give a number, or -inf to forbid that choice.")
    return array


def _possible(score: float) -> float:
    if score == -np.inf:
        raise InputError("Every path has a score of -inf. Allow one, or smooth the probabilities that are 0.")
    return float(score)

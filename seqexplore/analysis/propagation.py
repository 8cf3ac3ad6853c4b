"""What a decoder pays for reading its own earlier answers.

A greedy decoder makes its first mistake at the same place whether it is fed true labels or its own.
So feeding back costs it no whole sequence, only further items in sequences that are already wrong.
"""

from typing import NamedTuple

import numpy as np

from seqexplore.analysis.scoring import count_by_sequence
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import Array


class Propagation(NamedTuple):
    """item_error = error_given_history + propagation_cost."""

    item_error: float
    error_given_history: float
    propagation_cost: float
    sequence_accuracy: float
    independent_accuracy: float  # of sequences, if the same item error fell on items independently
    errors_per_wrong_sequence: float  # NaN where no sequence is wrong
    errors_per_wrong_sequence_given_history: float


def propagation(truth: Truth, predicted: Array, given_history: Array) -> Propagation:
    """Split the item error of one prediction, or the mean of several: (items,) or (replicates, items)."""
    errors, own_errors = errors_per_sequence(truth, predicted), errors_per_sequence(truth, given_history)
    item_errors = errors.sum(axis=1) / len(truth.labels)
    error_given_history = float(own_errors.sum(axis=1).mean()) / len(truth.labels)
    return Propagation(
        item_error=float(item_errors.mean()),
        error_given_history=error_given_history,
        propagation_cost=float(item_errors.mean()) - error_given_history,
        sequence_accuracy=float(np.mean(errors == 0)),
        independent_accuracy=float(np.mean((1 - item_errors[:, None]) ** truth.lengths)),
        errors_per_wrong_sequence=_mean_of_positive(errors),
        errors_per_wrong_sequence_given_history=_mean_of_positive(own_errors),
    )


def errors_per_sequence(truth: Truth, predicted: Array) -> Array:
    """(replicates, sequences) counts of wrong items."""
    return count_by_sequence(truth, np.atleast_2d(predicted) != truth.labels)


def _mean_of_positive(counts: Array) -> float:
    return float(counts.sum() / np.count_nonzero(counts)) if counts.any() else np.nan

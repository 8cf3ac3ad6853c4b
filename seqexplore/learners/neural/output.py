"""The BiLSTM's last layer: the negative log likelihood of the true labels, and its gradient.

The gradient is the expected counts less the true ones. The linear CRF's compiled forward-backward gives
those far sooner than PyTorch could by differentiating a loop over positions.
"""

from typing import NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.lanes import pad_labels
from seqexplore.inference.marginals import forward_backward, softmax


class Loss(NamedTuple):
    value: float
    by_scores: Array  # (items, K)
    by_links: Array | None  # (K + 2, K): transitions, start, end


def output_loss(scores: Array, links: Array | None, labels: Array, offsets: Array) -> Loss:
    """A CRF over each sequence or, without links, a softmax over each item. Sums, not means."""
    n_labels, true = scores.shape[1], (np.arange(len(labels)), labels)
    true_score, by_links = scores[true].sum(dtype=float), None
    if links is None:
        log_partition, marginals = softmax(pad_labels(scores), n_labels)
    else:
        log_partition, marginals, pairs, _ = forward_backward(pad_labels(scores), pad_labels(links), offsets)
        firsts, lasts = offsets[:-1], offsets[1:] - 1
        previous = np.roll(labels, 1)
        previous[firsts] = n_labels  # the row of the start
        counts = np.zeros(links.shape)
        np.add.at(counts, (previous, labels), 1)
        np.add.at(counts[-1], labels[lasts], 1)
        expected = np.vstack([pairs, *(marginals[ends, :n_labels].sum(axis=0) for ends in (firsts, lasts))])
        true_score += (counts * links).sum()
        by_links = (expected - counts).astype(np.float32)
    by_scores = marginals[:, :n_labels].copy()
    by_scores[true] -= 1
    return Loss(log_partition - float(true_score), by_scores, by_links)

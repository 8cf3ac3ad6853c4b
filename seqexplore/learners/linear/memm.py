"""McCallum, Freitag and Pereira's maximum-entropy Markov model."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse

from seqexplore.core.disk.arrays import Array
from seqexplore.data.inputs import Inputs
from seqexplore.features.items import Items
from seqexplore.inference.marginals import softmax
from seqexplore.inference.triples import Triples
from seqexplore.learners.linear.likelihood import Batch, Expected, Likelihood, LikelihoodLearner
from seqexplore.learners.looks import DOTTED, VIOLET, Look
from seqexplore.learners.parameters import Note
from seqexplore.learners.scorer import Terms
from seqexplore.learners.solvers.weighting import Weighted, by_item


class LocalLikelihood(Likelihood):
    """Normalised at each item, given the true label before it."""

    def weigh(self, items: Items, labels: Array, class_weights: Array | None) -> Weighted:
        return by_item(items, labels, class_weights)

    def expect(self, scores: Array, links: Array, triples: Triples | None, batch: Batch) -> Expected:
        local = scores + links[batch.previous]
        local[batch.offsets[1:] - 1] += links[-1]
        log_partition, probabilities = softmax(local, self.n_labels, batch.counts)
        probabilities = batch.counted(probabilities)
        # In double precision, since a large sum in single precision would lose what is added to it.
        one_hot = (np.ones(len(local)), batch.previous, np.arange(len(local) + 1))
        after = scipy.sparse.csc_array(one_hot, (self.n_labels + 1, len(local))) @ probabilities
        return Expected(log_partition, probabilities, after[: self.n_labels, : self.n_labels])


class MEMM(LikelihoodLearner):
    """A maximum-entropy Markov model: a classifier of each label given the one before it.

    P(y | x) = Π P(yₜ | yₜ₋₁, x), each factor a softmax over the item's features and the previous label.

    Attributes
    ----------
    classes_ : list
        The labels, in the order in which training first met them.
    objective_ : float
        The penalised negative log likelihood when training stopped.
    converged_ : bool
        False if training stopped at `max_passes`.
    history_ : list of dict
        The objective after each pass. With `l1`, also `nonzero_weights` and their `nonzero_share`.
    state_features_, transition_features_ : DataFrame
        The weights that are not 0, largest first.

    Examples
    --------
    >>> X = [["the", "dog", "runs"], ["a", "cat", "sleeps"], ["dogs", "run"]]
    >>> y = [["DET", "NOUN", "VERB"], ["DET", "NOUN", "VERB"], ["NOUN", "VERB"]]
    >>> model = sx.MEMM(sigma=3).fit(X, y)
    >>> model.predict([["the", "cat", "runs"]])
    [['DET', 'NOUN', 'VERB']]
    """

    title = "MEMM"
    look = Look(VIOLET, DOTTED, "right")
    note = Note(
        idea="A maximum-entropy Markov model is a classifier of each label given the one before it. Every "
        "step must hand on all of its probability, so later evidence can hardly overturn an earlier "
        "choice: this is label bias.",
        formula=r"\min_w \; -\sum_i \sum_t \log P(y_{i,t} \mid y_{i,t-1}, x_i)"
        r" + \frac{\lVert w \rVert^2}{2\sigma^2}",
        knob="sigma: how large the weights may grow, as for the CRF.",
        wins="When each item's own features nearly decide its label. It trains faster than the CRF.",
    )
    likelihood = LocalLikelihood

    def item_terms(self, inputs: Inputs, item: int) -> Terms:
        names, values, scores = super().item_terms(inputs, item)
        normalisers = np.concatenate([self._normalisers(*batch) for batch in super()._scored(inputs)])
        name = "making the next label's probabilities sum to 1"
        return Terms([*names, name], np.append(values, np.nan), np.vstack([scores, -normalisers[item]]))

    def _scored(self, inputs: Inputs) -> Iterator[tuple[Array, Array]]:
        for scores, offsets in super()._scored(inputs):
            scores[:, : len(self.classes_)] -= self._normalisers(scores, offsets)
            yield scores, offsets

    def _normalisers(self, scores: Array, offsets: Array) -> Array:
        """What to subtract from each label's score so that a path's score is its log probability.

        Item t's softmax divides by a sum that depends only on the label at t − 1. Subtracting the sum's
        logarithm from that earlier label's score lets plain Viterbi find the most probable path.
        """
        n_labels = len(self.classes_)
        links = self._links[:, :n_labels].astype(np.float64)
        local = scores[:, :n_labels].astype(np.float64)
        local[offsets[1:] - 1] += links[-1]
        tops, link_tops = local.max(axis=1, keepdims=True), links[:-1].max(axis=1)
        sums = np.exp(local - tops) @ np.exp(links[:-1].T - link_tops)
        given = np.log(np.maximum(sums, np.finfo(float).tiny)) + tops + link_tops  # (items, K + 1)
        charged = np.roll(given[:, :n_labels], -1, axis=0)
        charged[offsets[1:] - 1] = 0
        charged[offsets[:-1]] += given[offsets[:-1], n_labels:]
        return charged

"""Lafferty, McCallum and Pereira's linear-chain conditional random field."""

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.data.inputs import Inputs
from seqexplore.features.items import Items
from seqexplore.inference.marginals import forward_backward
from seqexplore.inference.order2 import marginals as pair_marginals
from seqexplore.inference.triples import Triples
from seqexplore.learners.linear.likelihood import Batch, Expected, Likelihood, LikelihoodLearner
from seqexplore.learners.linear.order2 import Order2Learner
from seqexplore.learners.looks import BLUE, SOLID, Look
from seqexplore.learners.parameters import Note
from seqexplore.learners.solvers.weighting import Weighted, in_pieces


class GlobalLikelihood(Likelihood):
    """Normalised over all the label sequences at once."""

    def weigh(self, items: Items, labels: Array, class_weights: Array | None) -> Weighted:
        return in_pieces(items, labels, class_weights, reach=1 if self._triples is None else 2)

    def links_beside(self, links: Array) -> list[Array]:
        # An item is also followed by a label, or ends the sequence.
        return [*super().links_beside(links), np.column_stack([links[:-2], links[-1]])]

    def expect(self, scores: Array, links: Array, triples: Triples | None, batch: Batch) -> Expected:
        counts = None if batch.counts is None else batch.counts[batch.offsets[:-1]]
        if triples is not None:
            found = pair_marginals.forward_backward(scores, links, triples, batch.offsets, counts)
            return Expected(
                found.log_partition, batch.counted(found.marginals), found.transitions, found.triples
            )
        log_partition, marginals, transitions, _ = forward_backward(scores, links, batch.offsets, counts)
        return Expected(log_partition, batch.counted(marginals), transitions)


class CRF(LikelihoodLearner, Order2Learner):
    """A linear-chain conditional random field: a probability for every labelling of a sequence.

    P(y | x) ∝ exp(w · φ(x, y)). Training finds the most probable weights w under a Gaussian prior of
    standard deviation `sigma`.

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
    state_features_, transition_features_, triple_features_ : DataFrame
        The weights that are not 0, largest first.

    Examples
    --------
    >>> X = [["the", "dog", "runs"], ["a", "cat", "sleeps"], ["dogs", "run"]]
    >>> y = [["DET", "NOUN", "VERB"], ["DET", "NOUN", "VERB"], ["NOUN", "VERB"]]
    >>> model = sx.CRF(sigma=3).fit(X, y)
    >>> model.predict([["the", "cat", "runs"]])
    [['DET', 'NOUN', 'VERB']]
    """

    title = "CRF"
    look = Look(BLUE, SOLID, "circle")
    note = Note(
        idea="A conditional random field gives every possible labelling of a sequence a probability, and "
        "learns weights that make the true labellings probable.",
        formula=r"\min_w \; -\sum_i \log \frac{e^{w \cdot \phi(x_i, y_i)}}{\sum_y e^{w \cdot \phi(x_i, y)}}"
        r" + \frac{\lVert w \rVert^2}{2\sigma^2}",
        knob="sigma: how large the weights may grow. A small σ underfits and a large one overfits. "
        "The paper tunes σ², its square.",
        wins="With many overlapping features, and whenever you need probabilities as well as labels.",
    )
    likelihood = GlobalLikelihood

    def _memory_for_pairs(self, inputs: Inputs, n_labels: int, n_pairs: int) -> int:
        trellis = pair_marginals.bytes_needed(n_labels, n_pairs, int(inputs.lengths.max()))
        return super()._memory_for_pairs(inputs, n_labels, n_pairs) + trellis

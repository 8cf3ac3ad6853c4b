"""Learners that label by scores: one for each label of each item, and perhaps links between labels."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from seqexplore.core.disk.arrays import Array, unflatten
from seqexplore.core.disk.stored import require
from seqexplore.core.jit.lanes import pad_labels, padded
from seqexplore.data.conversion import as_inputs
from seqexplore.data.inputs import Inputs
from seqexplore.inference.marginals import forward_backward, softmax
from seqexplore.inference.order2 import marginals as pair_marginals
from seqexplore.inference.order2 import viterbi as pair_viterbi
from seqexplore.inference.triples import Triples
from seqexplore.inference.viterbi import best_paths
from seqexplore.learners.constraints import Constrainable
from seqexplore.learners.parameters import parameter
from seqexplore.learners.solvers.weights import batches


class Terms(NamedTuple):
    """The parts of one item's scores."""

    names: list[str]
    values: Array  # (terms,) of the features; NaN for a term that is no single feature
    scores: Array  # (terms, K); a column adds up to that label's item score


def scores_at_once(inputs: Inputs, n_labels: int) -> int:
    """How many scores the largest batch has. A sequence is never cut, so a long one makes a large batch."""
    ends = inputs.offsets
    sizes = (int(ends[last] - ends[first]) for first, last in batches(inputs.lengths, n_labels))
    return max(sizes, default=0) * padded(n_labels)


class Scorer(Constrainable):
    """A subclass writes `_scored`, `_links` if it scores pairs of labels, and `_triples` for order 2."""

    capabilities = frozenset({"scores"})

    def item_scores(self, inputs: Inputs) -> Array:
        """Each label's score for each item, before any link between labels is counted.

        Parameters
        ----------
        inputs : Inputs
            A corpus's `X`. No sequence may be empty.

        Returns
        -------
        ndarray of shape (items, labels)
            The columns are in the order of `classes_`.
        """
        return np.concatenate([scores[:, : len(self.classes_)] for scores, _ in self._scored(inputs)])

    def link_scores(self) -> Array | None:
        """The scores for one label following another, and for starting and ending a sequence.

        Returns
        -------
        ndarray of shape (labels + 2, labels), or None
            Row j scores the labels after label j, and the last two rows the start and the end.
            None for a learner without such scores.
        """
        return None if self._links is None else self._links[:, : len(self.classes_)]

    def triple_scores(self) -> Triples | None:
        """What order 2 adds to `link_scores` for three labels in a row.

        Returns
        -------
        Triples or None
            Its `scores(i, j, k)` takes places in `classes_`, or arrays of them. An `i` one past the last
            label stands for the start of the sequence. None below order 2.

        Examples
        --------
        >>> sx.HMM().fit([["dogs", "run"]], [["NOUN", "VERB"]]).triple_scores() is None
        True
        """
        self._require_fitted()
        return self._triples

    def item_terms(self, inputs: Inputs, item: int) -> Terms:
        """Take one item's scores apart, to see why it got its label.

        Parameters
        ----------
        inputs : Inputs
            A corpus's `X`. No sequence may be empty.
        item : int
            The item's place, counting from 0 through all the sequences.

        Returns
        -------
        Terms
            The terms' `names`, the `values` of their features, and their `scores`, of shape
            (terms, labels). A column of `scores` adds up to that label's item score.
        """
        raise NotImplementedError

    def feature_weights(self) -> tuple[list[str], Array]:
        """How much each feature speaks for each label.

        Returns
        -------
        names : list of str
            The features' names.
        weights : ndarray of shape (features, labels)
            The HMM has no weights. It gives log probabilities and means, less their mean over the labels.
        """
        raise NotImplementedError

    def set_state(self, state: Mapping[str, Array]) -> Self:
        # Compiled functions do not check their indices, so the shapes are checked once here.
        super().set_state(state)
        (names, weights), links, n_labels = self.feature_weights(), self.link_scores(), len(self.classes_)
        require(weights.shape == (len(names), n_labels), "the weights do not fit the features and the labels")
        require(links is None or links.shape == (n_labels + 2, n_labels), "the links do not fit the labels")
        return self

    @property
    def _links(self) -> Array | None:
        return None

    @property
    def _triples(self) -> Triples | None:
        return None

    @property
    def _decoding_links(self) -> Array | None:
        """`_links`, less the transitions that `constrained` forbids."""
        links, penalties = self._links, self.link_penalties()
        if penalties is None:
            return links
        return pad_labels(penalties) + (0 if links is None else links)

    def _scored(self, inputs: Inputs) -> Iterator[tuple[Array, Array]]:
        """Padded item scores and their offsets, a batch of sequences at a time."""
        raise NotImplementedError

    def _predict(self, inputs: Inputs) -> Array:
        return np.concatenate([self._decode(scores, offsets) for scores, offsets in self._scored(inputs)])

    def _decode(self, scores: Array, offsets: Array) -> Array:
        links, triples = self._decoding_links, self._triples
        if links is None:
            return scores[:, : len(self.classes_)].argmax(axis=1).astype(np.int32)
        if triples is not None:
            return pair_viterbi.best_paths(scores, links, triples, offsets)
        return best_paths(scores, links, offsets)


class Probabilistic(Scorer):
    """A chain whose scores are log probabilities, up to a constant for each sequence."""

    capabilities = frozenset({"probabilities"})

    decoding: str = parameter(
        "viterbi",
        "decoding",
        "viterbi gives the most probable whole sequence, which suits sequence error. per-item gives each "
        "item its most probable label, which suits item error.",
        choices=("viterbi", "per-item"),
    )

    def predict_marginals(self, X: Any) -> list[list[dict[Any, float]]]:
        """The probability of every label at every item, given the whole sequence.

        Parameters
        ----------
        X : list of sequences
            In the form that `fit` was given.

        Returns
        -------
        list of lists of dict
            For each item of each sequence, each label with its probability.

        Examples
        --------
        >>> model = sx.HMM().fit([["dogs", "run"]], [["NOUN", "VERB"]])
        >>> [[only]] = model.predict_marginals([["dogs"]])
        >>> round(only["NOUN"], 2)
        0.96
        """
        inputs = as_inputs(X)
        rows = [dict(zip(self.classes_, row, strict=True)) for row in self.item_marginals(inputs).tolist()]
        return unflatten(rows, inputs.offsets)

    def item_marginals(self, inputs: Inputs) -> Array:
        """The probabilities of `predict_marginals`, as one array.

        Parameters
        ----------
        inputs : Inputs
            A corpus's `X`.

        Returns
        -------
        ndarray of shape (items, labels)
            The columns are in the order of `classes_`, and each row sums to 1.
        """
        self._require_fitted()
        if not inputs.n_items:
            return np.empty((0, len(self.classes_)))
        filled = inputs.without_empty()
        marginals = np.concatenate([self._marginals(*batch) for batch in self._scored(filled)], dtype=float)
        return marginals / marginals.sum(axis=1, keepdims=True)

    def _marginals(self, scores: Array, offsets: Array) -> Array:
        links, triples, n_labels = self._decoding_links, self._triples, len(self.classes_)
        if links is None:
            return softmax(scores, n_labels)[1][:, :n_labels]
        if triples is not None:
            return pair_marginals.forward_backward(scores, links, triples, offsets).marginals[:, :n_labels]
        return forward_backward(scores, links, offsets).marginals[:, :n_labels]

    def _decode(self, scores: Array, offsets: Array) -> Array:
        if self.decoding != "per-item":
            return super()._decode(scores, offsets)
        marginals, penalties = self._marginals(scores, offsets), self.link_penalties()
        if penalties is None:
            return marginals.argmax(axis=1).astype(np.int32)
        # The most probable labels need not fit together. Take the legal path with the most probability.
        return best_paths(pad_labels(marginals), pad_labels(penalties), offsets)

"""A hidden Markov model, trained by counting."""

from collections.abc import Iterator, Mapping

import numpy as np

from seqexplore.core.arrays import Array, State, nest, unnest
from seqexplore.core.jit.lanes import pad_labels
from seqexplore.data.inputs import Inputs
from seqexplore.features.encoder import Encoder, encode, estimate_size
from seqexplore.features.template import Template
from seqexplore.learners.generative.emissions import Emissions
from seqexplore.learners.linear.chain import columns_parameter, input_context_parameter, order_parameter
from seqexplore.learners.looks import BROWN, SOLID, Look
from seqexplore.learners.parameters import Note, parameter
from seqexplore.learners.scorer import Probabilistic, Terms
from seqexplore.learners.solvers.weights import batches


class HMM(Probabilistic):
    """A hidden Markov model, trained by counting: P(x, y) = Π P(yₜ | yₜ₋₁) P(xₜ | yₜ).

    A label emits symbols by their smoothed counts, and numbers from a Gaussian.

    Attributes
    ----------
    classes_ : list
        The labels, in the order in which training first met them.
    start_ : ndarray of shape (labels,)
        The probability of each label at the start of a sequence.
    transitions_ : ndarray of shape (labels, labels)
        Row j has the probabilities of the labels after label j.

    Examples
    --------
    >>> X = [["the", "dog", "runs"], ["a", "cat", "sleeps"], ["dogs", "run"]]
    >>> y = [["DET", "NOUN", "VERB"], ["DET", "NOUN", "VERB"], ["NOUN", "VERB"]]
    >>> model = sx.HMM(alpha=0.1).fit(X, y)
    >>> model.predict([["the", "cat", "runs"]])
    [['DET', 'NOUN', 'VERB']]
    >>> model.start_.round(2).tolist()
    [0.5, 0.33, 0.17]
    """

    title = "HMM"
    look = Look(BROWN, SOLID, "cross")
    note = Note(
        idea="A hidden Markov model tells how the data could have been made: each label follows from the "
        "one before it and then emits its item. Training only counts. On text it sees the word alone, "
        "without the affixes and neighbours that the other learners get.",
        formula=r"\max \; \prod_i \prod_t P(y_{i,t} \mid y_{i,t-1}) \, P(x_{i,t} \mid y_{i,t})",
        knob="alpha: smoothing. It is added to every symbol's count, or to every variance for numbers.",
        wins="With little data, or when its story fits, as a Gaussian per letter does for pixels.",
        caveat="The HMM sees only the item; the others also see its neighbours and, in text, its spelling.",
    )
    methods = "The HMM modelled each item's own observations, given its label."
    capabilities = frozenset({"emissions"})

    alpha: float = parameter(
        0.1,
        "alpha",
        "Smoothing: added to the count of every symbol, or to the variance of every number.",
        positional=True,
        low=1e-9,
        high=1e9,
        log=True,
        grid=(0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
        role="regulariser",
        grid_for={"numbers": (0.01, 0.03, 0.1, 0.2, 0.5)},
    )
    order: int = order_parameter()
    input_context: int = input_context_parameter(
        0, "How many items on each side a label emits as well as its own. A true HMM has 0."
    )
    columns: str = columns_parameter()

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        size = estimate_size(inputs, self._template())
        numbers = 0 if inputs.numbers is None else inputs.numbers.shape[1] * (2 * self.input_context + 1)
        return 3 * size.nbytes + 8 * (n_labels + 4) * (numbers**2 + 5 * size.n_features + 4 * n_labels)

    def item_scores(self, inputs: Inputs) -> Array:
        return self._emissions.log_probabilities(self.encoder_.linear_items(inputs).matrix())

    def item_terms(self, inputs: Inputs, item: int) -> Terms:
        row = self.encoder_.linear_items(inputs).matrix(item, item + 1)
        features, (symbols, gaussians, measurements) = self.encoder_.names(), self._emissions
        seen = row[:, symbols.features]
        terms = {
            f"log P({features[symbols.features[place]]} | label)": value * symbols.log_known[place]
            for place, value in zip(seen.indices, seen.data, strict=True)
        }
        unknown = np.delete(symbols.log_unknown, symbols.attributes[seen.indices], axis=0)
        if len(unknown):
            terms["log P(unseen or absent values | label)"] = unknown.sum(axis=0)
        for model in (gaussians, measurements):
            if model.means.size:
                terms["log density of the item's numbers, given the label"] = model.log_probabilities(row)[0]
        scores = np.array(list(terms.values())).reshape(len(terms), len(self.classes_))
        return Terms(list(terms), np.full(len(terms), np.nan), scores)

    def feature_weights(self) -> tuple[list[str], Array]:
        # Log probabilities of symbols and means of numbers, each less its mean over the labels.
        names, (symbols, gaussians, measurements) = self.encoder_.names(), self._emissions
        weights = np.zeros((len(names), len(self.classes_)))
        weights[: gaussians.means.shape[1]] = gaussians.means.T
        weights[measurements.features] = measurements.means
        # Measure from each label's least likely symbol, or smoothing would favour rare labels everywhere.
        floor = symbols.log_known.min(axis=0, initial=0)
        weights[symbols.features] = symbols.log_known - floor
        return names, weights - weights.mean(axis=1, keepdims=True)

    def _template(self) -> Template:
        return Template(
            features="symbols", columns=self.columns, input_context=self.input_context, bias=False
        )

    def _fit(self, inputs: Inputs, labels: Array) -> None:
        self.encoder_, items = encode(inputs, self._template())
        n_labels = len(self.classes_)
        # Row j counts the labels that follow label j, and a last row those that start a sequence.
        previous = np.roll(labels, 1)
        previous[inputs.offsets[:-1]] = n_labels
        counts = np.zeros((n_labels + 1, n_labels))
        np.add.at(counts, (previous, labels), 1)
        if self.order == 0:
            counts[:] = counts.sum(axis=0)  # what came before makes no difference

        # P(yₜ = k | yₜ₋₁ = j) = (count(j, k) + 1) / (count(j) + K)
        following = (counts + 1) / (counts.sum(axis=1, keepdims=True) + n_labels)
        self.transitions_, self.start_ = following[:-1], following[-1]
        # P(xₜ | yₜ) = P(its symbols | yₜ) P(its numbers | yₜ) P(its dicts' real values | yₜ)
        self._emissions = Emissions.fit(items.matrix(), labels, self.encoder_.linear, self.alpha)

    @property
    def _links(self) -> Array:
        return pad_labels(np.log(np.vstack([self.transitions_, self.start_, np.ones_like(self.start_)])))

    def _scored(self, inputs: Inputs) -> Iterator[tuple[Array, Array]]:
        items = self.encoder_.linear_items(inputs)
        for first, last in batches(inputs.lengths, len(self.classes_), items.row_size):
            start, end = items.offsets[[first, last]].tolist()
            scores = self._emissions.log_probabilities(items.matrix(start, end))
            # Shift each item's best score to 0: in single precision, a huge one would drown the transitions.
            scores -= scores.max(axis=1, keepdims=True)
            yield pad_labels(np.maximum(scores, -1e30)), items.offsets[first : last + 1] - start

    def _state(self) -> State:
        links = {"start": self.start_, "transitions": self.transitions_}
        return links | nest("features", self.encoder_.state()) | self._emissions.state()

    def _restore(self, state: Mapping[str, Array]) -> None:
        self.start_, self.transitions_ = state["start"], state["transitions"]
        self.encoder_ = Encoder.restore(unnest("features", state))
        self._emissions = Emissions.restore(state)

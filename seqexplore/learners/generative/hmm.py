"""A hidden Markov model, trained by counting."""

from collections.abc import Iterator, Mapping

import numpy as np
import scipy.sparse

from seqexplore.core.arrays import Array, State, nest, unnest
from seqexplore.core.jit.lanes import pad_labels
from seqexplore.data.inputs import Inputs
from seqexplore.features.encoder import Encoder, encode, estimate_size
from seqexplore.features.template import Template
from seqexplore.learners.base import Note
from seqexplore.learners.generative.emissions import Gaussians, Measurements, Symbols, attributes_of
from seqexplore.learners.linear.chain import columns_parameter, order_parameter
from seqexplore.learners.looks import BROWN, SOLID, Look
from seqexplore.learners.parameters import parameter
from seqexplore.learners.scorer import Probabilistic, Terms
from seqexplore.learners.solvers.weights import batches

_FOR_NUMBERS = (0.01, 0.03, 0.1, 0.2, 0.5)


class HMM(Probabilistic):
    """P(x, y) = Π P(yₜ | yₜ₋₁) P(xₜ | yₜ). After `fit`: `start_` (K,) and `transitions_` (K, K)."""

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
        grid_for={"numbers": _FOR_NUMBERS},
    )
    order: int = order_parameter()
    input_context: int = parameter(
        0,
        "input context (IC)",
        "How many items on each side a label emits as well as its own. A true HMM has 0.",
        low=0,
        high=50,
        integer=True,
        role="input_context",
    )
    columns: str = columns_parameter()

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        size = estimate_size(inputs, self._template())
        numbers = 0 if inputs.numbers is None else inputs.numbers.shape[1] * (2 * self.input_context + 1)
        return 3 * size.nbytes + 8 * (n_labels + 4) * (numbers**2 + 5 * size.n_features + 4 * n_labels)

    def item_scores(self, inputs: Inputs) -> Array:
        return self._log_emissions(self.encoder_.linear_items(inputs).matrix())

    def item_terms(self, inputs: Inputs, item: int) -> Terms:
        row = self.encoder_.linear_items(inputs).matrix(item, item + 1)
        features, symbols = self.encoder_.names(), self._symbols
        seen = row[:, symbols.features]
        terms = {
            f"log P({features[symbols.features[place]]} | label)": value * symbols.log_known[place]
            for place, value in zip(seen.indices, seen.data, strict=True)
        }
        unknown = np.delete(symbols.log_unknown, symbols.attributes[seen.indices], axis=0)
        if len(unknown):
            terms["log P(unseen or absent values | label)"] = unknown.sum(axis=0)
        for model in (self._gaussians, self._measurements):
            if model.means.size:
                terms["log density of the item's numbers, given the label"] = model.log_probabilities(row)[0]
        scores = np.array(list(terms.values())).reshape(len(terms), len(self.classes_))
        return Terms(list(terms), np.full(len(terms), np.nan), scores)

    def feature_weights(self) -> tuple[list[str], Array]:
        """Log probabilities of symbols and means of numbers, each less its mean over the labels."""
        names = self.encoder_.names()
        weights = np.zeros((len(names), len(self.classes_)))
        weights[: self._gaussians.means.shape[1]] = self._gaussians.means.T
        weights[self._measurements.features] = self._measurements.means
        # Against an unseen symbol's, so that a rare label's flat distribution does not stand out.
        floor = self._symbols.log_known.min(axis=0, initial=0)
        weights[self._symbols.features] = self._symbols.log_known - floor
        return names, weights - weights.mean(axis=1, keepdims=True)

    def _template(self) -> Template:
        return Template("symbols", self.columns, self.input_context, bias=False)

    def _fit(self, inputs: Inputs, labels: Array) -> None:
        self._count_links(labels, inputs.offsets)
        self.encoder_, items = encode(inputs, self._template())
        rows, linear = items.matrix(), self.encoder_.linear
        members = scipy.sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
        n_numbers = len(linear.schema.means) * len(linear.distances)
        self._gaussians = Gaussians.fit(rows[:, :n_numbers].toarray(), labels, self.alpha)
        real = np.bincount(rows.indices[(rows.data != 1) & (rows.data != 0)], minlength=rows.shape[1]) > 0
        measured, counted = np.flatnonzero(real[n_numbers:]), np.flatnonzero(~real[n_numbers:])
        self._measurements = Measurements.fit(rows, members, n_numbers + measured, self.alpha)
        attributes = attributes_of(linear).take(counted).compact().codes
        self._symbols = Symbols.fit(rows, members, n_numbers + counted, attributes, self.alpha)

    def _count_links(self, labels: Array, offsets: Array) -> None:
        n_labels = len(self.classes_)
        previous = np.roll(labels, 1)
        previous[offsets[:-1]] = n_labels
        counts = np.ones((n_labels + 1, n_labels))
        if self.order == 1:
            np.add.at(counts, (previous, labels), 1)
        else:
            counts += np.bincount(labels)
        counts /= counts.sum(axis=1, keepdims=True)
        self.transitions_, self.start_ = counts[:-1], counts[-1]

    @property
    def _links(self) -> Array:
        return pad_labels(np.log(np.vstack([self.transitions_, self.start_, np.ones_like(self.start_)])))

    def _log_emissions(self, rows: scipy.sparse.csr_array) -> Array:
        models = (self._symbols, self._gaussians, self._measurements)
        return np.sum([model.log_probabilities(rows) for model in models], axis=0)

    def _scored(self, inputs: Inputs) -> Iterator[tuple[Array, Array]]:
        items = self.encoder_.linear_items(inputs)
        for first, last in batches(inputs.lengths, len(self.classes_), items.row_size):
            start, end = items.offsets[[first, last]].tolist()
            scores = self._log_emissions(items.matrix(start, end))
            # An outlier's log density would swamp the transitions in single precision.
            scores -= scores.max(axis=1, keepdims=True)
            yield pad_labels(np.maximum(scores, -1e30)), items.offsets[first : last + 1] - start

    def _state(self) -> State:
        state = {"start": self.start_, "transitions": self.transitions_}
        state |= nest("features", self.encoder_.state()) | nest("symbols", self._symbols._asdict())
        return (
            state | nest("gaussians", self._gaussians._asdict()) | nest("dicts", self._measurements._asdict())
        )

    def _restore(self, state: Mapping[str, Array]) -> None:
        self.start_, self.transitions_ = state["start"], state["transitions"]
        self.encoder_ = Encoder.restore(unnest("features", state))
        self._symbols = Symbols(**unnest("symbols", state))
        self._gaussians = Gaussians(**unnest("gaussians", state))
        self._measurements = Measurements(**unnest("dicts", state))

"""A hidden Markov model, trained by counting."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, State, nest, unnest
from seqexplore.core.disk.stored import places, reals, require
from seqexplore.core.jit.lanes import pad_labels
from seqexplore.data.column import Column
from seqexplore.data.inputs import Inputs
from seqexplore.features.encoder import Encoder, encode, estimate_size
from seqexplore.features.template import Template
from seqexplore.inference.triples import Triples, count_triples
from seqexplore.learners.generative.emissions import Emissions
from seqexplore.learners.generative.given import Given
from seqexplore.learners.generative.suffixes import Suffixes
from seqexplore.learners.looks import BROWN, DASHED, SOLID, Look
from seqexplore.learners.parameters import (
    Note,
    columns_parameter,
    input_context_parameter,
    order_parameter,
    parameter,
)
from seqexplore.learners.scorer import Probabilistic, Terms, scores_at_once
from seqexplore.learners.solvers.weights import batches

# How many sightings the shorter history is worth, for each different label that followed a pair.
# It was chosen on the validation sentences of pos. OCR's would choose less, to memorise its 55 words.
PAIR_STRENGTH = 3.0


def _alpha_parameter(default: float, **grids: Any) -> Any:
    help = (
        "Smoothing: added to the count of every symbol, or to the variance of every number. With the suffix "
        "model, the number of sightings that a word's spelling is worth beside its own counts."
    )
    limits = {"low": 1e-9, "high": 1e9, "log": True}
    return parameter(default, "alpha", help, positional=True, role="regulariser", **limits, **grids)


def _unknown_parameter(*choices: str) -> Any:
    help = (
        "plain treats all unknown words alike. suffix guesses a word's label from its ending, capital and "
        "digits, and from the same word in other cases. It changes nothing where the items are not words."
    )
    return parameter(choices[0], "unknown words", help, choices=choices)


class HMM(Probabilistic):
    """A hidden Markov model, trained by counting: P(x, y) = Π P(yₜ | yₜ₋₁) P(xₜ | yₜ).

    A label emits symbols by their smoothed counts, and numbers from a Gaussian. At order 2 each label
    depends on the two before it, by counts of triples that are smoothed toward those of pairs.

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
    >>> sx.HMM(unknown="suffix").fit(X, y).predict([["Cat", "keeps"]])
    [['NOUN', 'VERB']]
    """

    title = "HMM"
    look = Look(BROWN, SOLID, "cross")
    note = Note(
        idea="A hidden Markov model tells how the data could have been made: each label follows from the "
        "one before it and then emits its item. Training only counts. On text the plain HMM sees the word "
        "alone, without the affixes and neighbours that the other learners get, so to it all unknown words "
        "look alike.",
        formula=r"\max \; \prod_i \prod_t P(y_{i,t} \mid y_{i,t-1}) \, P(x_{i,t} \mid y_{i,t})",
        knob="alpha: smoothing. It is added to every symbol's count, or to every variance for numbers.",
        wins="With little data, or when its story fits, as a Gaussian per letter does for pixels.",
        caveat="The plain HMM sees only the item; most others see its neighbours and, in text, its spelling.",
    )
    methods = (
        "The HMM modelled each item's own observations, given its label, and treated all unknown words alike "
        "unless a setting says otherwise."
    )
    capabilities = frozenset({"emissions"})

    alpha: float = _alpha_parameter(
        0.1, grid=(0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0), grid_for={"numbers": (0.01, 0.03, 0.1, 0.2, 0.5)}
    )
    order: int = order_parameter(highest=2)
    input_context: int = input_context_parameter(
        0, "How many items on each side a label emits as well as its own. A true HMM has 0."
    )
    columns: str = columns_parameter()
    unknown: str = _unknown_parameter("plain", "suffix")

    @classmethod
    def from_probabilities(cls, start: Any, transitions: Any, emissions: Any) -> Self:
        """Make an HMM from a textbook's tables, with no training.

        What a table leaves out has a probability of 0. A symbol that no label emits favours no label.

        Parameters
        ----------
        start : dict or Series
            Each label's probability at the start of a sequence.
        transitions : dict of dicts, or DataFrame
            A row for each label, with the probabilities of the labels that follow it.
        emissions : dict of dicts, or DataFrame
            A row for each label, with the probabilities of the symbols that it emits. Symbols are text.

        Returns
        -------
        HMM
            Ready to predict, and to be saved.

        Examples
        --------
        >>> weather = sx.HMM.from_probabilities(
        ...     start={"rain": 0.5, "sun": 0.5},
        ...     transitions={"rain": {"rain": 0.9, "sun": 0.1}, "sun": {"rain": 0.1, "sun": 0.9}},
        ...     emissions={"rain": {"coat": 0.8, "shirt": 0.2}, "sun": {"coat": 0.3, "shirt": 0.7}},
        ... )
        >>> weather.predict([["coat", "shirt", "coat"]])
        [['rain', 'rain', 'rain']]
        """
        given = Given.of(start, transitions, emissions)
        # Training on every symbol under every label lays out the tables, which are then overwritten.
        every = [[label] * len(given.symbols) for label in given.labels]
        model = cls().fit([given.symbols] * len(every), every)
        (vocabulary,), symbols = model.encoder_.linear.vocabularies.values(), model._emissions.symbols
        symbols.log_known[:] = np.log(given.emissions.T[Column.of("", vocabulary).codes_in(given.symbols)])
        symbols.log_unknown[:] = 0
        model.start_, model.transitions_ = given.start, given.transitions
        return model

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        size = estimate_size(inputs, self._template())
        numbers = 0 if inputs.numbers is None else inputs.numbers.shape[1] * (2 * self.input_context + 1)
        tables = 8 * (n_labels + 4) * (numbers**2 + 5 * size.n_features + 4 * n_labels)
        return 3 * size.nbytes + tables + 44 * scores_at_once(inputs, n_labels)

    def item_scores(self, inputs: Inputs) -> Array:
        return np.concatenate([scores for scores, _ in self._log_emissions(inputs)])

    def item_terms(self, inputs: Inputs, item: int) -> Terms:
        row = self.encoder_.linear_items(inputs).matrix(item, item + 1)
        features, (symbols, gaussians, measurements) = self.encoder_.names(), self._emissions
        seen = row[:, symbols.features]
        terms = {
            f"log P({features[symbols.features[place]]} | label)": value * symbols.log_known[place]
            for place, value in zip(seen.indices, seen.data, strict=True)
        }
        if self._suffixes:
            words = self._column(inputs, self._suffixes.column)
            terms |= self._suffixes.terms(words.values[words.codes[item]])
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
        if self._suffixes:
            spelt = self.encoder_.linear.indicators(self._suffixes.column)
            weights[spelt] = self._suffixes.scores(self._suffixes.words)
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
        self._keep_triples(
            np.column_stack(count_triples(labels, inputs.offsets, n_labels)) if self.order == 2 else None
        )
        # P(xₜ | yₜ) = P(its symbols | yₜ) P(its numbers | yₜ) P(its dicts' real values | yₜ)
        linear, self._suffixes = self.encoder_.linear, None
        if self.unknown == "suffix":
            words = next((each for each in linear.schema.strings(inputs) if each.holds_words), None)
            self._suffixes = words and Suffixes.fit(words, labels, self.alpha)
        spelt = linear.indicators(self._suffixes.column) if self._suffixes else range(0)
        self._emissions = Emissions.fit(items.matrix(), labels, linear, self.alpha, left_out=spelt)

    def _keep_triples(self, counted: Array | None) -> None:
        """`counted` has a row (i, j, k, count) for each triple of labels in training."""
        self._counted_triples = counted
        self._smoothed_triples = None if counted is None else _smoothed_triples(counted, self.transitions_)

    @property
    def _triples(self) -> Triples | None:
        return self._smoothed_triples

    def _column(self, inputs: Inputs, name: str) -> Column:
        schema = self.encoder_.linear.schema
        return schema.strings(inputs)[schema.columns.index(name)]

    def _log_emissions(self, inputs: Inputs) -> Iterator[tuple[Array, Array]]:
        """log P(item | label) and the offsets, a batch of sequences at a time."""
        items = self.encoder_.linear_items(inputs)
        words = self._suffixes and self._column(inputs, self._suffixes.column)
        for first, last in batches(inputs.lengths, len(self.classes_), items.row_size):
            start, end = items.offsets[[first, last]].tolist()
            scores = self._emissions.log_probabilities(items.matrix(start, end))
            if self._suffixes and words:
                batch = words.take(slice(start, end)).compact()
                scores += self._suffixes.scores(batch.values)[batch.codes]
            yield scores, items.offsets[first : last + 1] - start

    @property
    def _links(self) -> Array:
        return pad_labels(np.log(np.vstack([self.transitions_, self.start_, np.ones_like(self.start_)])))

    def _scored(self, inputs: Inputs) -> Iterator[tuple[Array, Array]]:
        for scores, offsets in self._log_emissions(inputs):
            checkpoint()
            # Shift each item's best score to 0: in single precision, a huge one would drown the transitions.
            scores -= scores.max(axis=1, keepdims=True)
            yield pad_labels(np.maximum(scores, -1e30)), offsets

    def _state(self) -> State:
        links = {"start": self.start_, "transitions": self.transitions_}
        if self._counted_triples is not None:
            links["triples"] = self._counted_triples
        suffixes = nest("suffixes", self._suffixes.state() if self._suffixes else {})
        return links | nest("features", self.encoder_.state()) | self._emissions.state() | suffixes

    def _restore(self, state: Mapping[str, Array]) -> None:
        n_labels = len(self.classes_)
        self.start_ = reals(state["start"], n_labels)
        self.transitions_ = reals(state["transitions"], n_labels, n_labels)
        require(self.start_.min() > 0 and self.transitions_.min() > 0)
        self._keep_triples(places(state["triples"], None, 4) if self.order == 2 else None)
        self.encoder_ = Encoder.restore(unnest("features", state))
        self._emissions = Emissions.restore(state, len(self.encoder_.names()), n_labels)
        self._suffixes = Suffixes.restore(saved, n_labels) if (saved := unnest("suffixes", state)) else None
        require(self._suffixes is None or self._suffixes.column in self.encoder_.linear.schema.columns)


def _smoothed_triples(counted: Array, transitions: Array) -> Triples:
    """log P(k | i, j) − log P(k | j), which is what order 2 adds to the links of order 1.

    P(k | i, j) = (count(i, j, k) + s P(k | j)) / (count(i, j) + s). As Witten and Bell suggested, s grows
    with the number of different labels that followed (i, j): the more there were, the likelier a new one is.
    """
    n_labels, (first, second, third, counts) = len(transitions), counted.T
    totals, strengths = np.zeros((2, n_labels + 1, n_labels))
    np.add.at(totals, (first, second), counts)
    np.add.at(strengths, (first, second), PAIR_STRENGTH)
    backoff = np.log(np.divide(strengths, totals + strengths, out=np.ones_like(totals), where=totals > 0))
    gains = np.log1p(counts / (strengths[first, second] * transitions[second, third]))
    return Triples.of(counted[:, :3], backoff[first, second] + gains, n_labels, backoff)


class SuffixHMM(HMM):
    """`HMM(unknown="suffix")` under a name of its own, so that results show it beside the plain HMM."""

    title = "HMM with suffixes"
    look = Look("#b08442", DASHED, "left")
    note = replace(
        HMM.note,
        idea="The HMM, with a way to guess at words that training never saw: rare words that end in -ed were "
        "mostly verbs, and capitalised ones names. It is still generative, and training still only counts. "
        "Where the items are not words, it is the plain HMM.",
        formula=r"P(x_t \mid y_t) \propto P(y_t \mid \text{ending, capital and counts of } x_t) / P(y_t)",
        knob="alpha: smoothing. A word's spelling is worth this many sightings of the word itself.",
        wins="On text with little training data, where many test words are new.",
        caveat="The HMM with suffixes also sees a word's ending and capital.",
    )
    methods = (
        "The HMM with suffixes smoothed each word's counts toward those of its other cases and of rare "
        "training words with the same ending (Brants 2000); on other items it is the plain HMM."
    )

    alpha: float = _alpha_parameter(0.3, grid=(0.01, 0.03, 0.1, 0.3, 1.0, 3.0))
    unknown: str = _unknown_parameter("suffix")

"""A bidirectional LSTM over word and character embeddings, under a CRF or a softmax."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from seqexplore.core.disk.arrays import Array, State, nest, unnest
from seqexplore.core.disk.stored import plain, require
from seqexplore.core.errors import InputError
from seqexplore.core.interruption import aside
from seqexplore.core.jit.lanes import pad_labels, padded
from seqexplore.data.inputs import Inputs
from seqexplore.features.blocks.vectors import width_of, words_schema
from seqexplore.features.linear import CONSTANT
from seqexplore.features.pretrained.choices import require_extra
from seqexplore.learners.blocks import embeddings_parameter
from seqexplore.learners.looks import CRIMSON, SOLID, Look
from seqexplore.learners.neural.reading import SPELLING, Reader
from seqexplore.learners.neural.weights import DIRECTIONS, STORED, WINDOW, Shapes, first_weights, shapes_of
from seqexplore.learners.parameters import Note, columns_parameter, parameter, seed_parameter
from seqexplore.learners.scorer import Probabilistic, Terms
from seqexplore.learners.solvers.weights import batches

_DECAY = 0.05  # epoch e has the learning rate divided by 1 + _DECAY (e − 1)
_RECENCY = 4  # in the mean of the weights, epoch e counts about as e ** (_RECENCY − 1)
_USUAL_CHARACTERS = 200  # different ones in a text, for the estimate of memory
_PYTORCH_BYTES = 250 * 2**20  # the library itself, and what its allocator holds on to


class BiLSTM(Probabilistic):
    """A neural network that reads a sequence in both directions, and learns its own features.

    A word enters as a learnt embedding beside what filters find in its spelling, other strings and feature
    dicts as embeddings, and numbers as they are. It predicts with a mean of the weights after each epoch,
    in which the late epochs count most. It needs the `neural` extra.

    Attributes
    ----------
    classes_ : list
        The labels, in the order in which training first met them.
    history_ : list of dict
        For each epoch, the `objective`: an item's mean negative log likelihood, under dropout.

    Examples
    --------
    >>> X = [["the", "dog", "runs"], ["a", "cat", "sleeps"], ["dogs", "run"]]
    >>> y = [["DET", "NOUN", "VERB"], ["DET", "NOUN", "VERB"], ["NOUN", "VERB"]]
    >>> model = sx.BiLSTM(epochs=30).fit(X, y)
    >>> model.predict([["the", "cat", "runs"]])
    [['DET', 'NOUN', 'VERB']]
    """

    title = "BiLSTM"
    look = Look(CRIMSON, SOLID, "bow")
    note = Note(
        idea="Two recurrent networks read the sequence, one from each end, and what they hold at an item "
        "becomes its features. A CRF scores the labels, and features and weights are learnt together.",
        formula=r"h_t = [\overrightarrow{\mathrm{LSTM}}(x_{1:t});\ \overleftarrow{\mathrm{LSTM}}(x_{t:T})],"
        r"\quad P(y \mid x) \propto \exp \sum_t \left( w_{y_t} \cdot h_t + A_{y_{t-1} y_t} \right)",
        knob="epochs: the passes over the data. Too few underfit, and dropout slows the overfitting of many.",
        wins="With much data, or with raw inputs such as pixels, for which nobody has written good features.",
    )
    methods = (
        "The BiLSTM had one layer in each direction, and was trained by Adam with dropout. It read numbers "
        "directly, and strings through learnt embeddings, with filters over the characters of words."
    )
    capabilities = frozenset({"neural"})
    revision = 1
    staged = "epochs"

    epochs: int = parameter(
        20,
        "epochs",
        "Passes over the training data. One run gives every smaller number too.",
        positional=True,
        low=1,
        high=1000,
        log=True,
        role="regulariser",
        grid=(5, 10, 20, 40),
        grid_for={"words": (2, 5, 10, 20)},
    )
    output: str = parameter(
        "crf",
        "output layer",
        "crf also scores each label with the one before it. softmax labels each item on its own.",
        choices=("crf", "softmax"),
    )
    hidden_size: int = parameter(
        96, "hidden size", "How many numbers each direction's LSTM remembers.", low=1, high=1024, log=True
    )
    embedding_size: int = parameter(
        64,
        "embedding size",
        "How many numbers are learnt for each word or symbol.",
        low=1,
        high=1024,
        log=True,
    )
    dropout: float = parameter(
        0.3,
        "dropout",
        "The share of the LSTMs' inputs and outputs that each step of training hides, against overfitting.",
        low=0,
        high=0.9,
    )
    learning_rate: float = parameter(
        0.02,
        "learning rate",
        "The size of Adam's first steps. Later ones shrink.",
        low=1e-6,
        high=1,
        log=True,
    )
    batch_size: int = parameter(
        256, "batch size", "About how many items each step learns from.", low=1, high=4096, log=True
    )
    embeddings: Any = embeddings_parameter()
    columns: str = columns_parameter()
    random_state: int | None = seed_parameter()

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        require_extra("The BiLSTM")  # a plan asks this first, so nothing is started in vain
        n_entries = sum(min(len(column.values), inputs.n_items) for column in inputs.columns)
        stored = inputs.n_items * len(inputs.columns)
        if inputs.sparse is not None:
            n_entries, stored = min(inputs.sparse.shape[1], inputs.sparse.nnz), inputs.sparse.nnz
        n_numbers = 0 if inputs.numbers is None else inputs.numbers.shape[1]
        n_vectors = width_of(self.embeddings) if self.embeddings else 0
        n_characters = 0 if inputs.text is None else _USUAL_CHARACTERS
        shapes = self._shapes(n_entries, n_characters, n_numbers + n_vectors, n_labels)
        # The weights, Adam's two averages, their mean, the copy that predicts, and passing ones.
        weights = 32 * sum(map(math.prod, shapes.values()))
        reading = (
            inputs.n_items * (40 + 24 * n_numbers + 12 * n_vectors) + 32 * stored + 8 * SPELLING * n_entries
        )
        per_item = 8 * shapes["forward input"][1] + 64 * self.hidden_size + 6 * padded(n_labels)
        batch = 8 * (self.batch_size + WINDOW) * per_item + 16 * int(inputs.lengths.max()) * padded(n_labels)
        return _PYTORCH_BYTES + weights + reading + batch

    def item_terms(self, inputs: Inputs, item: int) -> Terms:
        sequence = int(np.searchsorted(inputs.offsets, item, "right")) - 1
        own = inputs.take([sequence])
        states = _with_pytorch("network").predicted(self.weights_, self.reader_.read(own), own.offsets, False)
        parts = states[item - inputs.offsets[sequence], :, None] * self.weights_["output"].T
        scores = np.vstack([parts.reshape(2, self.hidden_size, -1).sum(axis=1), self.weights_["output bias"]])
        names = ["the item and all before it", "the item and all after it", CONSTANT]
        return Terms(names, np.array([np.nan, np.nan, 1]), scores)

    def feature_weights(self) -> tuple[list[str], Array]:
        names = [f"{direction} state {unit}" for direction in DIRECTIONS for unit in range(self.hidden_size)]
        return [*names, CONSTANT], np.vstack([self.weights_["output"].T, self.weights_["output bias"]])

    def _fit_stages(self, inputs: Inputs, labels: Array, values: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
        training = _with_pytorch("training")
        self.reader_ = Reader.fit(inputs, self.columns, self.embeddings)
        shapes = self._fitted_shapes()
        if not shapes["forward input"][1]:
            raise InputError("X has no features: every item is empty. Give each item at least one.")
        seed: Any = np.random.SeedSequence(self.random_state).entropy
        mean = first_weights(shapes, np.random.default_rng([seed, 0]))
        trainer = training.Trainer(mean, self.reader_.read(inputs), labels, self.dropout, self.batch_size)

        def publish() -> None:
            self.weights_ = {name: each.astype(STORED).astype(np.float32) for name, each in mean.items()}

        for epoch in range(1, max(values) + 1):
            rate = self.learning_rate / (1 + _DECAY * (epoch - 1))
            self.objective_ = trainer.epoch(rate, np.random.default_rng([seed, epoch]))
            for name, current in trainer.weights().items():
                mean[name] += (current - mean[name]) * (_RECENCY / (epoch + _RECENCY - 1))
            self._end_pass(publish, objective=self.objective_)
            if epoch in values:
                publish()
                self.epochs = epoch
                yield epoch, self

    def _inputs_read(self, inputs: Inputs) -> Inputs:
        """The embeddings read the words even where `columns` leaves them out."""
        chosen = super()._inputs_read(inputs)
        words = words_schema(inputs, "embeddings").columns if self.embeddings else []
        names = {*words, *(column.name for column in chosen.columns)}
        return replace(chosen, columns=tuple(column for column in inputs.columns if column.name in names))

    def _shapes(self, n_entries: int, n_characters: int, n_numbers: int, n_labels: int) -> Shapes:
        sizes = (self.embedding_size, self.hidden_size)
        return shapes_of(n_entries, n_characters, n_numbers, n_labels, *sizes, self.output == "crf")

    def _fitted_shapes(self) -> Shapes:
        reader = self.reader_
        return self._shapes(reader.n_entries, reader.n_characters, reader.n_numbers, len(self.classes_))

    @property
    def _links(self) -> Array | None:
        return pad_labels(self.weights_["links"]) if "links" in self.weights_ else None

    def _scored(self, inputs: Inputs) -> Iterator[tuple[Array, Array]]:
        network, reading = _with_pytorch("network"), self.reader_.read(inputs)
        for first, last in batches(inputs.lengths, len(self.classes_)):
            offsets = inputs.offsets[first : last + 1]
            yield pad_labels(network.predicted(self.weights_, reading, offsets)), offsets - offsets[0]

    def _state(self) -> State:
        weights = {name: each.astype(STORED) for name, each in self.weights_.items()}
        return nest("weights", weights) | nest("reader", self.reader_.state())

    def _restore(self, state: Mapping[str, Array]) -> None:
        self.reader_ = Reader.restore(unnest("reader", state), self.embeddings)
        stored = unnest("weights", state)
        shapes = {name: each.shape for name, each in stored.items() if each.dtype == STORED}
        require(shapes == self._fitted_shapes(), "the weights do not fit the network")
        self.weights_ = {name: plain(stored[name]).astype(np.float32) for name in shapes}


def _with_pytorch(module: str) -> Any:
    """A module beside this one. Importing PyTorch takes seconds, which are not the first fit's own."""
    name = f"{__package__}.{module}"
    if name in sys.modules:
        return import_module(name)  # which waits if another thread is still importing it
    require_extra("The BiLSTM")
    return aside(lambda: import_module(name))

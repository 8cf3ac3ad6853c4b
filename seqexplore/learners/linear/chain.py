"""What the linear learners share, so that comparing them shows the training rule alone."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import Array, State, nest, unnest
from seqexplore.core.jit.lanes import pad_labels, padded
from seqexplore.data.inputs import Inputs
from seqexplore.features.encoder import Encoder, MatrixSize, encode, estimate_size
from seqexplore.features.items import Items
from seqexplore.features.template import Template
from seqexplore.inference.triples import Triples
from seqexplore.learners.blocks import WithBlocks
from seqexplore.learners.parameters import (
    columns_parameter,
    input_context_parameter,
    order_parameter,
    parameter,
    seed_parameter,
)
from seqexplore.learners.scorer import Scorer, Terms, scores_at_once
from seqexplore.learners.solvers.weights import Switches, batches, score_items, zero_weights

ON_OFF = (True, False)


def tolerance_parameter(default: float, help: str) -> Any:
    return parameter(default, "tolerance", help, low=0, high=1, log=True)


def max_passes_parameter(remark: str = "") -> Any:
    help = f"Training stops here, converged or not. {remark}".strip()
    return parameter(1000, "most passes", help, low=1, high=100_000, log=True)


class FeatureLearner(Scorer, WithBlocks):
    """Scores each label of each item as features times weights.

    `_fit` calls `_encode` and sets `weights_`, whose first rows belong to the item features; any
    further rows are the subclass's own. `_decode` turns item scores into labels.
    """

    revision = 2
    methods = (
        "Unless a setting says otherwise, the features of an item for {learners} were {features}, "
        "and a constant."
    )
    # How many arrays the size of the weights a fit holds at once.
    weight_copies: ClassVar[int] = 3

    input_context: int | str = input_context_parameter(
        "auto",
        "How many items on each side lend their features to an item. auto is 2 for words, 3 for letters "
        "or residues, and 0 for anything else.",
        choices=("auto",),
    )
    features: str = parameter(
        "auto",
        "what strings become",
        "text: the word, its lower case, shape and affixes, and the words around it. symbols: a window of "
        "the strings as they are. auto takes symbols when every string is a single character.",
        choices=("auto", "text", "symbols"),
    )
    columns: str = columns_parameter()
    scale: bool | str = parameter(
        "auto",
        "standardise numbers",
        "Gives each numeric feature a mean of 0 and a standard deviation of 1 on the training data. auto "
        "does so for the columns of a table or a file, and leaves arrays as they are.",
        choices=("auto", True, False),
    )
    affixes: int = parameter(
        4, "longest affix", "Words get prefixes and suffixes up to this length.", low=0, high=10
    )
    word_shape: bool = parameter(
        True, "word shape", "Words get their pattern of capitals and digits, such as Xx-d.", choices=ON_OFF
    )
    ngrams: int = parameter(
        1,
        "longest run",
        "Runs of up to this many neighbouring symbols in the window become features of their own.",
        low=1,
        high=6,
    )
    bias: bool = parameter(True, "constant feature", "Gives each label a score of its own.", choices=ON_OFF)
    kernel: str = parameter(
        "linear",
        "kernel",
        "poly (cubic) and rbf compare each item with a sample of training items, so that boundaries "
        "between labels can curve.",
        choices=("linear", "poly", "rbf"),
    )
    kernel_width: float = parameter(
        0.5,
        "kernel width",
        "Relative to the spread of the data. A narrow kernel bends more; a wide one is nearly linear.",
        low=0.01,
        high=100,
        log=True,
    )
    kernel_rank: int = parameter(
        1000,
        "kernel rank",
        "How many training items the kernel compares with. More is closer to the exact kernel, and slower.",
        low=1,
        high=5000,
        log=True,
    )
    kernel_components: int | str = parameter(
        32,
        "kernel components",
        "On numeric data the kernel compares this many principal components, which leaves out noise.",
        low=1,
        high=1000,
        log=True,
        choices=("all",),
    )
    random_state: int | None = seed_parameter()

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        size = self._size(inputs)
        rows = self.weight_copies * (size.n_features + n_labels + 2)
        score_copies = 10 if self.has("probabilities") else 4
        return size.nbytes + 4 * (rows * padded(n_labels) + score_copies * scores_at_once(inputs, n_labels))

    def _template(self) -> Template:
        values = {each.name: getattr(self, each.name) for each in fields(Template)}
        return replace(Template(**values), blocks=self._choice.blocks)

    def _size(self, inputs: Inputs) -> MatrixSize:
        return estimate_size(inputs, self._template(), self._choice)

    def _encode(self, inputs: Inputs) -> Items:
        """Fit the features to the training inputs. `weights_` starts at zero."""
        self.encoder_, items = encode(inputs, self._template(), self._choice)
        self.n_features_ = items.n_features
        self.weights_ = zero_weights(items.n_features + self._extra_rows(), len(self.classes_))
        return items

    def _extra_rows(self) -> int:
        return 0

    def _scored(self, inputs: Inputs) -> Iterator[tuple[Array, Array]]:
        return self._scored_by(inputs, self.weights_)

    def _scored_by(self, inputs: Inputs, weights: Array) -> Iterator[tuple[Array, Array]]:
        """Item scores under other weights, such as those of several policies side by side."""
        items, kernel_map = self.encoder_.linear_items(inputs), self.encoder_.kernel_map
        if kernel_map is not None:
            # Multiply the kernel's projection by the weights once, not by every item in turn.
            folded = (kernel_map.projection @ weights[: kernel_map.rank]).astype(np.float32)
            constant = weights[kernel_map.rank : self.n_features_].sum(axis=0)
        for first, last in batches(inputs.lengths, weights.shape[1], items.row_size):
            start, end = int(items.offsets[first]), int(items.offsets[last])
            if kernel_map is None:
                scores = zero_weights(end - start, weights.shape[1])
                score_items(items, start, end, weights, scores)
            else:
                scores = kernel_map.project(items, start, end, folded) + constant
            yield scores, items.offsets[first : last + 1] - start

    def item_terms(self, inputs: Inputs, item: int) -> Terms:
        row = self.encoder_.row(inputs, item)
        names = self.encoder_.names()
        scores = row.data[:, None] * self.weights_[row.indices, : len(self.classes_)]
        return self._vectors_as_one(Terms([names[at] for at in row.indices], row.data, scores), row.indices)

    def _vectors_as_one(self, terms: Terms, features: Array) -> Terms:
        """No single dimension of a vector means anything, so they make one term together."""
        apart = features >= self.encoder_.n_vector_features
        if apart.all():
            return terms
        names = [name for name, kept in zip(terms.names, apart, strict=True) if kept]
        return Terms(
            [f"embeddings ({self.encoder_.n_vector_features:,} numbers)", *names],
            np.append(np.nan, terms.values[apart]),
            np.vstack([terms.scores[~apart].sum(axis=0), terms.scores[apart]]),
        )

    def feature_weights(self) -> tuple[list[str], Array]:
        return self.encoder_.names(), self.weights_[: self.n_features_, : len(self.classes_)]

    @property
    def state_features_(self) -> pd.DataFrame:
        """The features' weights that are not 0, largest first.

        Returns
        -------
        DataFrame
            The `feature`, the `label` that it speaks for or against, and the `weight`.

        Examples
        --------
        >>> model = sx.CRF().fit([[{"capital": 1}, {"small": 1}]], [["NAME", "OTHER"]])
        >>> model.state_features_.query("feature == 'capital'")["label"].tolist()
        ['NAME', 'OTHER']
        """
        self._require_fitted()
        names, weights = self.feature_weights()
        return _weight_table(weights, feature=names, label=self.classes_)

    def _state(self) -> State:
        weights = self.weights_[:, : len(self.classes_)].copy()
        return {"weights": weights, **nest("features", self.encoder_.state())}

    def _restore(self, state: Mapping[str, Array]) -> None:
        self.encoder_ = Encoder.restore(unnest("features", state), self._choice)
        self.n_features_ = len(self.encoder_.names())
        self.weights_ = pad_labels(state["weights"])


class ChainLearner(FeatureLearner):
    """Adds transition, start and end weights (laid out in solvers/weights.py), and decodes by Viterbi."""

    order: int = order_parameter()
    boundaries: bool = parameter(
        True, "start and end weights", "Learns which labels begin and end a sequence.", choices=ON_OFF
    )

    @property
    def transition_features_(self) -> pd.DataFrame:
        """The transitions' weights that are not 0, largest first. `link_scores` has the starts and ends too.

        Returns
        -------
        DataFrame
            The `previous` label, the `next` label and the `weight`.

        Examples
        --------
        >>> model = sx.CRF().fit([["dogs", "run"]], [["NOUN", "VERB"]])
        >>> model.transition_features_.loc[0, ["previous", "next"]].tolist()
        ['NOUN', 'VERB']
        """
        self._require_fitted()
        weights = self._links[:-2, : len(self.classes_)]
        return _weight_table(weights, previous=self.classes_, next=self.classes_)

    @property
    def _switches(self) -> Switches:
        return Switches(self.order > 0, self.boundaries)

    @property
    def _links(self) -> Array:
        return self.weights_[self.n_features_ :]

    def _extra_rows(self) -> int:
        return len(self.classes_) + 2

    def _start_triples(self, inputs: Inputs, labels: Array) -> Triples | None:
        """The triples to learn, all at 0. There are none below order 2."""
        return None


def _weight_table(weights: Array, **axes: list[Any]) -> pd.DataFrame:
    """A row for each weight that is not 0. `axes` name the rows and then the columns of `weights`."""
    places = np.nonzero(weights)
    table = {
        title: pd.Series(names).array.take(place)
        for (title, names), place in zip(axes.items(), places, strict=True)
    }
    frame = pd.DataFrame(table | {"weight": weights[places].astype(float)})
    return frame.sort_values("weight", ascending=False, kind="stable", ignore_index=True)

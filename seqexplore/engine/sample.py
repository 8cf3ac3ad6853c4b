"""One split of a corpus, with the right answers for each part."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from seqexplore.analysis.truth import Truth, own_names, with_foreign
from seqexplore.core import limits
from seqexplore.core.disk.arrays import Array, State, digest, item_indices, offsets_of, pack_json, unpack_json
from seqexplore.core.disk.stored import flags, places, require
from seqexplore.data.corpus import Corpus
from seqexplore.data.splits import PARTS, Split


@dataclass(frozen=True, eq=False)
class Sample:
    split: Split
    truth: Mapping[str, Truth]  # by part: "train", "validation", "test"

    @classmethod
    def of(cls, corpus: Corpus, split: Split) -> "Sample":
        located = {part: item_indices(corpus.X.offsets, getattr(split, part)) for part in PARTS}
        order = label_order(corpus, split)
        names, labels = tuple(map(str, order)), corpus.labels.codes_in(order)
        text = corpus.X.text
        unseen = None if text is None else ~np.isin(text.codes, text.codes[located["train"][0]])
        groups = corpus.X.groups
        return cls(
            split,
            {
                part: Truth(
                    labels[items],
                    offsets,
                    names,
                    None if unseen is None else unseen[items],
                    None if groups is None else groups.codes[getattr(split, part)],
                )
                for part, (items, offsets) in located.items()
            },
        )

    @property
    def size(self) -> int:
        return self.split.size

    @property
    def fold(self) -> int:
        return self.split.fold

    @property
    def names(self) -> tuple[str, ...]:
        """The labels that this sample's predictions are numbered by."""
        return self.truth["train"].names

    def sequences(self, part: str) -> Array:
        """The corpus's numbers for the sequences of a part."""
        return getattr(self.split, part)

    def knowing(self, labels: Iterable[str]) -> "Sample":
        """With numbers for these labels too, after the sample's own."""
        names = with_foreign(self.names, labels)
        if names == self.names:
            return self
        return replace(self, truth={part: replace(each, names=names) for part, each in self.truth.items()})

    def to_state(self) -> State:
        state = {"about": pack_json({"size": self.size, "fold": self.fold, "names": own_names(self.names)})}
        for part, truth in self.truth.items():
            state |= {
                f"{part}/sequences": self.sequences(part).astype(np.int32),
                f"{part}/labels": compact_codes(truth.labels, len(self.names)),
                f"{part}/lengths": truth.lengths.astype(np.int32),
            }
            if truth.unseen is not None:
                state[f"{part}/unseen"] = truth.unseen
            if truth.groups is not None:
                state[f"{part}/groups"] = truth.groups
        return state

    @classmethod
    def from_state(cls, state: Mapping[str, Array]) -> "Sample":
        about = unpack_json(state["about"])
        sequences = (places(state[f"{part}/sequences"], None).astype(np.int64) for part in PARTS)
        truth = {
            part: Truth(
                places(state[f"{part}/labels"], None, below=len(about["names"])).astype(np.int32),
                offsets_of(places(state[f"{part}/lengths"], None)),
                tuple(about["names"]),
                state.get(f"{part}/unseen"),
                state.get(f"{part}/groups"),
            )
            for part in PARTS
        }
        return cls(Split(about["size"], about["fold"], *sequences), truth)

    def check_stored(self) -> None:
        require(len(set(self.names)) == len(self.names) and self.size > 0 and self.fold >= 0)
        for part, truth in self.truth.items():
            require(len(self.sequences(part)) == len(truth) > 0 and truth.lengths.min() > 0)
            require(truth.offsets[-1] == len(truth.labels))
            if truth.unseen is not None:
                flags(truth.unseen, len(truth.labels))
            if truth.groups is not None:
                places(truth.groups, len(truth), below=limits.MAX_ITEMS)
        require(len({(each.unseen is None, each.groups is None) for each in self.truth.values()}) == 1)


def content_key(corpus: Corpus) -> str:
    """The fingerprint and the groups, which change what a bootstrap draws even from the same split."""
    groups = corpus.X.groups
    return corpus.fingerprint if groups is None else digest(corpus.fingerprint, groups.codes)


def label_order(corpus: Corpus, split: Split) -> tuple[object, ...]:
    """The split's labels as first seen in training, then in validation, then in test."""
    items, _ = item_indices(corpus.X.offsets, np.concatenate([split.train, split.validation, split.test]))
    return corpus.labels.take(items).compact().values


def compact_codes(codes: Array, n_labels: int) -> Array:
    return codes.astype(np.uint8 if n_labels <= 256 else np.int16)

"""What a corpus holds: counts, labels, lengths and transitions."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import Array
from seqexplore.data.corpus import Corpus

_MOST_BINS = 40


class Guesses(NamedTuple):
    """The shares of items that two labellers get right without looking at any input."""

    blind: float  # always the most frequent label
    given_previous: float  # the label that most often follows the true previous one


def part_counts(corpus: Corpus, parts: Mapping[str, Array]) -> pd.DataFrame:
    """A row for each named set of sequences, with the share of its tokens that the first set lacks."""
    rows, text, known = [], corpus.X.text, None
    for name, sequences in parts.items():
        items = np.repeat(np.isin(np.arange(len(corpus)), sequences), corpus.X.lengths)
        row = {
            "part": name,
            "sequences": len(sequences),
            "items": int(items.sum()),
            "labels": len(np.unique(corpus.labels.codes[items])),
            "mean_length": items.sum() / len(sequences),
        }
        if corpus.X.groups is not None:
            row["groups"] = len(np.unique(corpus.X.groups.codes[sequences]))
        if text is not None:
            tokens = text.codes[items]
            known = np.unique(tokens) if known is None else known
            row |= {"distinct_tokens": len(np.unique(tokens)), "unseen": np.mean(~np.isin(tokens, known))}
        rows.append(row)
    return pd.DataFrame(rows)


def label_frequencies(corpus: Corpus) -> pd.DataFrame:
    """A row per label that occurs, the most frequent first, indexed by its code: label, items, share."""
    counts = np.bincount(corpus.labels.codes, minlength=len(corpus.labels.values))
    frame = pd.DataFrame(
        {"label": list(map(str, corpus.labels.values)), "items": counts, "share": counts / counts.sum()}
    )
    return frame[counts > 0].sort_values("items", ascending=False, kind="stable")


def length_histogram(corpus: Corpus) -> pd.DataFrame:
    """The sequences whose length is from `shortest` to `longest`, in bins of equal width."""
    lengths = corpus.X.lengths
    width = int(np.ptp(lengths)) // _MOST_BINS + 1
    counts = np.bincount((lengths - lengths.min()) // width)
    starts = lengths.min() + width * np.arange(len(counts))
    return pd.DataFrame({"shortest": starts, "longest": starts + width - 1, "sequences": counts})


def transitions(corpus: Corpus, most: int | None = None) -> pd.DataFrame:
    """A row per pair of labels that occurs: previous, next, count, and its share of what follows `previous`.

    `most` keeps the rows among that many frequent labels; the shares are still of all labels.
    """
    counts = _transition_counts(corpus)
    kept = label_frequencies(corpus)[:most]
    codes, names = kept.index.to_numpy(), kept["label"].to_numpy()
    rows, columns = np.nonzero(counts[np.ix_(codes, codes)])
    found = counts[codes[rows], codes[columns]]
    share = found / counts.sum(axis=1)[codes[rows]]
    return pd.DataFrame({"previous": names[rows], "next": names[columns], "count": found, "share": share})


def guesses(corpus: Corpus) -> Guesses | None:
    """Over the items that have a previous one; None where there are none."""
    counts = _transition_counts(corpus)
    if not counts.any():
        return None
    return Guesses(counts.sum(axis=0).max() / counts.sum(), counts.max(axis=1).sum() / counts.sum())


def sequences_holding(corpus: Corpus, label: str) -> Array:
    """The numbers of the sequences in which a label occurs."""
    held = np.array([str(value) == label for value in corpus.labels.values])[corpus.labels.codes]
    return np.unique(np.repeat(np.arange(len(corpus)), corpus.X.lengths)[held])


def _transition_counts(corpus: Corpus) -> Array:
    codes, n_labels = corpus.labels.codes.astype(np.int64), len(corpus.labels.values)
    sequence = np.repeat(np.arange(len(corpus)), corpus.X.lengths)
    pairs = (codes[:-1] * n_labels + codes[1:])[sequence[:-1] == sequence[1:]]
    return np.bincount(pairs, minlength=n_labels**2).reshape(n_labels, n_labels)

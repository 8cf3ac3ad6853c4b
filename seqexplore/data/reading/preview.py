"""A corpus as it was read, in a form that can be checked against the file."""

from typing import Any

import numpy as np
import pandas as pd

from seqexplore.core.wording import counted
from seqexplore.data.corpus import Corpus
from seqexplore.data.groups import described
from seqexplore.data.reading.raw_table import distinct_names

_MOST_ITEMS = 25  # of a sequence
_MOST_FEATURES = 12  # of an item


def counts_of(corpus: Corpus) -> str:
    """Such as '300 sequences (200 train, 100 test), 2,514 items, 12 labels'."""
    parts = ", ".join(f"{len(sequences):,} {part}" for part, sequences in corpus.parts.items())
    sequences = counted(len(corpus), "sequence") + (f" ({parts})" if parts else "")
    if corpus.X.groups is not None:
        sequences += f" in {described(corpus.X.groups)}"
    return f"{sequences}, {counted(corpus.X.n_items, 'item')}, {counted(len(corpus.labels.values), 'label')}"


def first_items(corpus: Corpus, n_sequences: int = 3) -> pd.DataFrame:
    """A row for each of the first items of the first sequences: its label and what learners are given."""
    inputs = corpus.X
    lengths = np.minimum(inputs.lengths[:n_sequences], _MOST_ITEMS)
    items = np.concatenate([start + np.arange(n) for start, n in zip(inputs.offsets, lengths, strict=False)])
    columns: list[tuple[str, Any]] = [(column.name, column.take(items).tolist()) for column in inputs.columns]
    columns.insert(inputs.text is not None, ("label", corpus.labels.take(items).tolist()))
    columns.insert(0, ("sequence", np.repeat(np.arange(len(lengths)) + 1, lengths)))
    if inputs.groups is not None:
        owners = inputs.groups.take(np.repeat(np.arange(len(lengths)), lengths))
        columns.insert(0, ("group", owners.tolist()))
    if inputs.numbers is not None and inputs.number_names is not None:
        columns += zip(inputs.number_names, inputs.numbers[items].T, strict=True)
    if inputs.sparse is not None:
        columns.append(("features", [_features_of(corpus, item) for item in items.tolist()]))
    names, values = zip(*columns, strict=True)
    return pd.DataFrame(dict(zip(distinct_names(names), values, strict=True)))


def _features_of(corpus: Corpus, item: int) -> str:
    assert corpus.X.sparse is not None
    row = corpus.X.sparse[[item]]
    pairs = zip(row.indices[:_MOST_FEATURES].tolist(), row.data.tolist(), strict=False)
    shown = [corpus.X.sparse_names[at] + ("" if weight == 1 else f" ({weight:g})") for at, weight in pairs]
    return "  ".join(shown) + "  …" * (row.nnz > _MOST_FEATURES)

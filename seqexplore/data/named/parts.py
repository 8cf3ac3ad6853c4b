"""One corpus from a source's own training, validation and test files."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from seqexplore.data.corpus import About, Corpus

Labelled = tuple[list[list[str]], list[list[str]]]  # token lists and their label lists


def join_parts(parts: Mapping[str, Labelled], about: About) -> Corpus:
    tokens: list[list[str]] = []
    labels: list[list[str]] = []
    numbers = {}
    for name, (part_tokens, part_labels) in parts.items():
        numbers[name] = len(tokens) + np.arange(len(part_tokens))
        tokens += part_tokens
        labels += part_labels
    return replace(Corpus.from_lists(tokens, labels), about=about, parts=numbers)

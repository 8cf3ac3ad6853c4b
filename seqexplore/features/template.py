"""The feature template: the nominal attributes that a column of strings gives each item."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.features.blocks.names import AUTO, named_in

OUTSIDE = "∅ (outside)"  # the value of a neighbour beyond either end of the sequence
WORD_CONTEXT = 2
SYMBOL_CONTEXT = 3


@dataclass(frozen=True, kw_only=True)
class Template:
    """The choices that turn inputs into features; `FeatureLearner` documents each."""

    blocks: str = AUTO
    features: str = "auto"
    columns: str = ""
    scale: bool | str = "auto"
    input_context: int | str = "auto"
    affixes: int = 4
    word_shape: bool = True
    ngrams: int = 1
    bias: bool = True
    kernel: str = "linear"
    kernel_width: float = 0.5
    kernel_rank: int = 1000
    kernel_components: int | str = 32
    random_state: int | None = 0

    def has(self, block: str) -> bool:
        return block in named_in(self.blocks)

    def linear(self) -> "Template":
        return replace(
            self, kernel="linear", kernel_width=1.0, kernel_rank=0, kernel_components=0, random_state=0
        )


def neighbours(offsets: Array, distance: int) -> Array:
    """For each item, the item `distance` places later in its sequence, or -1."""
    lengths = np.diff(offsets)
    places = np.arange(offsets[-1]) + distance
    inside = (places >= np.repeat(offsets[:-1], lengths)) & (places < np.repeat(offsets[1:], lengths))
    return np.where(inside, places, -1)


def at_distance(name: str, distance: int) -> str:
    return f"{name}[{distance:+d}]" if distance else name


def shape_of(word: str) -> str:
    """Capitals become X, small letters x and digits d, and runs shrink: "McCoy-22" is "XxXx-d"."""
    classes = ("X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word)
    return "".join(each for each, _ in groupby(classes))


def word_attributes(words: Column, offsets: Array, template: Template, context: int) -> Iterator[Column]:
    """The word, its shape, and in lower case itself, its affixes and the words around it."""
    lower = _derived(words, f"{words.name}.lower", str.lower)
    if template.has("word"):
        yield words
    yield from spelling_attributes(words, template)
    yield from symbol_attributes(lower, offsets, template, context)


def spelling_attributes(words: Column, template: Template) -> Iterator[Column]:
    """The blocks shape and affixes, where they are chosen."""
    if template.word_shape and template.has("shape"):
        yield _derived(words, f"{words.name}.shape", shape_of)
    for size in range(1, template.affixes * template.has("affixes") + 1):
        yield _affix(words, f"{words.name}.prefix{size}", slice(size))
        yield _affix(words, f"{words.name}.suffix{size}", slice(-size, None))


def seen_at(column: Column, template: Template, distance: int) -> bool:
    """Text is the block word at the item itself, and neighbours elsewhere. Other columns always count."""
    return column.kind != "text" or template.has("neighbours" if distance else "word")


def require_words(template: Template, word_columns: list[str]) -> None:
    """A block that was asked for by name must not come to nothing."""
    for block, is_on in (("shape", template.word_shape), ("affixes", template.affixes)):
        if block in template.blocks.split("+") and not (word_columns and is_on):
            reason = "is switched off by another parameter" if word_columns else "needs words, not symbols"
            raise InputError(f"The block {block} {reason}. Leave it out.")


def symbol_attributes(symbols: Column, offsets: Array, template: Template, context: int) -> Iterator[Column]:
    """Each symbol of the window, and each run of up to `ngrams` of them."""
    window = [_shifted(symbols, offsets, distance) for distance in range(-context, context + 1)]
    for first, run in enumerate(window):
        if not seen_at(symbols, template, first - context):
            continue
        yield run
        for last in range(first + 1, min(first + template.ngrams, len(window))):
            if not seen_at(symbols, template, last - context):
                break
            name = f"{symbols.name}[{first - context:+d}..{last - context:+d}]"
            run = _joined(name, run, window[last])
            yield run


def _derived(words: Column, name: str, function: Callable[[str], str]) -> Column:
    """The function is called once for each distinct word."""
    return Column.of(name, map(function, words.values), words.kind).take(words.codes)


def _affix(words: Column, name: str, letters: slice) -> Column:
    return _derived(words, name, lambda word: word.lower()[letters])


def _shifted(column: Column, offsets: Array, distance: int) -> Column:
    if not distance:
        return column
    codes = np.append(column.codes, np.int32(len(column.values)))[neighbours(offsets, distance)]
    return Column(at_distance(column.name, distance), codes, (*column.values, OUTSIDE))


def _joined(name: str, left: Column, right: Column) -> Column:
    codes, pairs = pd.factorize(left.codes.astype(np.int64) * len(right.values) + right.codes)
    halves = (divmod(pair, len(right.values)) for pair in pairs.tolist())
    return Column.of(name, (f"{left.values[a]} {right.values[b]}" for a, b in halves)).take(codes)

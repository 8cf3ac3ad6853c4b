"""Synthetic sequences with or without each of the two kinds of context (Joshi and Dietterich, Table 3).

An item's label is chosen first. After a digit, it is the label that the digit names (1 is A).
Otherwise it repeats the previous label with probability `label_dependence`, or is drawn uniformly.
Then the item gets its symbol:

    a digit, with probability `input_dependence`: its own label's, or with probability `noise` a random one;
    else "?", with probability `noise`;
    else its label's letter, in lower case.
"""

from string import ascii_lowercase, ascii_uppercase
from typing import Any

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.parameters import Parameter
from seqexplore.data.column import Column
from seqexplore.data.corpus import About, Corpus
from seqexplore.data.inputs import Inputs
from seqexplore.data.named.dataset import Dataset, seed_option, sequences_option

_ABOUT = About(
    "The four cases (synthetic)",
    "A letter gives its own label away (a is A), and ? gives nothing. A digit dictates the next item's label "
    "(1 is A), and often matches its own. Other labels may repeat the label before them.",
    credit="Generated here, after the four cases of Joshi and Dietterich (2003).",
    item_noun="symbol",
)

_OPTIONS = {
    "label_dependence": Parameter(
        0.9, "Label-to-label dependence", "The chance that a label just repeats the one before it.", 0.0, 1.0
    ),
    "input_dependence": Parameter(
        0.4,
        "Dependence on neighbouring inputs",
        "The chance that a symbol is a digit, which dictates the next item's label.",
        0.0,
        1.0,
    ),
    "noise": Parameter(0.6, "Noise", "The chance that a symbol says nothing about its own label.", 0.0, 1.0),
    "labels": Parameter(4, "Labels", "How many different labels there are.", 2, 9, integer=True),
    "length": Parameter(12, "Length", "The items in each sequence.", 1, 100, integer=True),
    "sequences": sequences_option(2_000),
    "seed": seed_option(),
}

# The first digit is the paper's relationship (b), between labels; the second is (d), on neighbouring inputs.
_PRESETS = {
    f"{b}{d}": {
        "label_dependence": b * _OPTIONS["label_dependence"].default,
        "input_dependence": d * _OPTIONS["input_dependence"].default,
    }
    for b in (0, 1)
    for d in (0, 1)
}


def generate(
    label_dependence: float, input_dependence: float, noise: float, labels: int, **size: int
) -> Corpus:
    """`size` holds `sequences`, `length` and `seed`."""
    random = np.random.RandomState(size["seed"])  # its stream is frozen across numpy's versions
    shape = (size["sequences"], size["length"])
    repeats, is_digit, is_noisy = random.rand(3, *shape) < np.reshape(
        [label_dependence, input_dependence, noise], (3, 1, 1)
    )
    y, shown = random.randint(labels, size=(2, *shape), dtype=np.int32)
    for t in range(size["length"]):
        if t:
            free = np.where(repeats[:, t], y[:, t - 1], y[:, t])
            y[:, t] = np.where(is_digit[:, t - 1], shown[:, t - 1], free)
        shown[:, t] = np.where(is_noisy[:, t], shown[:, t], y[:, t])
    alphabet = (*ascii_lowercase[:labels], *"123456789"[:labels], "?")
    symbols = np.where(is_digit, labels + shown, np.where(is_noisy, 2 * labels, shown)).astype(np.int32)
    offsets = np.arange(0, y.size + 1, size["length"], dtype=np.int64)
    inputs = Inputs(offsets, (Column("token", symbols.ravel(), alphabet, "text"),))
    return Corpus(inputs, Column("label", y.ravel(), tuple(ascii_uppercase[:labels])).compact(), _ABOUT)


def best_error(
    label_dependence: float, input_dependence: float, noise: float, labels: int, length: int, **_: Any
) -> float:
    """The least expected item error of any labeller: that of one who knows these rules.

    Only two symbols bear on a label: the nearest before it that is not "?", and the nearest at or
    after it. Each is a witness of some strength s, which repeats the label with probability s and
    else guesses. The best answer follows the stronger, and errs with probability (1 - s)(1 - 1/K).
    """
    blanks = np.arange(length + 1)
    blank_run = ((1 - input_dependence) * noise) ** blanks
    fading = label_dependence**blanks

    def witnesses(room: int, letter: float, digit: float) -> tuple[Array, Array]:
        """Chances and strengths on one side, given a letter's and a digit's strength with no "?" between."""
        chances = np.outer([(1 - input_dependence) * (1 - noise), input_dependence], blank_run[:room])
        strengths = np.outer([letter, digit], fading[:room])
        return np.append(chances, blank_run[room]), np.append(strengths, 0.0)

    doubt = 0.0
    for position in range(length):
        left_chances, left = witnesses(position, letter=label_dependence, digit=1.0)
        right_chances, right = witnesses(length - position, letter=1.0, digit=1 - noise)
        doubt += left_chances @ (1 - np.maximum.outer(left, right)) @ right_chances
    return float(doubt / length * (1 - 1 / labels))


DATASET: Dataset = Dataset(
    _ABOUT,
    generate,
    options=_OPTIONS,
    presets=_PRESETS,
    best_error=best_error,
    train_size=500,
    train_sizes=(20, 50, 100, 200, 500),
    validation_size=0.4,
    test_size=400,
)

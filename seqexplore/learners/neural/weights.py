"""The BiLSTM's weights as named NumPy arrays: their shapes, and where training starts."""

import math

import numpy as np

from seqexplore.core.disk.arrays import Array, State

DIRECTIONS = ("forward", "backward")
CHARACTER_SIZE = 24
FILTERS, FILTER_WIDTH = 96, 4  # each filter looks for a run of this many characters
WINDOW = 256  # a longer sequence is read in overlapping windows of this many items
# Rounding to this halves what the store keeps. A model predicts with the rounded weights, saved or not.
STORED = np.float16

Shapes = dict[str, tuple[int, ...]]


def shapes_of(
    n_entries: int, n_characters: int, n_numbers: int, n_labels: int, embedding: int, hidden: int, crf: bool
) -> Shapes:
    """A part that the data has no use for is left out."""
    shapes: Shapes = {"table": (n_entries, embedding)} if n_entries else {}
    if n_characters:
        shapes["characters"] = (n_characters, CHARACTER_SIZE)
        shapes["filters"] = (FILTERS, CHARACTER_SIZE * FILTER_WIDTH)
    width = embedding * bool(n_entries) + FILTERS * bool(n_characters) + n_numbers
    for direction in DIRECTIONS:  # the four gates are stacked as in PyTorch: input, forget, cell, output
        shapes[f"{direction} input"] = (4 * hidden, width)
        shapes[f"{direction} state"] = (4 * hidden, hidden)
        shapes[f"{direction} bias"] = (4 * hidden,)
    shapes |= {"output": (n_labels, 2 * hidden), "output bias": (n_labels,)}
    return shapes | ({"links": (n_labels + 2, n_labels)} if crf else {})


def first_weights(shapes: Shapes, random: np.random.Generator) -> State:
    def drawn(name: str, shape: tuple[int, ...]) -> Array:
        if len(shape) == 1 or name == "links":
            return np.zeros(shape, np.float32)
        # A matrix starts by passing on about the spread that it is given.
        spread = {"table": 0.1, "characters": 0.5}.get(name, 1 / math.sqrt(shape[1]))
        return spread * random.standard_normal(shape, np.float32)

    weights = {name: drawn(name, shape) for name, shape in shapes.items()}
    for direction in DIRECTIONS:
        weights[f"{direction} bias"].reshape(4, -1)[1] = 1  # the forget gate starts open
    return weights

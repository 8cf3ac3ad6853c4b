import numpy as np


def first_mistakes(truth, predicted, right_to_left=False):
    """How many items of each sequence are decoded before the first wrong one; its length if none is."""
    lengths = np.repeat(truth.lengths, truth.lengths)
    positions = np.arange(len(lengths)) - np.repeat(truth.offsets[:-1], truth.lengths)
    steps = lengths - 1 - positions if right_to_left else positions
    return np.minimum.reduceat(np.where(predicted != truth.labels, steps, lengths), truth.offsets[:-1])

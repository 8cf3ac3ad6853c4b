"""What a model has learnt, as tables: its transitions, its strongest features and its weights as images."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import Array
from seqexplore.data.inputs import Inputs
from seqexplore.learners.scorer import Scorer

START, END = "(start)", "(end)"
Shape = tuple[int, int]


def transitions(model: Scorer) -> pd.DataFrame | None:
    """A row per pair of labels, start and end included; None where items are labelled alone."""
    links, labels = model.link_scores(), list(map(str, model.classes_))
    if links is None:
        return None
    table = np.column_stack([links[:-1], np.append(links[-1], np.nan)]).astype(float)
    pairs = pd.MultiIndex.from_product([[*labels, START], [*labels, END]], names=["previous", "next"])
    return pd.DataFrame({"score": table.ravel()}, pairs).dropna().reset_index()


def n_vector_features(model: Scorer) -> int:
    """How many of the first features are the dimensions of word vectors, which mean nothing one by one."""
    return model.encoder_.n_vector_features if hasattr(model, "encoder_") else 0


def strongest_features(model: Scorer, most: int = 10) -> pd.DataFrame:
    """For each label, the named features with the largest positive weights."""
    (names, weights), first = model.feature_weights(), n_vector_features(model)
    names, weights = names[first:], weights[first:]
    rows = [
        (str(label), names[feature], float(weights[feature, code]))
        for code, label in enumerate(model.classes_)
        for feature in _largest(weights[:, code], most)
        if weights[feature, code] > 0
    ]
    return pd.DataFrame(rows, columns=["label", "feature", "weight"])


def weight_images(model: Scorer, inputs: Inputs, image_shape: Shape | None) -> pd.DataFrame | None:
    """A row per label and pixel; None unless the pixels of `inputs` have weights of their own."""
    names, weights = model.feature_weights()
    pixels = pixel_names(inputs, image_shape)
    if image_shape is None or not pixels or names[: len(pixels)] != pixels:
        return None
    return images(weights[: len(pixels)], list(map(str, model.classes_)), image_shape, "weight")


def _largest(values: Array, most: int) -> Array:
    chosen = np.argpartition(-values, most)[:most] if len(values) > most else np.arange(len(values))
    return chosen[np.argsort(-values[chosen], kind="stable")]


def pixel_names(inputs: Inputs, image_shape: Shape | None) -> list[str]:
    if image_shape is None or inputs.numbers is None:
        return []
    return list(inputs.number_names or (f"x{number}" for number in range(inputs.numbers.shape[1])))


def images(values: Array, labels: Sequence[str], shape: Shape, name: str) -> pd.DataFrame:
    cells = pd.MultiIndex.from_product([labels, *map(range, shape)], names=["label", "row", "column"])
    return pd.DataFrame({name: values.T.ravel().astype(float)}, cells).reset_index()

"""One labelling from many: by vote, or by weighted transition (Nguyen and Guo, eq. 17 and 20)."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from seqexplore.analysis.lattice import Votes, build_lattice
from seqexplore.analysis.legal import best_labels
from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, offsets_of, unflatten
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column

METHODS = {"transition": "weighted transition", "vote": "vote"}
_BATCH = 2_000_000  # predictions in one lattice


def combine(predictions: Any, method: str = "transition", weights: Any = None) -> list[list[Any]]:
    """Combine several models' labels into one labelling.

    Ties go to the label that appears first in `predictions`.

    Parameters
    ----------
    predictions : nested lists
        Labels, as `predictions[model][sequence][position]`.
    method : "transition" or "vote"
        "vote" takes the heaviest label at each position. "transition" takes the path with the greatest
        product of the weighted counts of its labels and of its pairs of neighbouring labels (Nguyen and
        Guo 2007).
    weights : list of float, optional
        One for each model. By default they count alike.

    Returns
    -------
    list of lists
        The labels of each sequence.

    Examples
    --------
    >>> sx.combine([[["D", "N"]], [["D", "V"]], [["N", "V"]]], method="vote")
    [['D', 'V']]
    """
    models = [
        [_as_list(labels, f"predictions[{m}][{s}]") for s, labels in enumerate(sequences)]
        for m, model in enumerate(_as_list(predictions, "predictions"))
        for sequences in [_as_list(model, f"predictions[{m}]")]
    ]
    offsets = _shared_offsets(models)
    try:
        column = Column.of("label", (label for model in models for labels in model for label in labels))
    except TypeError as error:
        raise InputError(f"predictions holds a label that is not a string or a number ({error}).") from error
    codes = combine_codes(column.codes.reshape(len(models), offsets[-1]), offsets, method, weights)
    return unflatten([column.values[code] for code in codes.tolist()], offsets)


def combine_codes(
    predictions: Array | Sequence[Array],
    offsets: Array,
    method: str = "transition",
    weights: Any = None,
    legal: Array | None = None,
) -> Array:
    """The same for flat label numbers, (models, items). Ties go to the lowest number.

    With `legal`, from `spans.legal_transitions`, the answer is the best path that it allows.
    """
    check_method(method)
    shares = _checked_weights(weights, len(predictions))
    voting = np.flatnonzero(shares).tolist()
    combined = np.empty(offsets[-1], np.int32)
    for items, bounds in batches(offsets, len(voting)):
        lattice, paths = build_lattice(
            np.stack([predictions[model][items] for model in voting]), runs_for(method, bounds)
        )
        votes = Votes(lattice)
        for path, weight in zip(paths, shares[voting], strict=True):
            votes.add(path, weight)
        combined[items] = best_labels(votes, bounds, method, legal)
    return combined


def check_method(method: str) -> None:
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"method is {method!r}. It must be 'transition' or 'vote'.")


def runs_for(method: str, offsets: Array) -> Array:
    """The runs of items that are decoded together: a vote takes each item alone."""
    return offsets if method == "transition" else np.arange(offsets[-1] + 1)


def batches(offsets: Array, n_models: int) -> Iterator[tuple[slice, Array]]:
    """Whole sequences, few enough for one lattice: their items and offsets, empty ones left out."""
    bounds = np.unique(offsets)
    starts = np.searchsorted(bounds, np.arange(0, bounds[-1], max(1, _BATCH // n_models)))
    for first, last in pairwise(np.unique([*starts, len(bounds) - 1])):
        checkpoint()
        yield slice(bounds[first], bounds[last]), bounds[first : last + 1] - bounds[first]


def _as_list(values: Any, place: str) -> list[Any]:
    if isinstance(values, str | dict) or not hasattr(values, "__iter__"):
        raise InputError(
            f"{place} is a {type(values).__name__}, but must be a list: give predictions[model][sequence]"
            "[position]. For the letters of a word, use list(word)."
        )
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _shared_offsets(models: list[list[list[Any]]]) -> Array:
    if not models:
        raise InputError("predictions is empty. Give the predictions of at least one model.")
    for number, model in enumerate(models):
        if len(model) != len(models[0]):
            raise InputError(
                f"predictions[{number}] has {len(model)} sequences and predictions[0] has {len(models[0])}. "
                "Every model must label the same sequences."
            )
        for place, (ours, first) in enumerate(zip(model, models[0], strict=True)):
            if len(ours) != len(first):
                raise InputError(
                    f"predictions[{number}][{place}] has {len(ours)} labels and predictions[0][{place}] has "
                    f"{len(first)}. Every model must label the same sequences."
                )
    return offsets_of(map(len, models[0]))


def _checked_weights(weights: Any, n_models: int) -> Array:
    try:
        given = np.ones(n_models) if weights is None else np.asarray(weights, np.float64)
    except (TypeError, ValueError):
        given = np.empty(0)
    if given.shape != (n_models,) or not np.isfinite(given).all() or (given < 0).any() or not given.any():
        raise InputError(
            f"weights is {weights!r}. Give a number for each of the {n_models} models: "
            "none negative, and not all zero."
        )
    return given / given.max()

"""What each piece of homework is given, what it should answer, and how an answer is judged."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.inference.plain import forward_backward, viterbi

Arguments = dict[str, Any]
_CLOSE = 1e-4  # loose enough for single precision


class Size(NamedTuple):
    items: int
    labels: int


class Task(NamedTuple):
    returns: str
    example: Callable[[np.random.Generator, Size], Arguments]
    ours: Callable[..., Any]  # None for an input that has more than one right answer
    # What is wrong with an answer, or "". It may raise ValueError or TypeError at one of the wrong form.
    fault: Callable[[Arguments, Any, Any], str]
    longest: int


def _scores(random: np.random.Generator, *shape: int) -> Array:
    """Small whole numbers, so that a student can follow the example by hand."""
    return random.integers(-4, 5, shape).astype(float)


def _chain(random: np.random.Generator, size: Size) -> Arguments:
    return {"item_scores": _scores(random, *size), "transitions": _scores(random, size.labels, size.labels)}


def _path_score(item_scores: Array, transitions: Array, path: Array) -> float:
    return float(item_scores[np.arange(len(path)), path].sum() + transitions[path[:-1], path[1:]].sum())


def _first(answer: Any) -> Any:
    """The main part of an answer such as (path, score)."""
    return answer[0] if isinstance(answer, tuple) and np.ndim(answer[0]) else answer


def _path_fault(arguments: Arguments, theirs: Any, ours: Array) -> str:
    path, (n_items, n_labels) = np.array(_first(theirs), float), arguments["item_scores"].shape
    if path.shape != ours.shape:
        return f"Your path has the shape {path.shape}. It needs one label for each item, so ({n_items},)."
    if not np.isin(path, range(n_labels)).all():
        return f"Your path holds a label that is not a whole number from 0 to {n_labels - 1}."
    found, best = (_path_score(**arguments, path=each) for each in (path.astype(int), ours))
    return f"Your path scores {found:g}, but the best scores {best:g}." if found < best else ""


def _difference(name: str, theirs: Any, ours: Array) -> str:
    theirs = np.array(theirs, float)
    if theirs.shape != ours.shape:
        return f"Your {name} have the shape {theirs.shape}, and ours {ours.shape}."
    if not len(wrong := np.argwhere(~(np.abs(theirs - ours) <= _CLOSE))):
        return ""
    place = tuple(wrong[0])
    return f"Your {name}{wrong[0].tolist()} is {theirs[place]:.5g}, and ours is {ours[place]:.5g}."


def _marginals_fault(arguments: Arguments, theirs: Any, ours: Array) -> str:
    fault = _difference("marginals", _first(theirs), ours)
    if fault and not np.isfinite(np.array(_first(theirs), float)).all():
        fault += " A long product leaves the range of a float: use logarithms, or rescale at each item."
    return fault


def _training_data(random: np.random.Generator, size: Size) -> Arguments:
    n_features = int(random.integers(1, 3))
    lengths = [size.items, *random.integers(1, size.items + 1, random.integers(3))]
    return {
        "X": [random.integers(0, 3, (length, n_features)).astype(float) for length in lengths],
        "y": [random.integers(0, size.labels, length) for length in lengths],
        "weights": _scores(random, n_features, size.labels),
        "transitions": _scores(random, size.labels, size.labels),
    }


def perceptron_steps(X: list[Array], y: list[Array], weights: Array, transitions: Array) -> list[Any]:
    """After each sequence: the weights, the transitions, and whether another path was just as good."""
    steps = []
    for features, truth in zip(X, y, strict=True):
        scores = features @ weights
        guess = viterbi(scores, transitions).path
        # With the labels in reverse order a tie goes the other way.
        is_tied = (len(transitions) - 1 - viterbi(scores[:, ::-1], np.flip(transitions)).path != guess).any()
        weights, transitions = weights.copy(), transitions.copy()
        for path, step in ((truth, 1), (guess, -1)):
            np.add.at(weights.T, path, step * features)
            np.add.at(transitions, (path[:-1], path[1:]), step)
        steps.append((weights, transitions, is_tied))
    return steps


def _perceptron(summary: Callable[[Array], Array], returns: str) -> Task:
    def ours(**arguments: Any) -> tuple[Array, Array] | None:
        weights, transitions, ties = map(np.array, zip(*perceptron_steps(**arguments), strict=True))
        return None if ties.any() else (summary(weights), summary(transitions))

    def fault(arguments: Arguments, theirs: Any, ours: tuple[Array, Array]) -> str:
        weights, transitions = theirs
        return _difference("weights", weights, ours[0]) or _difference("transitions", transitions, ours[1])

    return Task(returns, _training_data, ours, fault, longest=6)


TASKS = {
    "viterbi": Task(
        "a label for each item", _chain, lambda **chain: viterbi(**chain).path, _path_fault, longest=512
    ),
    "forward-backward": Task(
        "an array of probabilities, with a row for each item and a column for each label",
        _chain,
        lambda **chain: forward_backward(**chain).marginals,
        _marginals_fault,
        longest=512,
    ),
    "perceptron": _perceptron(lambda steps: steps[-1], "(weights, transitions) after the last sequence"),
    "averaged-perceptron": _perceptron(
        lambda steps: steps.mean(axis=0),
        "(weights, transitions), each the mean of those after every sequence",
    ),
}

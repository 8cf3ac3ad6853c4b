"""The search for a small input on which a student's function differs from ours."""

import copy
import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from seqexplore.core.errors import InputError
from seqexplore.teaching.homework.tasks import TASKS, Arguments, Size, Task

_SHORT = 6  # every length up to this is tried
_MOST_LABELS = 4
_TRIES = 30  # of each short size
_MOST_SIMPLIFIED = 60  # the numbers in an array that is still worth making simpler


@dataclass(frozen=True, repr=False)
class Check:
    """How a function fared. Print it to read why, and test it with `if` or `assert`.

    Attributes
    ----------
    passed : bool
        Whether it agreed with ours on every input.
    tried : int
        How many inputs it was given, up to the first on which it differed.
    fault : str
        What was wrong, in a sentence.
    arguments : dict
        The input on which it differed. `mine(*check.arguments.values())` runs it again.
    yours, ours : object
        The two answers to that input.
    """

    passed: bool
    tried: int = 0
    fault: str = ""
    arguments: Arguments = field(default_factory=dict)
    yours: Any = None
    ours: Any = None

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        if self.passed:
            return f"Yours agrees with ours on all {self.tried:,} inputs."
        shown = {**self.arguments, "yours": self.yours, "ours": self.ours}
        lines = [f"  {name} = {_written(value)}" for name, value in shown.items()]
        return "\n".join([self.fault, "This is the smallest input found on which they differ:", *lines])


def check_homework(task: str, function: Callable[..., Any]) -> Check:
    """Compare your own algorithm with ours, and show the smallest input found on which they differ.

    It tries seeded inputs from one item and one label upwards, and then makes the numbers of the first
    that fails as simple as it can. Arguments are NumPy arrays, as `sx.viterbi` takes them.

    Parameters
    ----------
    task : str
        "viterbi": `function(item_scores, transitions)` returns a best path, as a label for each item.

        "forward-backward": `function(item_scores, transitions)` returns each label's probability at
        each item.

        "perceptron": `function(X, y, weights, transitions)` makes one pass over the sequences, in order
        and with a step of 1, and returns `(weights, transitions)`. The item scores of sequence `n` are
        `X[n] @ weights`, and its true labels `y[n]`. No input has a tie between two best paths.

        "averaged-perceptron": the same, but it returns the means of the weights and of the transitions
        as they stood after each sequence.
    function : callable
        Yours. It gets copies, so it may change its arguments.

    Returns
    -------
    Check
        True if it `passed`. Otherwise it has the `fault`, the `arguments`, `yours` and `ours`.

    Examples
    --------
    >>> sx.check_homework("viterbi", lambda item_scores, transitions: item_scores.argmax(axis=1))
    Your path scores 0, but the best scores 1.
    This is the smallest input found on which they differ:
      item_scores = [[0, 0], [0, 0]]
      transitions = [[0, 0], [1, 0]]
      yours = [0, 0]
      ours = [1, 0]
    """
    if not isinstance(task, str) or task not in TASKS:
        raise InputError(f"There is no homework called {task!r}. Choose from: {', '.join(TASKS)}.")
    chosen, random, tried = TASKS[task], np.random.default_rng(0), 0
    _require_arguments(function, list(chosen.example(random, Size(1, 1))))
    for size in _sizes(chosen.longest):
        outcome = _outcome(chosen, function, chosen.example(random, size))
        tried += outcome.tried
        if not outcome:
            return replace(_simplified(chosen, function, outcome), tried=tried)
    return Check(True, tried)


def _require_arguments(function: Any, names: list[str]) -> None:
    try:
        inspect.signature(function).bind(*names)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The homework cannot be called as function({', '.join(names)}). Give the function itself, "
            "without calling it, and let it take those arguments."
        ) from error


def _sizes(longest: int) -> Iterator[Size]:
    short = [Size(items, labels) for items in range(1, _SHORT + 1) for labels in range(1, _MOST_LABELS + 1)]
    for size in sorted(short, key=lambda size: size.items * size.labels):
        yield from [size] * _TRIES
    # Long sequences find underflow, and recursion that goes too deep.
    items = 8
    while items <= longest:
        yield Size(items, 3)
        items *= 2


def _outcome(task: Task, function: Callable[..., Any], arguments: Arguments) -> Check:
    ours = task.ours(**arguments)
    if ours is None:
        return Check(True)
    theirs = None
    try:
        with np.errstate(
            all="ignore"
        ):  # the answer shows an overflow, and hundreds of warnings would hide it
            theirs = function(*copy.deepcopy(arguments).values())
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[1:]
        own = [frame for frame in last if frame.filename == last[0].filename]
        place = f" in {own[-1].name}, line {own[-1].lineno}" if own else ""
        fault = f"Yours raised {type(error).__name__}{place}: {error}"
    else:
        fault = f"Yours should return {task.returns}."
        if theirs is not None:
            with suppress(TypeError, ValueError, IndexError):
                fault = task.fault(arguments, theirs, ours)
    return Check(not fault, 1, fault, arguments, theirs, ours)


def _simplified(task: Task, function: Callable[..., Any], failure: Check) -> Check:
    """Take any simpler input that still fails, until there is none."""
    while True:
        outcomes = (_outcome(task, function, each) for each in _simpler(failure.arguments))
        simpler = next((outcome for outcome in outcomes if not outcome), None)
        if simpler is None:
            return failure
        failure = simpler


def _simpler(arguments: Arguments) -> Iterator[Arguments]:
    """The same input with a sequence left out, or with one number nearer to 0."""
    listed = [name for name, value in arguments.items() if isinstance(value, list)]
    count = len(arguments[listed[0]]) if listed else 0
    for left_out in range(count if count > 1 else 0):
        yield arguments | {
            name: arguments[name][:left_out] + arguments[name][left_out + 1 :] for name in listed
        }
    if any(array.size > _MOST_SIMPLIFIED for array in _arrays(arguments)):
        return
    for number, array in enumerate(_arrays(arguments)):
        for place in map(tuple, np.argwhere(array)):
            for value in dict.fromkeys([0, array[place] - np.sign(array[place])]):
                changed = copy.deepcopy(arguments)
                _arrays(changed)[number][place] = value
                yield changed


def _arrays(arguments: Arguments) -> list[Any]:
    return [
        array for value in arguments.values() for array in (value if isinstance(value, list) else [value])
    ]


def _written(value: Any) -> str:
    """On one line, as it could be typed. A long array shows its two ends."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        if len(value) > 12:
            return f"[{_written(value[0])}, … {len(value) - 2} more …, {_written(value[-1])}]"
        inside = ", ".join(map(_written, value))
        return f"[{inside}]" if isinstance(value, list) else f"({inside})"
    return f"{value + 0:.5g}" if isinstance(value, float | np.number) else repr(value)

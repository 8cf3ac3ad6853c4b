"""Grids as people type them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from seqexplore.core.errors import InputError, LimitError
from seqexplore.core.limits import MAX_TRIALS
from seqexplore.engine.trial import format_value
from seqexplore.learners.family import Family

_RANGE = re.compile(r"(\d{1,12})\.\.(\d{1,12})")


def parse_values(learner: Family, name: str, text: str) -> list[Any]:
    """Values with commas or spaces between them; `0..7` stands for eight whole numbers."""
    declared = learner.parameter(name)
    if not declared.numeric and not declared.choices:
        return [learner.checked(name, text)]
    values: list[Any] = []
    for word in re.findall(r"[^\s,;]+", text):
        if bounds := _RANGE.fullmatch(word):
            low, high = sorted(map(int, bounds.groups()))
            if high - low >= MAX_TRIALS:
                raise LimitError(f"{word} is {high - low + 1:,} values, and the limit is {MAX_TRIALS:,}.")
            values += range(low, high + 1)
        else:
            values.append(_value(word))
    if not values:
        raise InputError(f"{learner.title}'s {name} has no values. Type at least one: {declared.allowed()}.")
    return list(dict.fromkeys(learner.checked(name, value) for value in values))


def format_values(values: Iterable[Any]) -> str:
    return ", ".join(map(format_value, values))


def _value(word: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(word)
    return {"true": True, "false": False}.get(word.lower(), word.lower())

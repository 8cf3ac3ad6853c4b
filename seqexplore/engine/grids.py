"""Grids as people type them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from seqexplore.core.errors import InputError, LimitError
from seqexplore.core.limits import MAX_TRIALS
from seqexplore.engine.storage.trial import format_value
from seqexplore.learners.blocks import FeatureSet, Outside
from seqexplore.learners.family import Family

_RANGE = re.compile(r"(\d{1,12})\.\.(\d{1,12})")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_PADDED_GROUP = re.compile(r"(?<=\d),(?=0\d\d(?!\d))")  # as in 1,000: nobody writes a value as 000
_ONE_OR_TWO = re.compile(r"(?<![\d.])(?<!\d,)([1-9]\d{0,2}),([1-9]\d\d)(?!,?\d)")


def parse_values(learner: Family, name: str, text: str) -> list[Any]:
    """Values with commas or spaces between them; `0..7` stands for eight whole numbers."""
    declared = learner.parameter(name)
    if isinstance(declared, FeatureSet | Outside):  # here a space parts nothing: paths have them
        return list(
            dict.fromkeys(learner.checked(name, each.strip()) for each in text.strip(", ").split(","))
        )
    if not declared.numeric and not declared.choices:
        return [learner.checked(name, text)]
    values: list[Any] = []
    for word in split_values(text):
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


def split_values(text: str) -> list[str]:
    """A comma parts two values, unless it can only mark thousands."""
    words: list[str] = []
    for run in re.findall(r"[^\s;]+", text):
        if _THOUSANDS.fullmatch(run.rstrip(",")) and _PADDED_GROUP.search(run):
            run = run.replace(",", "")
        words += filter(None, _PADDED_GROUP.sub("", run).split(","))
    return words


def spaced_out(text: str) -> str:
    """Links and commands part their values with bare commas, so there 1,500 is two values."""
    return _ONE_OR_TWO.sub(r"\1, \2", text)


def refuse_unclear(text: str) -> None:
    """For a text box, in which 1,500 is as likely to be one value as two."""
    if found := _ONE_OR_TWO.search(text):
        one, two = "".join(found.groups()), ", ".join(found.groups())
        raise InputError(
            f"“{found[0]}” could be one number or two. Type “{one}” for one, or “{two}” for two."
        )


def format_values(values: Iterable[Any]) -> str:
    return ", ".join(map(format_value, values))


def _value(word: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(word)
    return {"true": True, "false": False}.get(word.lower(), word.lower())

"""The mark on whatever is drawn from results whose trials are not all in."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar, cast

import pandas as pd

P = ParamSpec("P")
T = TypeVar("T")


def progress_note(*sources: object) -> str:
    """Such as "provisional, 16 of 39 trials", or "" once every trial is in.

    A source is results, or has them as `results`. Any other, such as a corpus, has no trials to wait for.
    """
    given: list[Any] = [getattr(source, "results", source) for source in sources]
    runs = [each for each in given if hasattr(each, "slots")]
    done, total = sum(len(each.trials) for each in runs), sum(len(each.slots) for each in runs)
    failed = total - done - sum(len(each.pending) for each in runs)
    note = f"provisional, {done:,} of {total:,} trials" + (f", {failed:,} failed" if failed else "")
    return note if done < total else ""


def mark(item: T, *sources: object) -> T:
    """A chart, table or DataFrame, marked if what it was drawn from is unfinished."""
    note = progress_note(*sources)
    if note and isinstance(item, pd.DataFrame):
        return cast(T, with_note(item, note))
    unmarked = getattr(item, "provisional", None) == ""
    return cast(T, replace(cast(Any, item), provisional=note)) if note and unmarked else item


def marked(make: Callable[P, T]) -> Callable[P, T]:
    """For a function whose first argument is what it draws from: `mark` what it returns."""
    first = next(iter(signature(make).parameters))

    @wraps(make)
    def marking(*arguments: P.args, **keywords: P.kwargs) -> T:
        return mark(make(*arguments, **keywords), arguments[0] if arguments else keywords[first])

    return marking


def with_note(frame: pd.DataFrame, note: str) -> pd.DataFrame:
    """The mark as a last column, which a CSV keeps and any reader of CSV can still read."""
    return frame.assign(provisional=note) if note else frame


def noted(title: str, note: str) -> str:
    return f"{title} ({note})" if note else title

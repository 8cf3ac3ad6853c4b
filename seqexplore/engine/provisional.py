"""The mark on whatever is drawn from results whose trials are not all in."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def progress_note(*sources: object) -> str:
    """Such as "provisional, 16 of 39 trials", or "" once every trial is in.

    A source is results, or has them as `results`. Any other, such as a corpus, has no trials to wait for.
    """
    given: list[Any] = [getattr(source, "results", source) for source in sources]
    runs = [each for each in given if hasattr(type(each), "trials")]
    done, total = sum(len(each.trials) for each in runs), sum(len(each.slots) for each in runs)
    failed = total - done - sum(len(each.pending) for each in runs)
    note = f"provisional, {done:,} of {total:,} trials" + (f", {failed:,} failed" if failed else "")
    return note if done < total else ""


def mark(item: T, *sources: object) -> T:
    """A chart, table or DataFrame, marked if what it was drawn from is unfinished."""
    given: Any = item
    if not (note := progress_note(*sources)):
        return item
    if hasattr(given, "columns"):
        return with_note(given, note)
    return replace(given, provisional=note) if getattr(given, "provisional", None) == "" else item


def marked(make: Callable[P, T]) -> Callable[P, T]:
    """For a function that draws from one of its arguments: `mark` what it returns."""

    @wraps(make)
    def marking(*arguments: P.args, **keywords: P.kwargs) -> T:
        return mark(make(*arguments, **keywords), *arguments, *keywords.values())

    return marking


def marking_tables(name: str, value: Any) -> Any:
    """A public name's value, `marked` if it is a function that returns a DataFrame."""
    returned = getattr(value, "__annotations__", {}).get("return")
    return _marked_once(value) if getattr(returned, "__name__", returned) == "DataFrame" else value


_marked_once = cache(marked)


def with_note(frame: Any, note: str) -> Any:
    """A DataFrame with the mark as a last column, which a CSV keeps and any reader of CSV can still read."""
    return frame.assign(provisional=note) if note else frame


def noted(title: str, note: str) -> str:
    return f"{title} ({note})" if note else title

"""Counts and users' text, as they stand in a message."""

from collections.abc import Iterable


def shown(text: object, most: int = 50) -> str:
    """A user's text, quoted and short enough for a message."""
    text = str(text).replace("\t", " ").replace("\n", " ").encode(errors="replace").decode()
    return f"'{text[:most]}…'" if len(text) > most else f"'{text}'"


def listed(names: Iterable[object], most: int = 12) -> str:
    every = list(names)
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(shown, every[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{ending}"


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]

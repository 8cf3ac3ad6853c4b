"""Labels carried from one way of splitting a text into tokens to another, character by character."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

# Begin, Inside (or Middle), End (or Last), Single (or Unit), with or without a type.
_IN_A_SPAN = re.compile(r"[BIMELSU](-.+)?", re.DOTALL)
_OPENS, _CLOSES = "BSU", "ELSU"


def letters_of(tokens: Sequence[str]) -> str:
    """The text without its spaces, which is the same however it was split or its accents stored."""
    return unicodedata.normalize("NFD", "".join("".join(tokens).split()))


def span_letters(names: Sequence[str]) -> set[str]:
    """The letters by which these labels mark spans, such as B and I. Empty if they mark no spans."""
    inside = [name for name in names if name != "O"]
    return {name[0] for name in inside} if all(map(_IN_A_SPAN.fullmatch, inside)) else set()


def carried_over(labels: list[str], tokens: list[str], new_tokens: list[str], letters: set[str]) -> list[str]:
    """A label for each of `new_tokens`, which spell the same text as `tokens`.

    A token takes the label of its first character. Where labels mark spans with these `letters`, a span
    keeps its characters instead, and is widened to whole tokens.
    """
    edges, new_edges = ([0, *accumulate(len(letters_of([x])) for x in each)] for each in (tokens, new_tokens))
    carried = []
    for start, end in pairwise(new_edges):
        first = min(bisect_right(edges, start), len(tokens)) - 1
        covered = range(first, max(bisect_left(edges, end), first + 1))
        inside = [at for at in covered if letters and _IN_A_SPAN.fullmatch(labels[at])]
        if not inside:
            carried.append(labels[first])
            continue
        head, tail = inside[0], inside[-1]
        opens = labels[head][0] in _OPENS and start <= edges[head] < end
        closes = labels[tail][0] in _CLOSES and edges[tail + 1] <= end
        carried.append(_letter(opens, closes, letters) + labels[head][1:])
    return carried


def _letter(opens: bool, closes: bool, letters: set[str]) -> str:
    """For a token at that place in its span, as the scheme spells it."""
    choices = {(True, True): "SU", (True, False): "B", (False, True): "EL", (False, False): "IM"}[
        opens, closes
    ]
    return choices[-1] if choices[-1] in letters else choices[0]

"""The names of the blocks, and a feature set as the text that joins them: "word+affixes+lists"."""

import re
from collections.abc import Iterable

from seqexplore.core.errors import InputError

AUTO = "auto"
TEMPLATE = "template"
TEMPLATE_PARTS = ("word", "shape", "affixes", "neighbours")
# The blocks that come from outside the data, each with the parameter that says from where.
SOURCES = {"lists": "word_lists", "function": "function", "embeddings": "embeddings"}
BLOCKS = {
    "word": "the word or symbol itself",
    "shape": "its pattern of capitals and digits",
    "affixes": "its first and last letters",
    "neighbours": "the words or symbols around it",
    "columns": "the data's other columns, numbers or given features",
    "lists": "its place in an entry of each word list",
    "function": "what a function of the user's made of it",
    "embeddings": "its vector",
}


def named_in(blocks: str) -> list[str]:
    """The blocks of a feature set, with the template taken apart. For "auto", all of them."""
    names = blocks.split("+")
    names += TEMPLATE_PARTS * (TEMPLATE in names)
    return [name for name in BLOCKS if name in names or blocks == AUTO]


def feature_set(names: str | Iterable[str], place: str = "blocks") -> str:
    """The one way to write a feature set, so that the order of its blocks does not make another trial."""
    text = names if isinstance(names, str) else "+".join(names)
    given = re.findall(r"[^\s+,]+", text.lower().replace("neighbors", "neighbours"))
    if given == [AUTO]:
        return AUTO
    unknown = [name for name in given if name not in (TEMPLATE, *BLOCKS)]
    if unknown or not given:
        raise InputError(
            f"{place} names {repr(unknown[0]) if unknown else 'no block'}. Give {AUTO!r} alone, or join any "
            f"of these with +: {', '.join([TEMPLATE, *BLOCKS])}."
        )
    return "+".join(named_in("+".join(given))).replace("+".join(TEMPLATE_PARTS), TEMPLATE)

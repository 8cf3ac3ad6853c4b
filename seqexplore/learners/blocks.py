"""The parameters that choose feature blocks, which chain and window learners share."""

import os
from collections.abc import Mapping
from dataclasses import field
from typing import Any

from seqexplore.core.errors import InputError
from seqexplore.core.parameters import Parameter
from seqexplore.data.inputs import Inputs
from seqexplore.features.blocks.choice import Choice
from seqexplore.features.blocks.function import function_inputs
from seqexplore.features.blocks.given import NamedFunction, Pinned
from seqexplore.features.blocks.names import AUTO, BLOCKS, TEMPLATE, feature_set
from seqexplore.features.blocks.vectors import find_vectors
from seqexplore.features.blocks.word_lists import content_of, read_word_lists
from seqexplore.learners.base import Learner


class FeatureSet(Parameter):
    def checked(self, value: Any, place: str) -> Any:
        if isinstance(value, str) or _are_strings(value):
            return feature_set(value, place)
        raise InputError(f"{place} is {value!r}. It must be {self.allowed()}.")

    def allowed(self) -> str:
        return f"{AUTO!r}, or names of blocks joined by +"


class Outside(Parameter):
    """Names something outside the data. A trial's key follows what that holds, and not its name."""

    def checked(self, value: Any, place: str) -> Any:
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        if value is None or isinstance(value, str):
            return None if value is None or value.strip().lower() in ("", "none") else value
        raise InputError(f"{place} is a {type(value).__name__}. It must be {self.allowed()}.")

    def content(self, value: str, inputs: Inputs) -> str:
        """A hash that changes whenever the features of these inputs would."""
        raise NotImplementedError

    def pinned(self, value: str, content: str) -> str:
        return Pinned.of(value, content)


class _Embeddings(Outside):
    def content(self, value: str, inputs: Inputs) -> str:
        return find_vectors(str(value)).revision

    def allowed(self) -> str:
        return "a hub name, a folder, a file or None"


class _WordLists(Outside):
    def checked(self, value: Any, place: str) -> Any:
        if isinstance(value, Mapping) and all(
            isinstance(name, str) and _are_strings(entries) for name, entries in value.items()
        ):
            return _Entries({name: sorted(entries) for name, entries in value.items()}) or None
        if isinstance(value, list | tuple) and all(isinstance(each, str | os.PathLike) for each in value):
            value = " + ".join(map(os.fspath, value))
        return super().checked(value, place)

    def content(self, value: str, inputs: Inputs) -> str:
        return content_of(read_word_lists(str(value)))

    def allowed(self) -> str:
        return "files or folders, a dict of lists of entries, or None"


class _Entries(dict[str, list[str]]):
    """A type of its own, so that `check_parameters` puts it in the place of a dict of sets."""


class _Function(Outside):
    def checked(self, value: Any, place: str) -> Any:
        return super().checked(NamedFunction.of(value) if callable(value) else value, place)

    def content(self, value: str, inputs: Inputs) -> str:
        # Its code would not do: it may read a file or a variable that has changed.
        return function_inputs(value, inputs).fingerprint

    def pinned(self, value: str, content: str) -> str:
        return value

    def allowed(self) -> str:
        return "a function or None"


def _are_strings(values: Any) -> bool:
    return isinstance(values, list | tuple | set | frozenset) and all(isinstance(x, str) for x in values)


def _declared(parameter: Parameter) -> Any:
    return field(default=parameter.default, kw_only=True, metadata={"parameter": parameter})


def embeddings_parameter() -> Any:
    help = (
        "Gives each word a vector: from a pretrained encoder (english, multilingual, a name on the Hugging "
        "Face hub or a folder), or from a text file in GloVe's or word2vec's format."
    )
    return _declared(_Embeddings(None, "embeddings", help))


class WithBlocks(Learner):
    """A subclass makes its features as `_choice` says."""

    blocks: str = _declared(
        FeatureSet(
            AUTO,
            "feature blocks",
            f"The blocks of features to use, joined by +, from: {', '.join(BLOCKS)}. {TEMPLATE} stands for "
            f"the first four. {AUTO} is the learner's usual features, and any word lists, function and "
            "embeddings that are set.",
        )
    )
    word_lists: Any = _declared(
        _WordLists(
            None,
            "word lists",
            "Text files with a word or a longer name on each line, or a folder of them. An item learns "
            "whether it is the whole, first, an inner or the last word of an entry, whatever its case.",
        )
    )
    function: Any = _declared(
        _Function(
            None,
            "feature function",
            "In Python, your own function. It is given one sequence, and returns a dict of features, a "
            "string or a list of numbers for each item.",
        )
    )
    embeddings: Any = embeddings_parameter()

    @property
    def _choice(self) -> Choice:
        declared = WithBlocks.parameters()
        return Choice.of({name: self._checked(name, each) for name, each in declared.items()})

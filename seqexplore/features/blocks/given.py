"""Values of parameters that stand for more than their text. Tables, specs and model files get the text."""

from collections.abc import Callable
from typing import Any

from seqexplore.core.errors import InputError


class NamedFunction(str):
    """A user's function, under its name."""

    function: Callable[[Any], Any]

    @classmethod
    def of(cls, function: Callable[[Any], Any]) -> "NamedFunction":
        named = cls(getattr(getattr(function, "func", function), "__name__", type(function).__name__))
        named.function = function
        return named

    def __deepcopy__(self, memo: Any) -> "NamedFunction":
        return self  # scikit-learn's clone would copy whatever a bound method belongs to


class Pinned(str):
    """A file or an encoder, with the content that a trial's key was made from."""

    content: str

    @classmethod
    def of(cls, name: str, content: str) -> "Pinned":
        pinned = cls(name)
        pinned.content = content
        return pinned


def require_unchanged(name: object, content: str) -> None:
    """Or a file that is edited during a sweep would put its results under the old content's key."""
    if isinstance(name, Pinned) and name.content != content:
        raise InputError(f"{name} has changed since this experiment began. Run the experiment again.")

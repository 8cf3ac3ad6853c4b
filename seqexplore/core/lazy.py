"""Names that a module offers without importing them until they are used."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any


def lazy_attributes(module: str, places: Mapping[str, str]) -> Callable[[str], Any]:
    """A module's `__getattr__`. A place is `module:name` below `seqexplore`, or a module alone."""

    def attribute(name: str) -> Any:
        if name not in places:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return resolve_name(f"seqexplore.{places[name]}")

    return attribute

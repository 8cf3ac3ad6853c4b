"""Names that a module offers without importing them until they are used.

The module lists them once, under `if TYPE_CHECKING:`, where editors and type checkers see them and
Python runs nothing. Only these forms count as exports for every type checker:

    from package.module import Name as Name
    import package.module as _module  # followed by: name = _module.other_name
"""

import sys
from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import Any


def lazy_exports(
    module: str, prepare: Callable[[str, Any], Any] = lambda name, value: value
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A module's `__getattr__`, which also answers for `__all__`, and its `__dir__`."""

    def attribute(name: str) -> Any:
        if name == "__all__":
            return sorted(_places(module))
        if name not in _places(module):
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return prepare(name, resolve_name(_places(module)[name]))

    return attribute, lambda: attribute("__all__")


@cache
def _places(module: str) -> dict[str, str]:
    """Where each exported name is defined, as `module:name`."""
    import ast  # only now, so that `import seqexplore` does not wait for it

    loader: Any = sys.modules[module].__loader__
    source = ast.parse(loader.get_source(module))
    places = {}
    for line in next(node for node in source.body if isinstance(node, ast.If)).body:
        match line:
            case ast.ImportFrom(module=origin, names=[imported]):
                places[imported.name] = f"{origin}:{imported.name}"
            case ast.Import(names=[ast.alias(name=origin, asname=str(alias))]):
                places[alias] = f"{origin}:"
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                alias, _, inside = ast.unparse(value).partition(".")
                places[name] = places[alias] + inside
    return {name: place for name, place in places.items() if not name.startswith("_")}

"""A cache of machine code that is never stale, and that heals when its files are damaged.

numba's own `cache=True` goes stale when a function or a constant in another file changes, and raises on
import where nothing is writable. Here a cache entry is stamped with all that its module imports, and
functions go uncached when there is nowhere to keep them.

numba keeps machine code as a pickle, in `__pycache__`. It is trusted as the .pyc files beside it are.
"""

import contextlib
import pickle
import sys
from functools import cache
from hashlib import sha256
from inspect import getfile, ismodule
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
from numba.extending import is_jitted

from seqexplore.core.disk.arrays import digest

_SHAPE_ALL_CODE = ("__init__.py", "decorator.py", "intrinsics.py", "lanes.py")
_OWN_STAMP = digest(*(Path(__file__).with_name(name).read_text("utf-8") for name in _SHAPE_ALL_CODE))


def stamped_cache(function: Any) -> Any:
    from numba.core.caching import FunctionCache
    from numba.core.serialize import dumps

    class StampedCache(FunctionCache):
        def save_overload(self, *arguments: Any) -> None:
            with contextlib.suppress(OSError):  # a full disk only costs another compilation
                super().save_overload(*arguments)

    stamped = StampedCache(function)
    files = stamped._cache_file
    # Reading numba's own stamp fails if it has been renamed, where only setting it would go unnoticed.
    files._source_stamp = (files._source_stamp, _OWN_STAMP, _stamp(function.__module__))
    stamped._cache_file = _SealedFiles(files, dumps)
    return stamped


class _SealedFiles:
    """numba's index and data files, with each piece of code sealed with what it was compiled from.

    numba stamps only the index, writes it first, and reuses the names of data files. So if the disk fills
    between the two, or two processes write at once, the index points at other code.
    """

    def __init__(self, files: Any, dumps: Any) -> None:
        self.files, self.dumps, self.flush = files, dumps, files.flush
        self.stamp = (files._version, files._source_stamp)

    def save(self, key: Any, code: Any) -> None:
        content = self.dumps(code)
        sealed = (self.stamp, key, sha256(content).digest(), content)
        try:
            self.files.save(key, sealed)
        except Exception:  # a damaged index can raise anything
            self.flush()
            self.files.save(key, sealed)

    def load(self, key: Any) -> Any:
        """None unless the code is whole and is what was asked for. It is then compiled and saved again."""
        with contextlib.suppress(Exception):
            *seal, content = self.files.load(key)
            if seal == [self.stamp, key, sha256(content).digest()]:
                return pickle.loads(content)
        return None


@cache
def _stamp(module_name: str) -> str:
    """A hash of a module's text, and of whatever it imports that numba could build into machine code."""
    module = sys.modules[module_name]
    parts: list[Any] = [Path(getfile(module)).read_text(encoding="utf-8")]
    for name, value in vars(module).items():
        if is_jitted(value) and value.__module__ != module_name:
            parts.append(_stamp(value.__module__))
        elif ismodule(value) and value.__name__.startswith("seqexplore."):
            parts.append(_stamp(value.__name__))
        elif isinstance(value, Number | str | tuple | np.ndarray) and not name.startswith("__"):
            parts.append(value if isinstance(value, np.ndarray) else repr(value))
        elif isinstance(value, type) and issubclass(value, tuple):
            parts.append(getattr(value, "_fields", ()))  # machine code finds a field by its place
    return digest(*parts)

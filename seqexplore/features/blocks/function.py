"""Features from a user's own function, which is called once for each sequence."""

import runpy
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.errors import InputError
from seqexplore.data.conversion import as_inputs
from seqexplore.data.inputs import Inputs
from seqexplore.features.blocks.given import NamedFunction

_WANTED = "Return a list with a dict of features, a string or a list of numbers for each item."


def require_function(name: str) -> NamedFunction:
    """A name from a file stays a name: nothing is imported or looked up by it."""
    if not isinstance(name, NamedFunction):
        raise InputError(
            f"The feature function {name!r} is needed, and files hold only its name. In Python, pass the "
            "function itself as function= to the learner, its grid or load_model(). For `seqexplore label`, "
            f"add --function FILE.py:{name}"
        )
    return name


def function_in(place: str) -> Callable[..., Any]:
    """Run the file of "FILE.py:NAME". Only for what a user typed, and never for what a file says."""
    file, _, name = place.rpartition(":")
    if not file.endswith(".py") or not name.isidentifier():
        raise InputError(
            f"{place} must name a Python file and a function in it, as features.py:endings does."
        )
    try:
        function = runpy.run_path(file).get(name)
    except Exception as error:
        raise InputError(f"{file} could not be run: {error!r}. Mend it, or give another file.") from error
    if not callable(function):
        raise InputError(f"{file} defines no function {name}. Check the name.")
    return function


def function_inputs(name: str, inputs: Inputs) -> Inputs:
    """What the function makes of every sequence."""
    function, made = require_function(name).function, []
    for number, sequence in enumerate(inputs):
        checkpoint()
        try:
            features = function(sequence) if len(sequence) else []
            features = list(features) if hasattr(features, "__next__") else features
        except Exception as error:
            raise InputError(
                f"The feature function {name} failed on sequence {number}, with {error!r}. "
                f"It is given one whole sequence. {_WANTED}"
            ) from error
        if isinstance(features, str | dict) or not hasattr(features, "__len__"):
            raise InputError(f"The feature function {name} returned a {type(features).__name__}. {_WANTED}")
        if len(features) != len(sequence):
            raise InputError(
                f"The feature function {name} returned {len(features):,} entries for the "
                f"{len(sequence):,} items of sequence {number}. {_WANTED}"
            )
        made.append(features)
    try:
        found = as_inputs(made)
    except InputError as error:
        raise InputError(f"With X for what the feature function {name} returned: {error}") from error
    if found.kind in ("words", "symbols"):
        return replace(found, columns=(replace(found.columns[0], name="value"),))
    return found

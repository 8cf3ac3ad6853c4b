"""A user's own labeller, among the built-in ones."""

import copy
import inspect
import math
import re
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Any, get_args

import numpy as np
from sklearn.base import clone

from seqexplore.core.disk.arrays import Array, State
from seqexplore.core.errors import InputError
from seqexplore.core.parameters import Parameter, Role
from seqexplore.data.conversion import as_labels
from seqexplore.data.inputs import Inputs
from seqexplore.learners.base import Learner
from seqexplore.learners.family import Family
from seqexplore.learners.parameters import Note

# A labeller that declares nothing is taken to use these names as the built-in learners do.
_USUAL_ROLES: dict[str, Role] = {"order": "output_context", "random_state": "seed"}
_USUAL_ROLES |= {role: role for role in get_args(Role)}


class Custom(Learner):
    """Gives any object with `fit(X, y)` and `predict(X)` the interface of a `Learner`."""

    labeller: Any = field(default=None)

    def _fit(self, inputs: Inputs, labels: Array) -> None:
        self.labeller_ = clone(self.labeller, safe=False)
        self.labeller_.fit(list(inputs), self._named(labels, inputs))

    def _predict(self, inputs: Inputs) -> Array:
        place = f"{type(self.labeller).__name__}.predict"
        try:
            predicted = as_labels(self.labeller_.predict(list(inputs)), inputs.offsets)
        except InputError as error:
            raise InputError(f"{place} must return a list of labels for each sequence. {error}") from error
        codes = predicted.codes_in(self.classes_)
        if codes.min() < 0:
            stranger = predicted.values[predicted.codes[codes.argmin()]]
            raise InputError(f"{place} returned {stranger!r}. Return only labels of the training data.")
        return codes

    def _state(self) -> State:
        raise InputError(
            f"{type(self.labeller).__name__} has no state in plain arrays. Keep its code, and fit it again."
        )


class _Undeclared(Parameter):
    """An argument of a user's class, which may be any plain value."""

    def checked(self, value: Any, place: str) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if value is None or isinstance(value, str | int | float):
            return value
        raise InputError(f"{place} is {value!r}. A grid holds numbers, strings, booleans and None.")


def custom_family(labeller: Any, grid: Mapping[str, Sequence[Any]], name: str | None) -> Family:
    """`labeller` is a class, or an object whose other settings are to be kept."""
    kind = labeller if isinstance(labeller, type) else type(labeller)
    if not (hasattr(labeller, "fit") and hasattr(labeller, "predict")):
        raise InputError(
            f"{labeller!r} is no learner. Give a class or an object with fit(X, y) and predict(X)."
        )
    accepted = inspect.signature(kind).parameters
    open_ended = any(each.kind is each.VAR_KEYWORD for each in accepted.values())
    known = labeller.get_params() if labeller is not kind and hasattr(labeller, "get_params") else accepted
    for parameter in grid:
        if parameter not in known and not open_ended:
            raise InputError(
                f"{kind.__name__} takes no {parameter!r}. It takes: {', '.join(known) or 'nothing'}."
            )

    def build(**params: Any) -> Learner:
        if labeller is kind:
            made = kind(**params)
        elif hasattr(labeller, "set_params"):
            made = clone(labeller).set_params(**params)
        else:
            made = copy.deepcopy(labeller)
            vars(made).update(params)
        return made if isinstance(made, Learner) else Custom(made)

    parameters = {parameter: _undeclared(parameter, values) for parameter, values in grid.items()}
    # Build one now, so that a mistake shows here and not in the middle of a sweep.
    first = build(**{parameter: each.grid[0] for parameter, each in parameters.items()})
    name = name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", kind.__name__).lower()
    note = Note((inspect.getdoc(kind) or "").partition("\n\nParameters\n")[0], "", "", "")
    # Its code may change under the same name, so no trial of an earlier registration is reused.
    revision = uuid.uuid4().hex
    return Family(name, name, "custom", note, parameters, build, revision, capabilities=first.capabilities)


def _undeclared(name: str, values: Sequence[Any]) -> Parameter:
    # The class's real default is not known here, so stand in for it with a value that no grid holds.
    blank = _Undeclared(f"default {name}", name, "", role=_USUAL_ROLES.get(name))
    if isinstance(values, str) or not np.iterable(values) or not len(values):
        raise InputError(f"The grid's {name} is {values!r}. Give a list of values.")
    grid = tuple(blank.checked(value, f"The grid's {name}") for value in values)
    positive = all(isinstance(value, int | float) and value > 0 for value in grid)
    return replace(blank, grid=grid, log=positive and math.log10(max(grid) / min(grid)) >= 2)

"""Trained models as files. A file holds arrays and settings, and can name only this package's classes."""

import importlib
import inspect
import pkgutil
from functools import cache
from typing import Any

import numpy as np

import seqexplore.learners
from seqexplore.core.bundle import Bundle, Place, name_of
from seqexplore.core.errors import InputError
from seqexplore.learners.base import Learner
from seqexplore.learners.parameters import Configurable

MODEL_SUFFIX = ".seqmodel"
_MODEL = Bundle("model", format=1)


def save_model(model: Learner, path: Place) -> None:
    """Write a trained learner to a path or a binary stream. A failure leaves any earlier file as it was."""
    if not isinstance(model, Learner):
        raise InputError(f"save_model takes a trained learner and then a path, but got {model!r} first.")
    _MODEL.write(path, {"model": recipe(model)}, model.get_state())


def load_model(path: Place) -> Learner:
    """Read what `save_model` wrote. The model predicts exactly as it did."""
    with _MODEL.reading(path) as (header, state):
        return _built(header["model"], name_of(path)).set_state(state)


def recipe(value: Any) -> Any:
    """A learner's class and arguments as JSON values. Raises InputError for one that cannot be saved."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        return [recipe(each) for each in value]
    name = type(value).__name__
    if _own_classes().get(name) is not type(value):
        raise InputError(
            f"This model cannot be saved: {name} is not one of seqexplore's own classes, and a model file "
            "holds no code. Use one of seqexplore's learners and classifiers, or train it again when needed."
        )
    arguments = value.get_params(deep=False)
    return {"class": name, "arguments": {key: recipe(each) for key, each in arguments.items()}}


def _built(described: Any, file: str) -> Any:
    if isinstance(described, list):
        return [_built(each, file) for each in described]
    if not isinstance(described, dict):
        return described
    owner, arguments = _own_classes().get(described["class"]), described["arguments"]
    if owner is None or set(arguments) - set(inspect.signature(owner).parameters):
        raise InputError(
            f"{file} holds a kind of {described['class']} unknown to this version. Upgrade seqexplore."
        )
    built = owner(**{name: _built(each, file) for name, each in arguments.items()})
    built.check_parameters()
    return built


@cache
def _own_classes() -> dict[str, type[Configurable]]:
    """By bare name, so that a class can move to another module and old files still open."""
    package = seqexplore.learners
    names = [found.name for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")]
    return {
        name: each
        for module in map(importlib.import_module, names)
        for name, each in vars(module).items()
        if isinstance(each, type) and issubclass(each, Configurable) and each.__module__ == module.__name__
    }

"""Keeps keys as the first release computed them, however many parameters and fields are added.

That release hashed every parameter, at its default or not, and `released.toml` lists them.
Any other counts only when it differs from its default. So adding one needs no change here.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from seqexplore.core.disk.arrays import digest

_RELEASED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def keyed_parameters(learner: str, values: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    released = _RELEASED["learners"].get(learner, "").split()
    return {name: value for name, value in values.items() if name in released or value != defaults[name]}


def keyed_fields(instance: Any, kind: str) -> dict[str, Any]:
    return {name: getattr(instance, name) for name in _RELEASED["fields"][kind]} | added(instance, kind)


def added(instance: Any, kind: str) -> dict[str, Any]:
    """The fields that a dataclass has gained since the release, where they differ from their defaults."""
    return {
        each.name: value
        for each in fields(instance)
        if each.name not in _RELEASED["fields"][kind]
        for default in [each.default if each.default_factory is MISSING else each.default_factory()]
        if _content(value := getattr(instance, each.name)) != _content(default)
    }


def extended(key: str, instance: Any, kind: str) -> str:
    """The same key, unless an added field is in use."""
    return digest(key, _content(more)) if (more := added(instance, kind)) else key


def _content(value: Any) -> Any:
    """A value with each array replaced by its hash."""
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value)}
    if isinstance(value, Mapping):
        return {str(name): _content(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_content(each) for each in value]
    return digest(value) if isinstance(value, np.ndarray) else value

"""Every learner that experiments know by name."""

import importlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from seqexplore.core.errors import InputError
from seqexplore.learners.bagging import Bagged
from seqexplore.learners.boosting import Boosted
from seqexplore.learners.committee import committee_family
from seqexplore.learners.custom import custom_family
from seqexplore.learners.family import Family

FAMILIES: dict[str, Family] = {}
for _name, _module, _class in [
    ("multiclass-svm", "multiclass_svm", "MulticlassSVM"),
    ("structured-svm", "structured_svm", "StructuredSVM"),
    ("m3n", "m3n", "M3N"),
    ("perceptron", "perceptron", "AveragedPerceptron"),
    ("searn", "searn", "SEARN"),
    ("crf", "crf", "CRF"),
    ("hmm", "hmm", "HMM"),
    ("memm", "memm", "MEMM"),
]:
    with suppress(ImportError):
        FAMILIES[_name] = Family.of(
            _name, getattr(importlib.import_module(f"seqexplore.learners.{_module}"), _class)
        )
PAPER_LEARNERS = tuple(name for name in FAMILIES if name != "memm")
with suppress(ImportError):
    _windows = importlib.import_module("seqexplore.learners.window_families").WINDOW_FAMILIES
    FAMILIES |= _windows if isinstance(_windows, dict) else {each.name: each for each in _windows}
FAMILIES |= {
    each.name: each
    for kind in (Bagged, Boosted)
    for each in [committee_family(kind, base) for base in FAMILIES.values() if base.group == "chain"]
}


def family(name: str) -> Family:
    if name not in FAMILIES:
        raise InputError(f"There is no learner called {name!r}. Choose from: {', '.join(FAMILIES)}.")
    return FAMILIES[name]


def register(learner: Any, grid: Mapping[str, Sequence[Any]] | None = None, name: str | None = None) -> str:
    """Add your own learner to this process's sweeps and to SLE's pool, and return its name.

    `learner` is a class or an object with `fit(X, y)` and `predict(X)`; `grid` lists values for its
    constructor's arguments. Its trials are not stored past this process, since its code may change.
    """
    added = custom_family(learner, grid or {}, name)
    if added.name in ("sle", "baseline") or FAMILIES.get(added.name, added).group != "custom":
        raise InputError(f"{added.name!r} is a built-in learner. Register yours with another name=.")
    FAMILIES[added.name] = added
    return added.name


def default_learners() -> list[str]:
    return [*PAPER_LEARNERS, *(name for name, each in FAMILIES.items() if each.group == "custom")]

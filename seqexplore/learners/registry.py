"""Every learner that experiments know by name."""

import importlib
from contextlib import suppress

from seqexplore.core.errors import InputError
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


def family(name: str) -> Family:
    if name not in FAMILIES:
        raise InputError(f"There is no learner called {name!r}. Choose from: {', '.join(FAMILIES)}.")
    return FAMILIES[name]

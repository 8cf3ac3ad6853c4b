"""Teach and compare sequence labellers.

What is named here is promised for good; the modules behind it may change. Each name is imported
on first use, so that the command line and the app's first screen do not wait for numba.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_EXPORTS = {
    "core.errors": ["InputError"],
    "data.corpus": ["Corpus"],
    "data.datasets": ["load"],
    "data.reading": ["read"],
    "data.splits": ["Protocol"],
    "analysis.combination": ["combine"],
    "analysis.decomposition": ["decompose"],
    "learners.multiclass_svm": ["MulticlassSVM"],
    "learners.structured_svm": ["StructuredSVM"],
    "learners.m3n": ["M3N"],
    "learners.perceptron": ["AveragedPerceptron"],
    "learners.searn": ["SEARN"],
    "learners.crf": ["CRF"],
    "learners.hmm": ["HMM"],
    "learners.memm": ["MEMM"],
    "learners.sle": ["SLE"],
    "learners.bagging": ["Bagged"],
    "learners.boosting": ["Boosted"],
    "learners.sliding_window": ["SlidingWindow"],
    "learners.classifiers.naive_bayes": ["NaiveBayes"],
    "learners.classifiers.c45": ["C45", "BaggedC45", "BoostedC45"],
    "learners.registry": ["register"],
    "learners.saving": ["save_model", "load_model"],
    "experiments.source": ["Source"],
    "experiments.spec": ["Spec"],
    "experiments.runner": ["run"],
    "experiments.shortcuts": ["sweep"],
    "experiments.leaderboard": ["leaderboard"],
    "experiments.ensemble": ["ensemble"],
    "experiments.study": ["save_study", "load_study"],
    "charts.report": ["Report"],
    "charts.tables": ["Table"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'seqexplore' has no attribute {name!r}")
    return getattr(import_module(f"seqexplore.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""Every learner that experiments know by name."""

from collections.abc import Mapping, Sequence
from typing import Any

from seqexplore.core.errors import InputError
from seqexplore.learners.base import Learner
from seqexplore.learners.custom import custom_family
from seqexplore.learners.ensembles.bagging import Bagged
from seqexplore.learners.ensembles.boosting import Boosted
from seqexplore.learners.ensembles.committee import committee_family
from seqexplore.learners.ensembles.sle import SLE
from seqexplore.learners.family import Family
from seqexplore.learners.generative.hmm import HMM
from seqexplore.learners.linear.crf import CRF
from seqexplore.learners.linear.m3n import M3N
from seqexplore.learners.linear.memm import MEMM
from seqexplore.learners.linear.multiclass_svm import MulticlassSVM
from seqexplore.learners.linear.perceptron import AveragedPerceptron
from seqexplore.learners.linear.searn import SEARN
from seqexplore.learners.linear.structured_svm import StructuredSVM
from seqexplore.learners.windows.families import WINDOW_FAMILIES

_CHAIN_LEARNERS: dict[str, type[Learner]] = {
    "multiclass-svm": MulticlassSVM,
    "structured-svm": StructuredSVM,
    "m3n": M3N,
    "perceptron": AveragedPerceptron,
    "searn": SEARN,
    "crf": CRF,
    "hmm": HMM,
    "memm": MEMM,
}
PAPER_LEARNERS = ("multiclass-svm", "structured-svm", "m3n", "perceptron", "searn", "crf", "hmm")

_chain = [Family.of(name, learner) for name, learner in _CHAIN_LEARNERS.items()]
_committees = [committee_family(kind, base) for kind in (Bagged, Boosted) for base in _chain]
FAMILIES = {each.name: each for each in [*_chain, *WINDOW_FAMILIES.values(), *_committees]}
ENSEMBLE = Family.of("sle", SLE, "ensemble")  # made from the results of the others, so not swept with them


def family(name: str) -> Family:
    if name not in FAMILIES:
        raise InputError(f"There is no learner called {name!r}. Choose from: {', '.join(FAMILIES)}.")
    return FAMILIES[name]


def committees_of(name: str) -> list[Family]:
    """The families that bag or boost a learner."""
    return [each for each in FAMILIES.values() if each.member == name]


def register(learner: Any, grid: Mapping[str, Sequence[Any]] | None = None, name: str | None = None) -> str:
    """Add your own learner to this process's sweeps and to SLE's pool, and return its name.

    `learner` is a class or an object with `fit(X, y)` and `predict(X)`; `grid` lists values for its
    constructor's arguments. Its trials are not stored past this process, since its code may change.
    """
    if not isinstance(name, str | None) or not isinstance(grid, Mapping | None):
        raise InputError(
            'Give the grid as a dict and the name as text, as in register(Mine, {"k": [1, 2]}, "mine").'
        )
    added = custom_family(learner, grid or {}, name)
    # Tables of results use these for the ensemble, the baseline and their own columns.
    reserved = ("sle", "baseline", "true", "token", "position")
    if added.name.lower() in reserved or FAMILIES.get(added.name, added).group != "custom":
        raise InputError(f"{added.name!r} is a built-in name. Register yours with another name=.")
    FAMILIES[added.name] = added
    return added.name


def default_learners() -> list[str]:
    return [*PAPER_LEARNERS, *(name for name, each in FAMILIES.items() if each.group == "custom")]

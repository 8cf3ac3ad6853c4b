"""Every learner that experiments know by name."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

from seqexplore.core.errors import InputError
from seqexplore.learners.custom import custom_family
from seqexplore.learners.ensembles.bagging import Bagged
from seqexplore.learners.ensembles.boosting import Boosted
from seqexplore.learners.ensembles.committee import committee_family
from seqexplore.learners.ensembles.sle import SLE
from seqexplore.learners.family import Family
from seqexplore.learners.windows.families import WINDOW_FAMILIES

# Each name with its class, in a module below seqexplore.learners.
_CHAIN_LEARNERS = {
    "multiclass-svm": "linear.multiclass_svm:MulticlassSVM",
    "structured-svm": "linear.structured_svm:StructuredSVM",
    "m3n": "linear.m3n:M3N",
    "perceptron": "linear.perceptron:AveragedPerceptron",
    "searn": "linear.searn:SEARN",
    "crf": "linear.crf:CRF",
    "hmm": "generative.hmm:HMM",
    "suffix-hmm": "generative.hmm:SuffixHMM",
    "memm": "linear.memm:MEMM",
    "bilstm": "neural.bilstm:BiLSTM",
}
# Tables of results use these for the ensembles, the baseline and their own columns.
RESERVED_NAMES = ("sle", "bagged-selection", "baseline", "true", "token", "position")
PAPER_LEARNERS = ("multiclass-svm", "structured-svm", "m3n", "perceptron", "searn", "crf", "hmm")

_chain = [Family.of(name, resolve_name(f"{__package__}.{at}")) for name, at in _CHAIN_LEARNERS.items()]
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
    """Add your own learner to this process's sweeps and to SLE's pool.

    Its trials are not stored past this process, since its code may change.

    Parameters
    ----------
    learner : class or object
        With `fit(X, y)` and `predict(X)` over lists of sequences. An object keeps its other settings.
    grid : dict of str to list, optional
        The values to sweep for each of its constructor's arguments.
    name : str, optional
        By default, the name of its class in lower case, with hyphens between the words.

    Returns
    -------
    str
        The name, by which sweeps and results know it.

    Examples
    --------
    >>> class FirstLabel:
    ...     def fit(self, X, y):
    ...         self.label = y[0][0]
    ...     def predict(self, X):
    ...         return [[self.label] * len(sequence) for sequence in X]
    >>> sx.register(FirstLabel)
    'first-label'
    """
    if not isinstance(name, str | None) or not isinstance(grid, Mapping | None):
        raise InputError(
            'Give the grid as a dict and the name as text, as in register(Mine, {"k": [1, 2]}, "mine").'
        )
    added = custom_family(learner, grid or {}, name)
    if added.name.lower() in RESERVED_NAMES or FAMILIES.get(added.name, added).group != "custom":
        raise InputError(f"{added.name!r} is a built-in name. Register yours with another name=.")
    FAMILIES[added.name] = added
    return added.name


def usual_learners(input_kind: str) -> list[str]:
    """The paper's seven. On words its HMM is a straw man, so a fair one stands beside it."""
    return [*PAPER_LEARNERS, *["suffix-hmm"] * (input_kind == "words")]


def default_learners(input_kind: str) -> list[str]:
    return [*usual_learners(input_kind), *(name for name, each in FAMILIES.items() if each.group == "custom")]

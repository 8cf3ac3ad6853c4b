"""Each classifier in a sliding window, as a learner with flat parameters that experiments can sweep."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from seqexplore.features.windows import LEFT_TO_RIGHT
from seqexplore.learners.base import Learner
from seqexplore.learners.family import WINDOW_PREFIX, Family
from seqexplore.learners.windows.c45 import C45, BaggedC45, BoostedC45
from seqexplore.learners.windows.classifier import WindowClassifier
from seqexplore.learners.windows.naive_bayes import NaiveBayes
from seqexplore.learners.windows.scikit import BaggedBinaryTrees, BinaryTree, Logistic
from seqexplore.learners.windows.sliding_window import SlidingWindow

WINDOW_CLASSIFIERS: dict[str, type[WindowClassifier]] = {
    "window-naive-bayes": NaiveBayes,
    "window-c45": C45,
    "window-bagged-c45": BaggedC45,
    "window-boosted-c45": BoostedC45,
    "window-tree": BinaryTree,
    "window-bagged-trees": BaggedBinaryTrees,
    "window-logistic": Logistic,
}


def canonical(params: Mapping[str, Any]) -> dict[str, Any]:
    """The one form of settings that give the same model. It has the keys that it was given.

    Without output context, the direction and the beam do nothing.
    """
    same = dict(params)
    if not same.get("output_context"):
        same |= {name: value for name, value in (("direction", LEFT_TO_RIGHT), ("beam", 1)) if name in same}
    for side in ("left_input_context", "right_input_context"):
        if side in same and same[side] == same.get("input_context"):
            same[side] = None
    return same


def _build(kind: type[WindowClassifier], **params: Any) -> Learner:
    own = {name: params.pop(name) for name in kind.parameters() if name in params}
    return SlidingWindow(kind(**own), **params)


def _family(name: str, kind: type[WindowClassifier]) -> Family:
    parameters = SlidingWindow.parameters() | kind.parameters()
    parameters["input_context"] = replace(
        parameters["input_context"], grid=(0, 1), grid_for={"symbols": (1, 2, 4)}
    )
    parameters["output_context"] = replace(parameters["output_context"], grid=(0, 2))
    note = replace(kind.note, idea=f"{SlidingWindow.note.idea} {kind.note.idea}")
    revision = f"{Learner.revision}.{SlidingWindow.revision}.{kind.revision}"
    family = replace(Family.of(name, kind, "window"), title=WINDOW_PREFIX + kind.title, note=note)
    family = replace(family, parameters=parameters, build=partial(_build, kind), canonical=canonical)
    cost = kind._seconds_per_value
    return replace(family, revision=revision, methods=SlidingWindow.methods, seconds_per_value=cost)


WINDOW_FAMILIES: dict[str, Family] = {name: _family(name, kind) for name, kind in WINDOW_CLASSIFIERS.items()}

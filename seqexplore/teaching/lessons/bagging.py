"""Why does bagging afford a wider window? Bias and variance of one tree and of many."""

from typing import Any

from seqexplore.charts.bias_variance import overlay_chart
from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.source import Source
from seqexplore.engine.spec import Spec
from seqexplore.experiments.bias_variance import change, describe_change, setting
from seqexplore.teaching.lessons.lesson import Finding, Lesson, data_control, number_control

_NARROW, _WIDE = 1, 7
_CONTEXTS = [_NARROW, 2, 3, 5, _WIDE]
_REPLICATES = 30
_TREE, _BAG = "window-c45", "window-bagged-c45"


def _spec(data: str, trees: int) -> Spec:
    grids: dict[str, dict[str, Any]] = {
        _TREE: {"input_context": _CONTEXTS, "confidence": [None]},
        _BAG: {"input_context": _CONTEXTS, "n_trees": [trees]},
    }
    if data == "four-cases":  # few and noisy sequences, on which a single tree is unstable
        source = Source(data, options={"labels": 2, "label_dependence": 0.8})
        return Spec(source, Protocol(train_sizes=(60,)), grids, _REPLICATES)
    return Spec(data, Protocol(), grids, _REPLICATES)


def _explain(results: Results) -> Finding:
    tree, bag = (
        [setting(results, learner, input_context=context) for context in (_NARROW, _WIDE)]
        for learner in (_TREE, _BAG)
    )
    excess = change(tree[0], tree[1], "error") - change(bag[0], bag[1], "error")
    tree_narrow, tree_wide, bag_narrow, bag_wide = (each.tally().terms() for each in (*tree, *bag))
    return Finding(
        {1: "tree", 0: "neither", -1: "bag"}[excess.sign],
        f"The tree's error goes from {tree_narrow.error:.1%} to **{tree_wide.error:.1%}**, and the bag's "
        f"from {bag_narrow.error:.1%} to **{bag_wide.error:.1%}**. The tree's change minus the bag's, with "
        f"its 95% interval, is {excess.points()}.",
        f"Each learner was trained on {_REPLICATES} resamples of the data. **Bias** is the share of items "
        "on which their most frequent answer is wrong. **Net variance** is the error that their "
        "disagreement adds to it. A wide window offers a tree many useless neighbours, and which one it "
        "splits on is an accident of the sample. Trees of a bag have different accidents, so a vote can "
        "cancel them. It cannot cancel a mistake that they share, and few trees cancel little. Here, from "
        f"the tree to the bag at IC {_WIDE}, {describe_change(tree[1], bag[1])}",
        overlay_chart(results),
    )


LESSON = Lesson(
    "Why does bagging afford a wider window?",
    "**Bagging** grows many decision trees, each on a random resample of the training data, and lets them "
    "vote. We label sequences with one unpruned tree and with a bag of them, while widening the **input "
    "context** (IC): the items seen on each side.",
    {
        "data": data_control("four-cases", "sample-sounds"),
        "trees": number_control("Trees in the bag", 3, 10, 30, default=30),
    },
    f"Which fares worse when the window widens from IC {_NARROW} to IC {_WIDE}?",
    {"tree": "The single tree", "bag": "The bag", "neither": "Too close to call"},
    _spec,
    _explain,
    "Compare a bag of 3 trees with one of 30. Does the bag help as much on both kinds of data?",
    "bias-variance",
)

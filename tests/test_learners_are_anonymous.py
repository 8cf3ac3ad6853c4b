"""Code above learners/ asks what a learner can do, never which one it is, so a new one works everywhere.

It may still name a learner as a default, or as the subject of a lesson or a paper.
"""

import ast
import re
from pathlib import Path

import pytest

import seqexplore as sx
from seqexplore.learners.parameters import Configurable
from seqexplore.learners.registry import FAMILIES

PACKAGE = Path(sx.__file__).parent
ABOVE = ["engine", "experiments", "charts", "reports", "teaching", "ui", "cli"]
NAMES = {*FAMILIES, "bagged", "boosted", "bagged-", "boosted-", "window-", "order"}
TESTS_OF_TEXT = {"startswith", "endswith", "removeprefix"}


def descendants(kind):
    return {each for child in kind.__subclasses__() for each in (child, *descendants(child))}


# Whatever has a title of its own is a learner. The rest are interfaces that learners share, and so is
# SlidingWindow, which holds every window classifier.
CLASSES = {each.__name__ for each in descendants(Configurable) if "title" in vars(each)}
CLASSES = (CLASSES | {"Bagged", "Boosted"}) - {"SlidingWindow"}


def faults(source):
    tree = ast.parse(source)
    constants = {
        target.id: value
        for node in tree.body
        if isinstance(node, ast.Assign)
        for target, value in unpacked(node.targets[0], node.value)
    }

    def is_a_name(node):
        node = constants.get(node.id, node) if isinstance(node, ast.Name) else node
        if isinstance(node, ast.Tuple | ast.List | ast.Set):
            return any(map(is_a_name, node.elts))
        if isinstance(node, ast.JoinedStr):
            return any(map(is_a_name, node.values))
        return isinstance(node, ast.Constant) and node.value in NAMES

    def is_a_fault(node):
        if isinstance(node, ast.ImportFrom):
            from_learners = re.fullmatch(r"seqexplore(\.learners.*)?", node.module or "")
            return from_learners and any(each.name in CLASSES for each in node.names)
        if isinstance(node, ast.Compare):
            return any(map(is_a_name, [node.left, *node.comparators]))
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in TESTS_OF_TEXT:
            return any(map(is_a_name, node.args))
        return isinstance(node, ast.MatchValue) and is_a_name(node.value)

    return [f"{node.lineno}: {ast.unparse(node)}" for node in ast.walk(tree) if is_a_fault(node)]


def unpacked(target, value):
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return [pair for each in zip(target.elts, value.elts, strict=False) for pair in unpacked(*each)]
    return [(target, value)] if isinstance(target, ast.Name) else []


@pytest.mark.parametrize("layer", ABOVE)
def test_no_layer_above_tests_a_learners_name_or_class(layer):
    paths = sorted((PACKAGE / layer).rglob("*.py"))
    assert paths
    assert [f"{path.name}:{fault}" for path in paths for fault in faults(path.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    "source",
    [
        "from seqexplore.learners.generative.hmm import HMM",
        "from seqexplore import CRF",
        "name == 'crf'",
        "'boosted' in name",
        "'order' in params",
        "name.startswith('window-')",
        "f'bagged-{name}' in FAMILIES",
        "TREES = ('window-c45', 'window-tree')\nname in TREES",
        "match name:\n    case 'hmm': pass",
    ],
)
def test_each_way_to_ask_is_caught(source):
    assert len(faults(source)) == 1


def test_a_learner_may_be_a_subject():
    assert faults("spec = Spec(data, grids={'crf': {'order': [0, 1]}})\nlosses['crf'] < losses['hmm']") == []

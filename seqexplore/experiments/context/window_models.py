"""Looking inside one trained window model: its tree, and what it sees at each step."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from seqexplore.features.windows import LEFT_TO_RIGHT, Window
from seqexplore.learners.solvers.trees import forest
from seqexplore.learners.solvers.trees.forest import Forest
from seqexplore.learners.windows.sliding_window import SlidingWindow


class Step(NamedTuple):
    """One row of the paper's Tables 1 and 2. None stands for padding."""

    position: int
    inputs: list[str | None]  # from left to right
    outputs: list[str | None]  # nearest first
    label: str


def window_steps(items: Sequence[str], labels: Sequence[Any], window: Window) -> list[Step]:
    """What the classifier sees and answers, in the order that it decides."""

    def seen(row: Sequence[Any], position: int, shifts: Sequence[int]) -> list[str | None]:
        return [str(row[position + shift]) if 0 <= position + shift < len(row) else None for shift in shifts]

    order = range(len(items))[:: 1 if window.direction == LEFT_TO_RIGHT else -1]
    return [
        Step(
            at, seen(items, at, window.input_shifts), seen(labels, at, window.output_shifts), str(labels[at])
        )
        for at in order
    ]


def tree_outline(model: SlidingWindow, depth: int = 2, branches: int = 4) -> str | None:
    """The top levels of a single tree as text, the heaviest branches first. None for other models."""
    rule = model.rule_
    if not isinstance(rule, Forest) or len(rule.roots) > 1:
        return None
    return "\n".join([f"all windows{_answer(model, rule, 0)}", *_below(model, rule, 0, depth, branches)])


def _below(model: SlidingWindow, rule: Forest, node: int, depth: int, branches: int) -> Iterator[str]:
    first, count = rule.trees.nodes[node, [forest.FIRST, forest.COUNT]].tolist()
    if not depth or not count:
        return
    children = first + np.argsort(-rule.trees.weights[first : first + count], kind="stable")
    for place, child in enumerate(children[:branches].tolist()):
        last = place == count - 1
        yield f"{'└' if last else '├'}─ {_condition(model, rule, node, child)}{_answer(model, rule, child)}"
        yield from (
            f"{' ' if last else '│'}  {line}" for line in _below(model, rule, child, depth - 1, branches)
        )
    if count > branches:
        yield f"└─ and {count - branches:,} more"


def _condition(model: SlidingWindow, rule: Forest, node: int, child: int) -> str:
    nodes, threshold = rule.trees.nodes, float(rule.trees.thresholds[node])
    attribute, outcome = model.coder_.attributes[nodes[node, forest.ATTRIBUTE]], nodes[child, forest.VALUE]
    name = f"{attribute.name}[{attribute.shift:+d}]" if attribute.shift else f"{attribute.name}[0]"
    if nodes[node, forest.TEST] == forest.BY_VALUE:
        return f"{name} = {attribute.values[outcome]}"
    if nodes[node, forest.TEST] == forest.EQUALS:
        return f"{name} {'=' if outcome else '≠'} {attribute.values[int(threshold)]}"
    return f"{name} {'>' if outcome else '≤'} {model.coder_.in_given_units(attribute, threshold):.4g}"


def _answer(model: SlidingWindow, rule: Forest, node: int) -> str:
    label, start, end, count = rule.trees.nodes[node, [forest.LABEL, forest.START, forest.END, forest.COUNT]]
    share = f"{rule.trees.shares[start:end].max():.0%} of {rule.trees.weights[node]:,.0f}"
    return f"   ({'commonest' if count else 'answer'} {model.classes_[label]}: {share})"

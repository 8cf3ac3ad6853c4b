"""A rule that adds one score per attribute: the form of naive Bayes and of logistic regression."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import scipy.special

from seqexplore.core.disk.arrays import Array, State, offsets_of
from seqexplore.core.jit.decorator import compiled
from seqexplore.features.windows import Windows
from seqexplore.learners.windows.classifier import Rule, damaged_state


def first_rows(arity: Array) -> Array:
    """Attribute a owns the rows `first[a]:first[a + 1]` of the table, whose row 0 is the constant.

    A nominal attribute has a row for an unseen value, then one per value. A number x has three:
    c, u and v, for the score u (x - c) + v (x - c)².
    """
    return 1 + offsets_of(np.where(arity > 0, arity + 1, 3))


@compiled
def _add_scores(cells: Array, starts: Array, reach: Array, arity: Array, table: Array, scores: Array) -> None:
    n_labels = table.shape[1]
    for window in range(len(starts)):
        for label in range(n_labels):
            scores[window, label] = table[0, label]
        first = 1
        for attribute in range(len(reach)):
            value = cells[starts[window] + reach[attribute]]
            if arity[attribute]:
                row = first + 1 + int(value)
                for label in range(n_labels):
                    scores[window, label] += table[row, label]
                first += arity[attribute] + 1
            else:
                for label in range(n_labels):
                    away = value - table[first, label]
                    scores[window, label] += away * (table[first + 1, label] + away * table[first + 2, label])
                first += 3


@dataclass(frozen=True, eq=False)
class Additive(Rule):
    table: Array  # (rows, labels); see `first_rows`
    converged: bool = True

    @classmethod
    def restored(cls, state: Mapping[str, Array], arity: Array, n_labels: int) -> "Additive":
        if "table" not in state or state["table"].shape != (first_rows(arity)[-1], n_labels):
            raise damaged_state()
        return cls(np.array(state["table"], np.float64, order="C"))

    def probabilities(self, windows: Windows) -> Array:
        return scipy.special.softmax(self._scores(windows), axis=1)

    def state(self) -> State:
        return {"table": self.table}

    def _decide(self, windows: Windows) -> Array:
        return self._scores(windows).argmax(axis=1)

    def _scores(self, windows: Windows) -> Array:
        scores = np.empty((windows.size, self.table.shape[1]))
        _add_scores(windows.cells, windows.starts, windows.reach, windows.arity, self.table, scores)
        return scores

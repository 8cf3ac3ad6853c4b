"""A model's scores for the labellings of one sequence, in double precision and with Viterbi's whole table.

Labels are places in `classes_`, and items count from 0. The place after the last label stands for the start.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from seqexplore.core import limits
from seqexplore.core.disk.arrays import Array
from seqexplore.data.inputs import Inputs
from seqexplore.experiments.inspection.learnt_weights import START
from seqexplore.inference.plain import viterbi_table
from seqexplore.inference.triples import Triples
from seqexplore.learners.scorer import Scorer


class Paths:
    """Of order 1. A model without links has zeros for them."""

    def __init__(self, model: Scorer, inputs: Inputs) -> None:
        links, penalties = model.link_scores(), model.link_penalties()
        self.labels, self.start = list(map(str, model.classes_)), len(model.classes_)
        self.items = model.item_scores(inputs).astype(float)
        self._is_linked = links is not None
        self._links = np.zeros((self.start + 2, self.start)) if links is None else links.astype(float)
        self._legal = self._links if penalties is None else self._links + penalties

    @staticmethod
    def of(model: Scorer, inputs: Inputs) -> "Paths":
        triples = model.triple_scores()
        return Paths(model, inputs) if triples is None else _PathsOfOrder2(model, inputs, triples)

    def score(self, path: Sequence[int]) -> float:
        links = self._legal[[self.start, *path[:-1], -1], [*path, path[-1]]]
        return float(self.items[np.arange(len(path)), list(path)].sum() + links.sum())

    @cached_property
    def lattice(self) -> tuple[Array, Array]:
        """For each item and label, the score of the best path that ends there, and its label before."""
        return viterbi_table(self.items, self._legal[:-2], *self._legal[-2:])

    def best(self, length: int | None) -> list[int]:
        """The best path through the first `length` items."""
        best = self.lattice[0][:length]
        path = [int(best[-1].argmax())]
        for t in range(len(best) - 1, 0, -1):
            path.append(self._before(t, path[-1], path[-2] if len(path) > 1 else None))
        return path[::-1]

    def link_terms(self, path: Sequence[int], t: int) -> dict[str, Array]:
        """What each label would score with its neighbours, if it took the place of `path[t]`."""
        if not self._is_linked:
            return {}
        terms = {}
        if t == 0:
            terms["starting the sequence"] = self._links[self.start]
        else:
            terms[f"coming after {self.labels[path[t - 1]]}"] = self._links[path[t - 1]]
        if t == len(path) - 1:
            terms["ending the sequence"] = self._links[-1]
        else:
            terms[f"coming before {self.labels[path[t + 1]]}"] = self._links[:-2, path[t + 1]]
        return terms

    def _before(self, t: int, label: int, following: int | None) -> int:
        """The label before item t, on the best path that has `label` there and then `following`."""
        return int(self.lattice[1][t, label])


class _PathsOfOrder2(Paths):
    def __init__(self, model: Scorer, inputs: Inputs, triples: Triples) -> None:
        super().__init__(model, inputs)
        self._triples = triples

    def score(self, path: Sequence[int]) -> float:
        started = np.array([self.start, *path])
        triples = self._triples.scores(started[:-2], started[1:-1], started[2:])
        return super().score(path) + float(triples.sum(dtype=float))

    @cached_property
    def lattice(self) -> tuple[Array, Array]:
        return self._pairs.max(axis=1), self._pairs.argmax(axis=1)

    def link_terms(self, path: Sequence[int], t: int) -> dict[str, Array]:
        terms, started, every = super().link_terms(path, t), [self.start, *path], np.arange(self.start)
        names = [*self.labels, START]
        for last in range(max(t, 1), min(t + 3, len(path))):  # the item at which the triple ends
            places = range(last - 2, last + 1)
            name = ", ".join("this label" if place == t else names[started[place + 1]] for place in places)
            codes = (every if place == t else started[place + 1] for place in places)
            terms[f"the triple {name}"] = self._triples.scores(*codes).astype(float)
        return terms

    def _before(self, t: int, label: int, following: int | None) -> int:
        onward = 0 if following is None else self._triples.scores(np.arange(self.start + 1), label, following)
        return int(np.argmax(self._pairs[t, :, label] + onward))

    @cached_property
    def _pairs(self) -> Array:
        """At [t, j, k], the score of the best path that has k at item t and j before it."""
        shape = (len(self.items), self.start + 1, self.start)
        limits.check_memory("The trellis of order 2", 8 * int(np.prod(shape)))
        pairs = np.full(shape, -np.inf)
        pairs[0, self.start] = self._legal[self.start] + self.items[0]
        # For each label, its pairs that have a row of weights, after one entry for the best of the others.
        rows = np.vstack([np.zeros(self.start, int), self._triples.rows])
        is_listed = np.vstack([np.ones(self.start, bool), self._triples.rows > 0])
        seconds, firsts = np.nonzero(is_listed.T)
        weights, groups = (
            self._triples.weights[rows[firsts, seconds], : self.start],
            np.flatnonzero(firsts == 0),
        )
        for t in range(1, len(pairs)):
            others = np.where(is_listed[1:], -np.inf, pairs[t - 1]).max(axis=0)
            listed = np.vstack([others, pairs[t - 1]])[firsts, seconds]
            arriving = np.maximum.reduceat(listed[:, None] + weights, groups)
            pairs[t, :-1] = arriving + self._legal[:-2] + self.items[t]
        pairs[-1] += self._legal[-1]
        return pairs

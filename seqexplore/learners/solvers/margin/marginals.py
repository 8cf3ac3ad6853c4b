"""M3N's dual variables: each sequence's marginals μ, stored sparsely.

Only edges are stored. An item lists the pairs (label before, label) that hold mass, and a node's
mass is that of the edges into it, so the least marginal along a path is always an edge's.
"""

from typing import NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array, offsets_of
from seqexplore.core.jit.decorator import compiled

NO_MASS = 1e-13


class Marginals(NamedTuple):
    """Item i's edges are `starts[i] : ends[i]`, with room up to `starts[i + 1]`."""

    starts: Array
    ends: Array
    sources: Array  # int32; before a sequence's first item stands the start, numbered K
    targets: Array  # int32
    masses: Array

    @classmethod
    def of_truth(cls, offsets: Array, labels: Array, n_labels: int) -> "Marginals":
        starts, sources = np.arange(len(labels) + 1, dtype=np.int64), np.roll(labels, 1)
        sources[offsets[:-1]] = n_labels
        return cls(starts, starts[1:].copy(), sources, labels.copy(), np.ones(len(labels)))

    def with_room(self, spare: int) -> "Marginals":
        """A copy with room for `spare` more edges at each item."""
        starts = offsets_of(self.ends - self.starts[:-1] + spare)
        sources, targets = np.zeros((2, starts[-1]), np.int32)
        copy = Marginals(starts, starts[1:] - spare, sources, targets, np.zeros(starts[-1]))
        _copy(self, copy)
        return copy


@compiled
def _copy(old: Marginals, new: Marginals) -> None:
    for item in range(len(old.ends)):
        shift = new.starts[item] - old.starts[item]
        for edge in range(old.starts[item], old.ends[item]):
            new.sources[edge + shift] = old.sources[edge]
            new.targets[edge + shift] = old.targets[edge]
            new.masses[edge + shift] = old.masses[edge]


@compiled
def wrong_mass(mu: Marginals, labels: Array, counts: Array) -> float:
    """Σᵢ E_μ Δ."""
    mass = 0.0
    for item in range(len(labels)):
        for edge in range(mu.starts[item], mu.ends[item]):
            if mu.targets[edge] != labels[item]:
                mass += counts[item] * mu.masses[edge]
    return mass


@compiled
def find_edge(mu: Marginals, item: int, source: int, target: int) -> int:
    """The edge's place, or the item's first free place if it holds no mass."""
    edge = mu.starts[item]
    while edge < mu.ends[item] and (mu.sources[edge] != source or mu.targets[edge] != target):
        edge += 1
    return edge


@compiled
def add_mass(mu: Marginals, item: int, source: int, target: int, delta: float) -> None:
    edge = find_edge(mu, item, source, target)
    if edge == mu.ends[item]:
        mu.sources[edge], mu.targets[edge], mu.masses[edge] = source, target, 0.0
        mu.ends[item] += 1
    mu.masses[edge] += delta
    if mu.masses[edge] < NO_MASS:
        last = mu.ends[item] = mu.ends[item] - 1
        mu.sources[edge], mu.targets[edge] = mu.sources[last], mu.targets[last]
        mu.masses[edge] = mu.masses[last]

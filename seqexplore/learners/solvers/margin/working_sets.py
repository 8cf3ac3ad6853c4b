"""The structured SVM's working sets, as flat arrays."""

from typing import NamedTuple

import numpy as np

from seqexplore.core import limits
from seqexplore.core.disk.arrays import Array, offsets_of
from seqexplore.core.jit.decorator import compiled

_PATIENCE = 5  # visits for which a path without weight is kept


class WorkingSets(NamedTuple):
    """For each sequence, some paths and a distribution α over them. The true path is always first."""

    sizes: Array  # int64 (sequences,)
    slots: Array  # int64 (sequences + 1,): each set's room in `alphas`, `losses` and `idle`
    alphas: Array
    losses: Array  # Δ
    idle: Array  # visits since the path last had weight
    path_starts: Array
    paths: Array  # int16; (slots, length) for each set
    gram_starts: Array
    grams: Array  # float32; (slots, slots) for each set: products of ψ(y) = φ(x, y) − φ(x, truth)

    @classmethod
    def of_truth(cls, lengths: Array, labels: Array) -> "WorkingSets":
        sets = cls._empty(lengths, np.ones_like(lengths), 0)
        sets.alphas[:] = 1
        sets.paths[:] = labels
        return sets

    @classmethod
    def _empty(cls, lengths: Array, sizes: Array, spare: int) -> "WorkingSets":
        rooms = sizes + spare
        slots, path_starts, gram_starts = map(offsets_of, (rooms, rooms * lengths, rooms**2))
        # Twice the size, since the old sets and the new both exist while they are copied.
        limits.check_memory("Keeping the cutting planes", 2 * int(2 * path_starts[-1] + 4 * gram_starts[-1]))
        alphas, losses, idle = np.zeros((3, slots[-1]))
        paths, grams = np.zeros(path_starts[-1], np.int16), np.zeros(gram_starts[-1], np.float32)
        return cls(sizes, slots, alphas, losses, idle, path_starts, paths, gram_starts, grams)

    def with_room(self, lengths: Array, spare: int) -> "WorkingSets":
        """A copy without the paths that have long had no weight, and with `spare` free slots in each set."""
        firsts = self.slots[:-1]
        kept = np.arange(len(self.idle)) < np.repeat(firsts + self.sizes, np.diff(self.slots))
        kept &= self.idle <= _PATIENCE
        kept[firsts] = True
        sets = self._empty(lengths, np.add.reduceat(kept, firsts, dtype=np.int64), spare)
        _copy(self, np.flatnonzero(kept), lengths, sets)
        return sets


@compiled
def _copy(old: WorkingSets, kept: Array, lengths: Array, new: WorkingSets) -> None:
    done = 0
    for sequence in range(len(lengths)):
        length, size = lengths[sequence], new.sizes[sequence]
        base, new_base = old.slots[sequence], new.slots[sequence]
        room, new_room = old.slots[sequence + 1] - base, new.slots[sequence + 1] - new_base
        for j in range(size):
            slot = kept[done + j]
            new.alphas[new_base + j] = old.alphas[slot]
            new.losses[new_base + j] = old.losses[slot]
            new.idle[new_base + j] = old.idle[slot]
            path = old.path_starts[sequence] + (slot - base) * length
            for t in range(length):
                new.paths[new.path_starts[sequence] + j * length + t] = old.paths[path + t]
            row = old.gram_starts[sequence] + (slot - base) * room - base
            for k in range(size):
                new.grams[new.gram_starts[sequence] + j * new_room + k] = old.grams[row + kept[done + k]]
        done += size

"""The figures of a long fit's passes, kept once for all the trials that stop along it."""

from dataclasses import dataclass
from functools import cached_property

from seqexplore.core.disk.arrays import Array, digest, pack_json, unpack_json

Row = dict[str, float]

# A shorter history is simply copied into each trial, as the first release did with all of them.
LONGEST_COPIED = 100


@dataclass(frozen=True, eq=False)
class Passes:
    """The rows grow while the fit runs, and never change after it."""

    rows: list[Row]

    @cached_property
    def key(self) -> str:
        return digest(self.rows)

    def pack(self) -> Array:
        return pack_json(self.rows)

    @classmethod
    def unpack(cls, packed: Array) -> "Passes":
        return cls(unpack_json(packed))

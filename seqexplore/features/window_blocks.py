"""The chosen blocks side by side, as the one row for each item that windows slide over."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from seqexplore.core.disk.arrays import Array, State, nest, pack_json, unnest, unpack_json
from seqexplore.data.inputs import Inputs
from seqexplore.features.blocks.choice import Added, Choice
from seqexplore.features.blocks.names import AUTO, named_in
from seqexplore.features.linear import plan
from seqexplore.features.template import Template, spelling_attributes
from seqexplore.features.window_items import ItemCoder

_SPELLING = "spelling"  # the blocks shape and affixes, which describe only the item at the centre
Named = tuple[str, list[Any]]  # a column's name and its values; a number has none


@dataclass(frozen=True, eq=False)
class BlockCoder:
    """A row holds the data's own columns, then spelling, the word lists, the function and the vectors."""

    own: ItemCoder
    blocks: str = AUTO
    text: list[str] = field(default_factory=list)  # those of the data's columns that are text
    words: list[str] = field(default_factory=list)  # and those that are spelt out
    added: Added = field(default_factory=Added)
    coders: dict[str, ItemCoder] = field(default_factory=dict)

    @classmethod
    def fit(cls, inputs: Inputs, choice: Choice) -> "BlockCoder":
        own = choice.own_inputs(inputs)
        text = [column.name for column in own.columns if column.kind == "text"]
        words: list[str] = []
        if choice.blocks != AUTO and {"shape", "affixes"} & set(named_in(choice.blocks)):
            words = plan([column.compact() for column in own.columns], Template(blocks=choice.blocks))[0]
        coder = cls(
            ItemCoder.fit(own, standardise=True), choice.blocks, text, words, Added.fit(choice, inputs)
        )
        tables = coder._tables(inputs).items()
        return replace(coder, coders={name: ItemCoder.fit(table, standardise=True) for name, table in tables})

    @cached_property
    def columns(self) -> list[Named]:
        vectors = self.added.vectors.names() if self.added.vectors else []
        more = [
            (self.added.prefix(block) + name, values)
            for block, coder in self.coders.items()
            for name, values in coder.columns
        ]
        return [*self.own.columns, *more, *((name, []) for name in vectors)]

    def seen_at(self, shift: int) -> dict[int, Named]:
        """The columns that a window reads at a distance from its centre, by their places in a row."""
        hidden: set[int] = set()
        if ("neighbours" if shift else "word") not in named_in(self.blocks):
            hidden |= {place for place, name in enumerate(self.own.nominal) if name in self.text}
        if shift and self.words:
            first = len(self.own.columns)
            hidden |= set(range(first, first + len(self.coders[_SPELLING].columns)))
        return {place: column for place, column in enumerate(self.columns) if place not in hidden}

    def encode(self, inputs: Inputs) -> Array:
        parts = [self.own.encode(inputs)] if self.own.columns or self.blocks == AUTO else []
        parts += [self.coders[name].encode(table) for name, table in self._tables(inputs).items()]
        parts += [self.added.vectors.transform(inputs)] if self.added.vectors else []
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def in_given_units(self, place: int, number: float) -> float:
        """Undo the standardisation of a numeric column's value. A vector has no units to go back to."""
        for coder in (self.own, *self.coders.values()):
            place -= len(coder.columns)
            if place < 0:  # a coder's numbers come last
                return number if coder.scales is None else number * coder.scales[place] + coder.means[place]
        return number

    def state(self) -> State:
        """All but `own`. Empty for the usual features."""
        if self.blocks == AUTO and not self.coders and not self.added.vectors:
            return {}
        about = [self.text, self.words, [[name, vars(coder)] for name, coder in self.coders.items()]]
        return {"about": pack_json(about), **nest("added", self.added.state())}

    @classmethod
    def restore(cls, own: Mapping[str, Any], state: Mapping[str, Array], choice: Choice) -> "BlockCoder":
        if choice == Choice():
            return cls(ItemCoder(**own))
        text, words, saved = unpack_json(state["about"])
        added, coders = Added.restore(unnest("added", state), choice), {at: ItemCoder(**x) for at, x in saved}
        return cls(ItemCoder(**own), choice.blocks, text, words, added, coders)

    def _tables(self, inputs: Inputs) -> dict[str, Inputs]:
        if not self.words:
            return self.added.tables(inputs)
        words = [column for column in self.own.schema.strings(inputs) if column.name in self.words]
        template = Template(blocks=self.blocks)
        spelling = tuple(each for column in words for each in spelling_attributes(column, template))
        return {_SPELLING: Inputs(inputs.offsets, spelling), **self.added.tables(inputs)}

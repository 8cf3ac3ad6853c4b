"""A learner's choice of blocks, and those of them that come from outside the data, once fitted."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from seqexplore.core.disk.arrays import Array, State, digest, nest, pack_json, unnest, unpack_json
from seqexplore.core.errors import InputError
from seqexplore.data.inputs import Inputs
from seqexplore.features.blocks.function import function_inputs, require_function
from seqexplore.features.blocks.names import AUTO, SOURCES, TEMPLATE, TEMPLATE_PARTS, named_in
from seqexplore.features.blocks.vectors import Vectors, find_vectors, width_of, words_schema
from seqexplore.features.blocks.word_lists import Lists, WordList, read_word_lists
from seqexplore.features.schema import Schema


def own_blocks(inputs: Inputs) -> list[str]:
    """The blocks that this data has by itself."""
    text = [column for column in inputs.columns if column.kind == "text"]
    spelt = any(column.compact().holds_words for column in text)
    blocks = [name for name in TEMPLATE_PARTS if text and (spelt or name in ("word", "neighbours"))]
    others = len(inputs.columns) > len(text) or inputs.numbers is not None or inputs.sparse is not None
    return blocks + ["columns"] * others


@dataclass(frozen=True)
class Choice:
    """A learner's four parameters. Make it with `of`, so that what is not chosen is None."""

    blocks: str = AUTO
    word_lists: Lists | None = None
    function: str | None = None
    embeddings: str | None = None

    @classmethod
    def of(cls, values: Mapping[str, object]) -> "Choice":
        blocks = str(values.get("blocks", AUTO))
        used = {name: values.get(name) for block, name in SOURCES.items() if block in named_in(blocks)}
        for block, name in SOURCES.items():
            if block in blocks.split("+") and used[name] is None:
                raise InputError(
                    f"blocks names {block}, but {name} is not set. Set it, or leave {block} out."
                )
        return cls(blocks, **used)  # type: ignore[arg-type]

    @property
    def adds(self) -> bool:
        return any(getattr(self, name) is not None for name in SOURCES.values())

    def own_inputs(self, inputs: Inputs) -> Inputs:
        """The part of the data that the chosen blocks read. A block with nothing to read is an error."""
        if self.blocks == AUTO:
            return inputs
        names = self.blocks.split("+")
        text = tuple(column for column in inputs.columns if column.kind == "text")
        others = replace(inputs, columns=tuple(each for each in inputs.columns if each.kind != "text"))
        of_text = [name for name in names if name in (TEMPLATE, *TEMPLATE_PARTS)]
        if of_text and not text:
            raise InputError(
                f"The block {of_text[0]} needs a column of text, and this data has none. Use columns."
            )
        if "columns" not in names:
            return Inputs(inputs.offsets, text if of_text else ())
        if not others.columns and inputs.numbers is None and inputs.sparse is None:
            raise InputError("The block columns has nothing to read: this data is text alone. Leave it out.")
        return inputs if of_text else others

    def width(self) -> int:
        """How many numbers the vectors add to an item."""
        return 0 if self.embeddings is None else width_of(self.embeddings)

    def key(self) -> str:
        """Equal only where the added blocks give equal features."""
        lists = [] if self.word_lists is None else read_word_lists(self.word_lists)
        return digest(
            [(each.name, each.content) for each in lists],
            self.embeddings and find_vectors(self.embeddings).revision,
            self.function and uuid.uuid4().hex,  # what a function returns may change at any time
        )


@dataclass(frozen=True, eq=False)
class Added:
    """The word lists, the function and the vectors. Chain and window learners each lay them out."""

    lists: list[WordList] = field(default_factory=list)
    words: Schema | None = None  # where the lists look
    function: str | None = None
    vectors: Vectors | None = None

    @classmethod
    def fit(cls, choice: Choice, inputs: Inputs) -> "Added":
        lists = [] if choice.word_lists is None else read_word_lists(choice.word_lists)
        names = [each.name for each in lists]
        if len(set(names)) < len(names):
            raise InputError(f"Two word lists are called {max(names, key=names.count)}. Rename one.")
        vectors = None if choice.embeddings is None else Vectors.fit(choice.embeddings, inputs)
        return cls(lists, words_schema(inputs, "word_lists") if lists else None, choice.function, vectors)

    @property
    def width(self) -> int:
        return 0 if self.vectors is None else self.vectors.width

    def tables(self, inputs: Inputs) -> dict[str, Inputs]:
        """The lists' and the function's features, by block, in the form of any other input."""
        tables = {}
        if self.words is not None:
            (words,) = self.words.strings(inputs)
            places = tuple(each.places(words, inputs.offsets) for each in self.lists)
            tables["lists"] = Inputs(inputs.offsets, places)
        if self.function is not None:
            tables["function"] = function_inputs(self.function, inputs)
        return tables

    def prefix(self, block: str) -> str:
        """What comes before the names of a block's features."""
        return f"{self.function}: " if block == "function" else ""

    def state(self) -> State:
        """The lists are kept whole. The vectors and the function are not, so they are needed again."""
        state = nest("vectors", self.vectors.state()) if self.vectors else {}
        if self.words is not None:
            state["lists"] = pack_json([vars(self.words), {each.name: each.entries for each in self.lists}])
        return state

    @classmethod
    def restore(cls, state: Mapping[str, Array], choice: Choice) -> "Added":
        words, lists = (None, {}) if choice.word_lists is None else unpack_json(state["lists"])
        return cls(
            [WordList(name, entries) for name, entries in lists.items()],
            words and Schema(**words),
            choice.function and require_function(choice.function),
            Vectors.restore(unnest("vectors", state), choice.embeddings) if choice.embeddings else None,
        )

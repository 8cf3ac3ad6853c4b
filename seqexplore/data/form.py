"""What a model remembers of its training data, so that new files are read as that was."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from seqexplore.core.disk.stored import check_held, require
from seqexplore.data.inputs import InputKind, Inputs


@dataclass(frozen=True)
class Form:
    """Every field is a JSON value, as a model file holds it."""

    kind: InputKind
    columns: list[str]  # those of strings, in order
    text: str | None  # the one of them that holds the tokens
    n_numbers: int
    number_names: list[str] | None
    whole_words: list[str]  # the tokens with punctuation in them, such as "U.S.", which are not to be split
    labels: list[str]
    reading: dict[str, Any] = field(default_factory=dict)  # empty unless the data came from a file or table

    @property
    def takes_text(self) -> bool:
        """Whether an item is one string and nothing else, so that plain text can be labelled."""
        return len(self.columns) == 1 and not self.n_numbers

    def check_stored(self) -> None:
        require(self.text is None or self.text in self.columns)
        require(
            self.n_numbers >= 0 and (self.number_names is None or len(self.number_names) == self.n_numbers)
        )
        if self.reading:
            layout, roles = self.reading["layout"], self.reading["roles"]
            check_held(layout, dict[str, str | bool | int])
            check_held([self.reading["columns"], roles["features"], roles["sequence"]], list[list[str]])
            check_held([roles["label"], roles["token"], roles.get("group")], list[str | None])
            check_held([layout.get(name, "") for name in ("format", "encoding", "separator")], list[str])
            check_held([layout.get("skip", 0), self.reading["named"]], list[int])
            require({roles["label"], roles["token"]} <= {*self.reading["columns"], None})

    @classmethod
    def of(cls, inputs: Inputs, labels: Sequence[Any]) -> "Form":
        text = inputs.text
        words = () if text is None else text.compact().values
        return cls(
            inputs.kind,
            [column.name for column in inputs.columns],
            None if text is None else text.name,
            0 if inputs.numbers is None else inputs.numbers.shape[1],
            None if inputs.number_names is None else list(inputs.number_names),
            [word for word in words if not word.isalnum()],
            list(map(str, labels)),
            dict(inputs.reading or {}),
        )

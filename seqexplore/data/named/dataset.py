"""What is known about a named dataset before it is loaded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from seqexplore.core.errors import InputError
from seqexplore.data.corpus import About, Corpus
from seqexplore.data.download import RemoteFile


@dataclass(frozen=True)
class Option:
    """A number that a generator takes: a whole one where the default is."""

    default: float
    low: float
    high: float
    title: str
    help: str

    @property
    def integer(self) -> bool:
        return isinstance(self.default, int)

    def checked(self, value: Any, place: str) -> float:
        if isinstance(value, Real) and not isinstance(value, bool):
            number = float(value)
            if self.low <= number <= self.high and (number.is_integer() or not self.integer):
                return int(number) if self.integer else number
        kind = "whole number" if self.integer else "number"
        raise InputError(f"{place} is {value!r}. It must be a {kind} from {self.low:,} to {self.high:,}.")


@dataclass(frozen=True, eq=False)
class Dataset:
    """A source of one corpus, with the protocol that experiments on it follow by default."""

    about: About
    build: Callable[..., Corpus]  # takes each file's content in turn, then every option by keyword
    files: tuple[RemoteFile, ...] = ()
    options: Mapping[str, Option] = field(default_factory=dict)
    presets: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # named sets of options
    best_error: Callable[..., float] | None = None  # a generator's least expected item error, given options

    train_size: int | None = None  # sequences in a training sample; None for all
    train_sizes: tuple[int, ...] = ()  # for learning curves
    validation_size: int | float = 0.2  # a count or a share, carved out of the training sample
    separate_validation: int | None = None  # instead, this many sequences from outside the sample
    test_size: int | None = None  # None for the corpus's own test part, or its other folds

    def is_local(self) -> bool:
        """Whether it loads with no download."""
        return all(file.path.is_file() for file in self.files)

    def checked(self, options: Mapping[str, Any]) -> dict[str, float]:
        """Every option, given or default, in its one canonical form."""
        for name in options:
            if name not in self.options:
                known = f"It has: {', '.join(self.options)}." if self.options else "It takes none."
                raise InputError(f"{self.about.title} has no option {name!r}. {known}")
        return {
            name: option.checked(options.get(name, option.default), f"The option {name}")
            for name, option in self.options.items()
        }


def seed_option() -> Option:
    return Option(0, 0, 9_999, "Seed", "Another seed draws other sequences by the same rules.")


def sequences_option(default: int) -> Option:
    return Option(default, 500, 20_000, "Sequences", "How many to draw, for training and testing together.")

"""What is known about a named dataset before it is loaded."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from seqexplore.core.errors import InputError
from seqexplore.core.parameters import Parameter
from seqexplore.data.corpus import About, Corpus
from seqexplore.data.download import RemoteFile


@dataclass(frozen=True, eq=False)
class Dataset:
    """A source of one corpus, with the protocol that experiments on it follow by default."""

    about: About
    build: Callable[..., Corpus]  # takes each file's content in turn, then every option by keyword
    files: tuple[RemoteFile, ...] = ()
    options: Mapping[str, Parameter] = field(default_factory=dict)
    presets: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # named sets of options
    best_error: Callable[..., float] | None = None  # a generator's least expected item error, given options

    train_size: int | None = None  # sequences in a training sample; None for all
    train_sizes: tuple[int, ...] = ()  # for learning curves
    validation_size: int | float = 0.2  # a count or a share, carved out of the training sample
    separate_validation: int | None = None  # instead, this many sequences from outside the sample
    test_size: int | None = None  # None for the corpus's own test part, or its other folds

    def is_local(self) -> bool:
        """Whether it loads with no download."""
        return all(os.path.isfile(file.path) for file in self.files)  # False too where it cannot be read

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


def seed_option() -> Parameter:
    return Parameter(
        0, "Seed", "Another seed draws other sequences by the same rules.", 0, 9_999, integer=True
    )


def sequences_option(default: int) -> Parameter:
    help = "How many to draw, for training and testing together."
    return Parameter(default, "Sequences", help, low=500, high=20_000, integer=True)

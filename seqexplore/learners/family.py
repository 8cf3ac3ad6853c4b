"""A learner as experiments see it: a name, flat parameters and a way to build it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from seqexplore.core.errors import InputError
from seqexplore.learners.base import Learner, Note
from seqexplore.learners.parameters import Parameter

Group = Literal["chain", "window", "ensemble", "custom"]
WINDOW_PREFIX = "Window: "


@dataclass(frozen=True, eq=False)
class Family:
    name: str  # in specs, URLs and the store, so never changed
    title: str
    group: Group
    note: Note
    parameters: Mapping[str, Parameter]  # the main knob first
    build: Callable[..., Learner]  # takes any of the parameters by keyword
    revision: str  # changes whenever results would
    staged: str | None = None  # the parameter whose values `Learner.fit_stages` takes
    # Gives settings that make the same model one spelling, so that they are one trial.
    canonical: Callable[[dict[str, Any]], dict[str, Any]] = dict

    @classmethod
    def of(cls, name: str, learner: type[Learner], group: Group = "chain") -> "Family":
        revision = ".".join(
            str(vars(owner)["revision"]) for owner in learner.__mro__ if "revision" in vars(owner)
        )
        return cls(
            name, learner.title, group, learner.note, learner.parameters(), learner, revision, learner.staged
        )

    @property
    def short_title(self) -> str:
        """Without saying of a classifier that it is in a window."""
        return self.title.removeprefix(WINDOW_PREFIX)

    def default_grid(self, input_kind: str) -> dict[str, list[Any]]:
        grids = {name: each.grid_for.get(input_kind, each.grid) for name, each in self.parameters.items()}
        return {name: list(grid) for name, grid in grids.items() if grid}

    def parameter(self, name: str) -> Parameter:
        if name not in self.parameters:
            raise InputError(f"{self.name} has no parameter {name!r}. It has: {', '.join(self.parameters)}.")
        return self.parameters[name]

    def checked(self, name: str, value: Any) -> Any:
        return self.parameter(name).checked(value, f"{self.title}'s {name}")

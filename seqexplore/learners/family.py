"""A learner as experiments see it: a name, flat parameters and a way to build it."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from typing import Any, Literal

from seqexplore.core.errors import InputError
from seqexplore.core.parameters import Parameter, Role
from seqexplore.learners.base import Learner
from seqexplore.learners.looks import Look
from seqexplore.learners.parameters import Capability, Configurable, Note

Group = Literal["chain", "window", "ensemble", "custom"]
WINDOW_PREFIX = "Window: "
_DECLARED = ("staged", "look", "methods", "capabilities", "member")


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
    # Rewrites settings that give the same model to one form, so that it is trained only once.
    canonical: Callable[[dict[str, Any]], dict[str, Any]] = dict
    look: Look | None = None
    methods: str = ""
    capabilities: Set[Capability] = frozenset()
    member: str | None = None  # the name of the family that this one bags or boosts
    # To learn from one value of one window, once. Without it, the time is guessed from the memory.
    seconds_per_value: float | None = None

    @classmethod
    def of(cls, name: str, learner: type[Configurable], group: Group = "chain") -> "Family":
        """All that a class declares. Its revision is made of its own and those of its bases."""
        revisions = [str(vars(base)["revision"]) for base in learner.__mro__ if "revision" in vars(base)]
        title, note, parameters = learner.title, learner.note, learner.parameters()
        declared = {each: getattr(learner, each) for each in _DECLARED}
        return cls(name, title, group, note, parameters, learner, ".".join(revisions), **declared)

    def has(self, capability: Capability) -> bool:
        return capability in self.capabilities

    def name_of(self, role: Role) -> str | None:
        """What this learner calls the parameter with a role, if it has one."""
        return next((name for name, each in self.parameters.items() if each.role == role), None)

    @property
    def short_title(self) -> str:
        """The title without "Window: " before it."""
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

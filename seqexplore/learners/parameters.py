"""What a learner declares about itself. Everything above `learners/` asks this, never its name or class."""

import dataclasses
import inspect
import re
import textwrap
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, dataclass_transform

from sklearn.base import BaseEstimator

from seqexplore.core.parameters import Parameter
from seqexplore.learners.looks import Look

Capability = Literal[
    "scores",  # for each label of each item, which can be taken apart: it is a `Scorer`
    "probabilities",  # for each label of each item: it is `Probabilistic`
    "emissions",  # its scores are counted log probabilities and means, not trained weights
    "window",  # it labels one item at a time, from a sliding window
    "single tree",  # what it learns is one tree, which can be printed
    "binary tests",  # its trees ask only yes-or-no questions
    "boosting",  # its history has a row for each round that was really used
    "neural",  # it needs PyTorch, and training it again may round differently, so its weights are stored
]

# What a model file may name. By bare name, so that a class can move to another module and old files open.
OWN_CLASSES: dict[str, type["Configurable"]] = {}


@dataclass(frozen=True)
class Note:
    """What a student is told about a learner."""

    idea: str
    formula: str  # LaTeX
    knob: str
    wins: str
    caveat: str = ""  # what makes a comparison with other learners on text uneven


def parameter(default: Any, title: str, help: str, *, positional: bool = False, **details: Any) -> Any:
    """Declare a constructor argument of a `Configurable`. `details` are the fields of `Parameter`.

    It takes only whole numbers if its default is an int, so write 1.0 for one that takes any.
    """
    details.setdefault("integer", type(default) is int)
    declared = Parameter(default, title, help, **details)
    return field(default=default, kw_only=not positional, metadata={"parameter": declared})


def seed_parameter() -> Any:
    help = "Fixes every random choice."
    return parameter(0, "seed", help, low=0, high=2**32 - 1, choices=(None,), role="seed")


def columns_parameter() -> Any:
    return parameter("", "columns", "The input columns to use, with commas between. Empty means all.")


def input_context_parameter(default: int | str, help: str, **details: Any) -> Any:
    title = "input context (IC)"
    return parameter(default, title, help, low=0, high=50, integer=True, role="input_context", **details)


def order_parameter(highest: int = 1) -> Any:
    more = " With 2 it is scored with the two before it." if highest == 2 else ""
    return parameter(
        1,
        "Markov order (OC)",
        "The output context: with 1 each label is scored with the one before it, and with 0 on its own."
        + more,
        low=0,
        high=highest,
        role="output_context",
        if_higher="" if highest == 2 else "For order 2, use the CRF, the averaged perceptron or the HMM.",
    )


@dataclass_transform(eq_default=False, field_specifiers=(field,))
class Configurable(BaseEstimator):
    """A scikit-learn estimator whose annotated class attributes are its constructor's arguments."""

    title: ClassVar[str]
    note: ClassVar[Note]
    look: ClassVar[Look | None] = None  # without one, charts choose by its name
    # For a report. Learners with one sentence share it: {learners} lists them, and {features} their features.
    methods: ClassVar[str] = ""
    capabilities: ClassVar[Set[Capability]] = frozenset()  # a subclass adds to those that it inherits
    # Raise it with any change that alters results: stored trials are keyed by it.
    revision: ClassVar[int]
    member: ClassVar[str | None] = None  # the name of the learner that it always bags or boosts
    staged: ClassVar[str | None] = None  # the parameter for which one fit yields every value

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        written = inspect.cleandoc(cls.__doc__ or "")
        dataclass(cls, repr=False, eq=False, init="__init__" not in vars(cls))
        cls.capabilities = {each for owner in cls.__mro__ for each in vars(owner).get("capabilities", ())}
        if cls.__module__.startswith("seqexplore."):
            OWN_CLASSES[cls.__name__] = cls
        cls.__doc__ = _with_parameters(written, cls.parameters())

    def has(self, capability: Capability) -> bool:
        """Whether this model has something that a page or a chart may use.

        Parameters
        ----------
        capability : str
            "scores", "probabilities", "emissions", "window", "single tree", "binary tests", "boosting" or
            "neural".

        Returns
        -------
        bool

        Examples
        --------
        >>> sx.CRF().has("probabilities"), sx.M3N().has("probabilities")
        (True, False)
        """
        return capability in self.capabilities

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        """The declared parameters, with their ranges, default grids, roles and help.

        Returns
        -------
        dict of str to Parameter
            The class's own come before those that it inherits.
        """
        fields = dataclasses.fields(cls)
        declared = {each.name: each.metadata["parameter"] for each in fields if each.metadata}
        names = [name for owner in cls.__mro__ for name in vars(owner) if name in declared]
        return {name: declared[name] for name in names}

    def check_parameters(self) -> None:
        """Raise `InputError` if a parameter has a value that it does not take. `fit` does this first."""
        for name, declared in self.parameters().items():
            given = getattr(self, name)
            checked = self._checked(name, declared)
            if type(checked) is not type(given):
                setattr(self, name, checked)  # numba would compile again for each new type

    def _checked(self, name: str, declared: Parameter) -> Any:
        return declared.checked(getattr(self, name), f"{type(self).__name__}'s {name}")


def _with_parameters(docstring: str, parameters: Mapping[str, Parameter]) -> str:
    """Add the declared parameters to a docstring, after any that it describes itself."""
    opening, *sections = re.split(r"\n\n(?=(?:Attributes|Notes|Examples)\n---)", docstring)
    if parameters and "Parameters\n---" not in opening:
        opening += "\n\nParameters\n----------"
    for name, each in parameters.items():
        help = textwrap.indent(textwrap.fill(each.help, 84), "    ")
        opening += f"\n{name} : {each.allowed()}, default {each.default!r}\n{help}"
    return "\n\n".join([opening, *sections])

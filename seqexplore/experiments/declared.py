"""What learners declare of their parameters. A study may hold learners that this process lacks."""

from collections.abc import Iterable, Mapping
from typing import Any

from seqexplore.core.parameters import Parameter, Role
from seqexplore.learners.registry import FAMILIES


def declaration(learner: str, name: str) -> Parameter:
    """An unknown learner's parameter is taken to have the role that others of its name have."""
    if learner in FAMILIES and name in FAMILIES[learner].parameters:
        return FAMILIES[learner].parameters[name]
    usual = (each.parameters[name].role for each in FAMILIES.values() if name in each.parameters)
    return Parameter(None, name, "", role=next(usual, None))


def roles(learner: str, names: Iterable[str]) -> dict[Role, str]:
    """Which of these parameters plays each role."""
    return {role: name for name in names if (role := declaration(learner, name).role)}


def values_by_role(learner: str, params: Mapping[str, Any]) -> dict[Role, Any]:
    return {role: params[name] for role, name in roles(learner, params).items()}


def markov_order(learner: str, names: Iterable[str]) -> str | None:
    """The parameter, if any, that stands in for an output context: it links labels, and feeds none back."""
    name = roles(learner, names).get("output_context")
    return None if name == "output_context" else name

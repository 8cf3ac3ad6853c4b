"""A rough guess at how long some fits will take, before any of them has run."""

from collections.abc import Iterable

from seqexplore.engine.fitting import Fit
from seqexplore.engine.plan import Plan
from seqexplore.engine.results import Results

# A fit goes over its features and its weights a few dozen times, so its time follows the memory that it
# needs. docs/app.md says how well.
_SECONDS_TO_START = 0.02
_SECONDS_PER_BYTE = 0.025e-6
_CHEAP_CHOICES = ("blocks", "word_lists")


def missing_fits(plan: Plan, results: Results) -> list[Fit]:
    return [fit for fit in plan.fits if any(key not in results.outcomes for key in fit.stages)]


def cpu_seconds(plan: Plan, fits: Iterable[Fit]) -> float | None:
    """Seconds on one core, compiling aside. None if any of the fits is of a kind that cannot be guessed."""
    total = 0.0
    for fit in fits:
        if not _is_ordinary(fit):
            return None
        total += _SECONDS_TO_START + _SECONDS_PER_BYTE * plan.memory[fit] * _length(fit)
    return total


def _is_ordinary(fit: Fit) -> bool:
    """A choice by name, such as a kernel or an encoder, can change the cost a hundredfold."""
    family = fit.family
    return (
        family.group in ("chain", "window")
        and "neural" not in family.capabilities
        and not any(
            isinstance(value, str) and value != declared.default and declared.role is None
            for name, value in fit.params.items()
            if name not in _CHEAP_CHOICES
            for declared in [family.parameter(name)]
        )
    )


def _length(fit: Fit) -> float:
    """How many times longer than usual it goes on, for a learner that is told how many rounds to make."""
    declared = fit.family.parameter(fit.family.staged) if fit.family.staged else None
    if declared is None or not declared.integer:  # a tree's stages are degrees of pruning, not rounds
        return 1
    return max(1, max(fit.stages.values()) / max([declared.default, *declared.grid]))

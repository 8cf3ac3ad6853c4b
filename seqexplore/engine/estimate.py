"""A rough guess at how long some fits will take, before any of them has run."""

from collections.abc import Iterable

from seqexplore.core.parameters import Role
from seqexplore.data.inputs import Inputs
from seqexplore.engine.fitting import Fit
from seqexplore.engine.plan import Plan
from seqexplore.engine.results import Results
from seqexplore.features.window_items import MAX_LOOSE_FEATURES

# A fit goes over its features and its weights a few dozen times, so its time follows the memory that it
# needs. Window classifiers have a rule of their own. Measured CPU time, as a multiple of the estimate:
#   the default sweep on digits and sample-sounds                                         0.4
#   the paper's four classifiers on sample-sounds, sample-tagging, nettalk, protein, ocr  0.6 to 0.8
#   the same on digits, where trees must sort numbers                                     1.4
#   scikit-learn's bagged trees on digits and on sample-sounds                            0.1 and 0.9
_SECONDS_TO_START = 0.02
_SECONDS_PER_BYTE = 0.025e-6
_SECONDS_TO_LABEL = 50e-9  # for each value of a window
_CHEAP_CHOICES = ("blocks", "word_lists")


def missing_fits(plan: Plan, results: Results) -> list[Fit]:
    return [fit for fit in plan.fits if any(key not in results.outcomes for key in fit.stages)]


def cpu_seconds(plan: Plan, fits: Iterable[Fit]) -> float | None:
    """Seconds on one core, compiling aside. None if any of the fits is of a kind that cannot be guessed."""
    total = 0.0
    for fit in fits:
        if not _is_ordinary(fit):
            return None
        if fit.family.seconds_per_value is None:
            total += _SECONDS_TO_START + _SECONDS_PER_BYTE * plan.memory[fit] * _length(fit)
        else:
            total += _window_seconds(plan.corpus.X, fit, fit.family.seconds_per_value)
    return total


def _window_seconds(inputs: Inputs, fit: Fit, seconds_per_value: float) -> float:
    """Each round reads every value of every training window, and labelling reads the windows once more."""
    family, split = fit.family, fit.split

    def setting(role: Role) -> int:
        name = family.name_of(role) or ""
        return fit.params.get(name, family.parameters[name].default)

    numbers = 0 if inputs.numbers is None else inputs.numbers.shape[1]
    per_item = len(inputs.columns) + numbers + min(len(inputs.sparse_names), MAX_LOOSE_FEATURES)
    per_window = per_item * (2 * setting("input_context") + 1) + setting("output_context")
    per_sequence = per_window * inputs.n_items / len(inputs)
    labelled = len(split.test) + (len(split.train) + len(split.validation)) * (fit.replicate is None)
    learning = seconds_per_value * len(split.train) * _rounds(fit)
    labelling = _SECONDS_TO_LABEL * labelled * setting("beam")
    return _SECONDS_TO_START / 2 + per_sequence * (learning + labelling)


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
    if fit.family.staged is None:
        return 1
    declared = fit.family.parameter(fit.family.staged)
    return max(1, _rounds(fit) / max([declared.default, *declared.grid]))


def _rounds(fit: Fit) -> int:
    """Its most iterations or trees. A single tree's stages are degrees of pruning, not rounds."""
    staged = fit.family.staged
    return max(fit.stages.values()) if staged and fit.family.parameter(staged).integer else 1

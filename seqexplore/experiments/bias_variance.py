"""Bias and variance along an axis, from the stored predictions of bootstrap replicates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from seqexplore.analysis.decomposition import TERMS, Unit, VoteCounts, extreme_sequences, tally
from seqexplore.analysis.estimates import Estimate
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import Array, digest
from seqexplore.core.errors import InputError
from seqexplore.core.parameters import Parameter
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results, require_replicates, require_results
from seqexplore.engine.sample import Sample
from seqexplore.engine.storage.trial import Trial, describe, format_value
from seqexplore.experiments.comparing.mistakes import tokens_of
from seqexplore.experiments.declared import declaration, markov_order
from seqexplore.experiments.derived import remembered
from seqexplore.learners.registry import FAMILIES

SIZE = "size"  # the axis of training sizes
OUTPUT_CONTEXT = "output_context"
BEAM = "beam"


@dataclass(frozen=True, eq=False, repr=False)
class Replicates:
    """The finished trials of one learner with one setting on one sample."""

    trials: Sequence[Trial]
    sample: Sample

    @property
    def learner(self) -> str:
        return self.trials[0].learner

    @property
    def params(self) -> Mapping[str, Any]:
        return self.trials[0].params

    @property
    def truth(self) -> Truth:
        return self.sample.truth["test"]

    @property
    def _reuse_key_(self) -> object:
        return self.trials[0], digest([trial.key for trial in self.trials])

    def at(self, axis: str) -> Any:
        """Its value on an axis; `...` where its learner has no such parameter."""
        if axis == SIZE:
            return self.sample.size
        return self.params.get(_parameter_among(axis, self.learner, self.params) or "", ...)

    def predictions(self, part: str = "test") -> Array:
        """(replicates, items), numbered as `truth.names`."""
        return np.stack([trial.predictions[part] for trial in self.trials])

    def tally(self, unit: Unit = "item") -> VoteCounts:
        key = ("tally", digest([trial.key for trial in self.trials]), repr(unit))
        return remembered(key, lambda: tally(self.predictions(), self.truth, unit))

    def __repr__(self) -> str:
        return f"<{len(self.trials)} replicates of {self.learner}({describe(self.params)})>"


def parameter_for(axis: str, parameters: Mapping[str, Parameter]) -> str | None:
    """Which of a learner's parameters lies along an axis: the one of that name, or else of that role."""
    if axis in parameters:
        return axis
    return next((name for name, each in parameters.items() if each.role == axis), None)


def _parameter_among(axis: str, learner: str, names: Iterable[str]) -> str | None:
    return parameter_for(axis, {name: declaration(learner, name) for name in names})


def settings(results: Results, **fixed: Any) -> list[Replicates]:
    """The settings that have trials on the first fold, in grid order. `fixed` picks parameters or `size`."""
    for axis, value in fixed.items():
        _check_fixed(results, axis, value)
    found: dict[tuple[str, int, str], list[Trial]] = {}
    for trial in results.trials:
        if results.samples[trial.sample].fold == results.samples[0].fold:
            found.setdefault((trial.learner, trial.sample, repr(trial.params)), []).append(trial)
    order: dict[tuple[str, int, str], None] = dict.fromkeys(
        (slot.learner, slot.sample, repr(slot.params)) for slot in results.slots if not slot.replicate
    )
    groups = [Replicates(found[key], results.samples[key[1]]) for key in order if key in found]
    return [group for group in groups if _matches(group, fixed)]


def setting(results: Results, learner: str, **fixed: Any) -> Replicates:
    """The replicates of one setting, as in `setting(results, "window-c45", output_context=2)`."""
    require_replicates(results)
    results.require_learner(learner)
    found = [each for each in settings(results, **fixed) if each.learner == learner]
    if len(found) != 1:
        raise InputError(
            f"{len(found)} finished settings of {learner!r} have {describe(fixed) or 'no fixed values'}. "
            f"Give one value for each of: {', '.join(axes(results))}."
        )
    return found[0]


def axes(results: Results) -> dict[str, list[Any]]:
    """What the experiment varies, with the values of each: parameters, and `size`."""
    require_results(results)
    found: dict[str, list[Any]] = {}
    for grid in results.spec.grids.values():
        for name, values in grid.items():
            if len(values) > 1:
                found[name] = list(dict.fromkeys([*found.get(name, []), *values]))
    if OUTPUT_CONTEXT in found:
        orders = {markov_order(learner, grid) for learner, grid in results.spec.grids.items()}
        found = {name: values for name, values in found.items() if name not in orders}
    sizes = list(dict.fromkeys(sample.size for sample in results.samples))
    return found | ({SIZE: sizes} if len(sizes) > 1 else {})


def place_of(results: Results, chosen: Replicates) -> dict[str, Any]:
    """A setting's value on each axis along which its learner varies."""
    return {axis: chosen.at(axis) for axis in axes(results.only(chosen.learner))}


def along(results: Results, axis: str, **fixed: Any) -> list[tuple[Any, Replicates]]:
    """Each learner's settings with their values on an axis. One that lacks the axis stands at every value."""
    varied = axes(results)
    if axis not in list(varied):
        raise InputError(f"These results do not vary {axis!r}. They vary: {', '.join(varied) or 'nothing'}.")
    if loose := [name for name in varied if name != axis and name not in fixed]:
        raise InputError(
            f"These results also vary {loose[0]}. Fix it, as in {loose[0]}={varied[loose[0]][0]!r}."
        )
    return [
        (value, each)
        for each in settings(results, **fixed)
        for value in (varied[axis] if each.at(axis) is ... else [each.at(axis)])
    ]


def term_table(results: Results, axis: str | None = None, unit: Unit = "item", **fixed: Any) -> pd.DataFrame:
    """Split the test error into bias and variance, along one thing that the experiment varies.

    Parameters
    ----------
    results : Results
        What `run` returned for a spec with replicates.
    axis : str, optional
        A parameter or "size"; by default the first that varies and is not fixed.
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".
    **fixed
        One value for each other parameter that varies, or for `size`, as in `input_context=1`.

    Returns
    -------
    DataFrame
        A row for each `learner`, value of the axis (in a column named after it) and `term`: the term's
        `value`, and the number of `replicates` behind it. `replicate_margin` is half the width of a 95%
        interval for what more replicates could change; `margin` adds what other test sequences could.

    Examples
    --------
    >>> grids = {"window-c45": {"output_context": [0, 1]}}
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids, replicates=3), progress=False)
    >>> sx.bias_variance(results)["term"].head(3).tolist()
    ['error', 'bias', 'unbiased_variance']
    """
    require_replicates(results)
    axis = axis or next((name for name in axes(results) if name not in fixed), None)
    placed = along(results, axis, **fixed) if axis else [(None, each) for each in settings(results, **fixed)]
    numeric = all(isinstance(value, Real) and not isinstance(value, bool) for value, _ in placed)
    rows = [
        (each.learner, value if numeric else format_value(value), len(each.trials), *row)
        for value, each in placed
        for row in each.tally(unit).intervals().itertuples(index=False)
    ]
    columns = ["learner", axis or "", "replicates", "term", "value", "replicate_margin", "margin"]
    return pd.DataFrame(rows, columns=columns).drop(columns="", errors="ignore")


def extreme_table(
    results: Results, learner: str, kind: str = "unstable", unit: Unit = "item", **fixed: Any
) -> pd.DataFrame:
    """The test sequences that best show bias or variance at one setting.

    Parameters
    ----------
    results : Results
        What `run` returned for a spec with replicates.
    learner : str
        A learner's name in the results, such as "window-c45".
    kind : str, default "unstable"
        "biased" (steadily wrong), "unstable" (the replicates differ) or "unlucky" (they move from one
        wrong answer to another).
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".
    **fixed
        One value for each parameter that varies, or for `size`, as in `output_context=2`.

    Returns
    -------
    DataFrame
        Up to ten rows, the highest `score` first: the `sequence`, numbered from 0 within the test data,
        its `length`, and its `error`, `bias`, `unbiased_variance`, `biased_variance`, `unlucky_variance`
        and `net_variance`.

    Examples
    --------
    >>> grids = {"window-c45": {"output_context": [0, 1]}}
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids, replicates=3), progress=False)
    >>> len(sx.extreme_sequences(results, "window-c45", "biased", output_context=1))
    10
    """
    return extreme_sequences(setting(results, learner, **fixed).tally(unit), kind)


def change(before: Replicates, after: Replicates, term: str, unit: Unit = "item") -> Estimate:
    """After minus before, paired by test sequence and by replicate."""
    return after.tally(unit).estimate(term) - before.tally(unit).estimate(term)


@reused
def describe_change(before: Replicates, after: Replicates, unit: Unit = "item") -> str:
    """What happens to bias, net variance and error, as the rest of a sentence."""
    bias, variance, error = (
        f"{TERMS[term]} {change(before, after, term, unit).change()}"
        for term in ("bias", "net_variance", "error")
    )
    return f"{bias}; {variance}; and {error}."


def sequence_name(results: Results, chosen: Replicates, sequence: int) -> str:
    tokens = tokens_of(results, chosen.trials[0].sample, sequence)
    if tokens is None:
        return f"test sequence {sequence}"
    text = ("" if all(len(token) == 1 for token in tokens) else " ").join(tokens)
    return f"“{text[:50]}{'…' if len(text) > 50 else ''}”"


def _check_fixed(results: Results, axis: str, value: Any) -> None:
    known = [SIZE, OUTPUT_CONTEXT, BEAM, *chain.from_iterable(results.spec.grids.values())]
    if axis not in known:
        varied = ", ".join(axes(results)) or "nothing"
        raise InputError(f"These results have no {axis!r} to fix. They vary: {varied}.")
    values = _values_along(results, axis)
    if not (value is None or np.isscalar(value)) or value not in values:
        remedy = f"Give one value of: {', '.join(map(repr, values))}" if values else "Leave it out"
        raise InputError(f"These results have no {axis}={value!r}. {remedy}.")


def _values_along(results: Results, axis: str) -> list[Any]:
    """The values at which an axis may be fixed: those of the grids, of their trials, and the defaults."""
    if axis == SIZE:
        return list(dict.fromkeys(sample.size for sample in results.samples))
    values = []
    for learner, grid in results.spec.grids.items():
        declared = FAMILIES[learner].parameters if learner in FAMILIES else {}
        if name := _parameter_among(axis, learner, grid):
            own = (slot for slot in results.slots if slot.learner == learner and not slot.replicate)
            values += [*grid[name], *(slot.params[name] for slot in own)]
        elif name := parameter_for(axis, declared):
            values.append(declared[name].default)
    return list(dict.fromkeys(values))


def _matches(group: Replicates, fixed: Mapping[str, Any]) -> bool:
    if fixed.get(SIZE, group.sample.size) != group.sample.size:
        return False
    wanted = {_parameter_among(axis, group.learner, group.params): value for axis, value in fixed.items()}
    params = {name: wanted.get(name, value) for name, value in group.params.items()}
    if params == group.params or group.learner not in FAMILIES:
        return params == group.params
    # Settings that give the same model (both directions at OC 0) are one trial, which matches each of them.
    family = FAMILIES[group.learner]
    defaults = {name: each.default for name, each in family.parameters.items()}
    return family.canonical(defaults | params) == family.canonical(defaults | dict(group.params))

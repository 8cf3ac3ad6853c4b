"""What a lesson is made of, and the pieces that several share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from seqexplore.analysis import significance
from seqexplore.charts.sequences import LabelledSequence
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.parameters import Parameter
from seqexplore.data.datasets import DATASETS
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.engine.trial import Trial


class Finding(NamedTuple):
    """What the experiment showed. The texts are Markdown, and every number in them is measured."""

    answer: str  # one of the lesson's `choices`
    measured: str
    why: str
    chart: Chart
    example: LabelledSequence | None = None


@dataclass(frozen=True, eq=False)
class Lesson:
    question: str
    setting: str  # Markdown: all that a student needs to make the prediction
    controls: Mapping[str, Parameter]
    prompt: str
    choices: Mapping[str, str]
    spec: Callable[..., Spec]  # takes each control's value by keyword
    explain: Callable[[Results], Finding]  # takes the finished results
    try_next: str
    page: str  # where to go deeper


def data_control(*names: str) -> Parameter:
    return Parameter.among("Data", {name: DATASETS[name].about.title for name in names}, names[0])


def number_control(title: str, *numbers: int, default: int, help: str = "") -> Parameter:
    return Parameter.among(title, {number: str(number) for number in numbers}, default, help)


def size_control(*sizes: int, default: int) -> Parameter:
    help = "Some are held out as validation data, on which settings are chosen."
    return number_control("Training sequences", *sizes, default=default, help=help)


def chosen_trial(results: Results, learner: str, **params: Any) -> Trial:
    """The learner's trial with the least validation loss, among those with the given parameters."""
    trials = [t for t in results.trials if t.learner == learner and params.items() <= t.params.items()]
    return min(trials, key=lambda trial: results.loss(trial, "validation"))


def contest(results: Results, trials: Mapping[str, Trial]) -> tuple[int, str]:
    """The first of two named trials against the second on test data, and that as a sentence.

    1 means that the first is better, -1 worse, and 0 not distinguishable.
    """
    predictions = {name: trial.predictions["test"] for name, trial in trials.items()}
    pair = significance.compare(results.spec.measure, results.samples[0].truth["test"], predictions).iloc[0]
    sign = (1 if pair["difference"] < 0 else -1) if pair["distinguishable"] else 0
    sentence = significance.verdict(pair).removesuffix(".")
    return sign, f"{sentence[0].upper()}{sentence[1:]} (a 95% interval)."


def place_in(values: list[Any], value: Any) -> str:
    return {0: "first", len(values) - 1: "last"}.get(values.index(value), "between")

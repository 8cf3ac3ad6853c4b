"""What a lesson is made of, and the pieces that several share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from seqexplore.analysis import significance
from seqexplore.analysis.estimates import ROUNDING
from seqexplore.charts.sequences import LabelledSequence
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.errors import InputError
from seqexplore.core.parameters import Parameter
from seqexplore.data.datasets import DATASETS
from seqexplore.engine.results import Results, require_results
from seqexplore.engine.spec import Spec
from seqexplore.engine.trial import Trial

CLOSE = 0.01  # mean losses that differ by less are "within one point"


class Finding(NamedTuple):
    """What a lesson's experiment showed. The texts are Markdown, and every number in them is measured.

    Parameters
    ----------
    answer : str
        The key of the lesson's choice that came true.
    measured : str
        The figures behind the answer.
    why : str
        The explanation.
    chart : Chart
        The figures as a chart.
    example : LabelledSequence or None
        Where two models are compared, the test sequence on which they differ most.
    """

    answer: str
    measured: str
    why: str
    chart: Chart
    example: LabelledSequence | None = None


@dataclass(frozen=True, eq=False)
class Lesson:
    """A question, the small experiment that answers it, and an explanation written from the results.

    `sx.LESSONS` holds the lessons by name, in teaching order. None needs a download.

    Parameters
    ----------
    question : str
        The lesson's title.
    setting : str
        In Markdown, all that a student needs to make a prediction.
    controls : dict
        What a student may change, by name. Each has a `title`, its `options` and a `default`.
    prompt : str
        What the student is to predict.
    choices : dict
        The possible predictions, each a key with its words.
    spec : callable
        Takes a value for each control by keyword, and returns the `Spec` to run.
    explain : callable
        Takes that spec's finished results, and returns a finding with `answer`, `measured`, `why`,
        `chart` and `example`.
    try_next : str
        A change of the controls that is worth trying.
    page : str
        The page of the app that goes deeper.

    Examples
    --------
    >>> lesson = sx.LESSONS["label-bias"]
    >>> {name: control.default for name, control in lesson.controls.items()}
    {'rare': 0.3, 'context': 3}
    >>> finding = lesson.explain(sx.run(lesson.spec(rare=0.3, context=3), progress=False))
    >>> print(lesson.prompt, lesson.choices[finding.answer])
    Which makes fewer mistakes? The CRF
    """

    question: str
    setting: str
    controls: Mapping[str, Parameter]
    prompt: str
    choices: Mapping[str, str]
    spec: Callable[..., Spec]
    explain: Callable[[Results], Finding]
    try_next: str
    page: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "explain", partial(_once_finished, self.explain))


def _once_finished(explain: Callable[[Results], Finding], results: Results) -> Finding:
    require_results(results)
    if results.provisional:
        raise InputError(
            f"These results are {results.provisional}. Run the lesson's experiment to its end for an answer."
        )
    return explain(results)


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
    ending = " (a 95% interval)." if abs(pair["difference"]) >= ROUNDING else "."  # a tie has none
    return sign, f"{sentence[0].upper()}{sentence[1:]}{ending}"

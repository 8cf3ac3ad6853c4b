"""A lesson, and what its experiment showed."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from seqexplore.charts.sequences import LabelledSequence
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.disk.folders import app_folder
from seqexplore.core.parameters import Parameter
from seqexplore.engine.spec import Spec

TERMS_NOTE = (
    "**Error** is the share of wrong labels. **Loss** (average loss) is that share in each sequence, "
    "averaged. **Test data** only measures. Figures are rounded, so they may not add up exactly."
)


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
        Where two models are compared, the test sequence that most favours the one with the lower loss.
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
    sketch : callable
        Takes the controls' values as `spec` does, and returns a chart with question marks for results.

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
    explain: Callable[..., Finding]
    try_next: str
    page: str
    sketch: Callable[..., Chart]


def app_pages() -> list[str]:
    """The pages that a lesson can lead to, as their addresses spell them."""
    return sorted(each.stem.replace("_", "-") for each in (app_folder() / "pages").glob("*.py"))


def every_setting(controls: Mapping[str, Parameter]) -> Iterator[dict[str, Any]]:
    for values in product(*(control.options for control in controls.values())):
        yield dict(zip(controls, values, strict=True))


def led_by(words: str, markdown: str) -> str:
    """Some Markdown after a few words in bold; nothing where it is empty."""
    starts_a_block = re.match(r"[-*+] |\d+\. |[|>#]|```", markdown)
    return markdown and f"**{words}.**" + ("\n\n" if starts_a_block else " ") + markdown

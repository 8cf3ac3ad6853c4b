"""The [view] of a lesson file: its chart, and the same with question marks before the run."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from seqexplore import plot
from seqexplore.analysis.decomposition import TERMS
from seqexplore.analysis.measures import measure_named
from seqexplore.charts.sequences import LabelledSequence
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.errors import InputError
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.engine.storage.trial import format_value
from seqexplore.learners.registry import family
from seqexplore.teaching.lessons import figures
from seqexplore.teaching.lessons.measured import Model, Pick
from seqexplore.teaching.lessons.slips import entry, require_among

_CONTEST = "contest"
_OWN: dict[str, Callable[..., Chart]] = {
    "learning_curve": figures.learning_curve_chart,
    "ensemble_gain": figures.ensemble_gain_chart,
    "known_and_new": figures.known_and_new_chart,
}


@dataclass(frozen=True)
class View:
    chart: str
    title: str
    caption: str
    keywords: Mapping[str, Any]

    @classmethod
    def read(cls, entries: Mapping[str, Any], spec: Spec, picks: Mapping[str, Pick]) -> "View":
        texts = {"chart": _CONTEST, "title": "", "caption": ""}
        chart, title, caption = (entry(entries, name, str, default) for name, default in texts.items())
        keywords = {name: value for name, value in entries.items() if name not in texts}
        if chart == _CONTEST:
            for name in keywords:
                require_among(name, [*texts, "models"], "entry")
            keywords["models"] = entry(keywords, "models", list, list(picks))
            if not keywords["models"]:
                raise InputError("A contest has no models to draw. Add [models], or name another chart.")
            for name in keywords["models"]:
                require_among(name, picks, "model")
        else:
            _check_keywords(chart, keywords, spec)
        return cls(chart, title, caption, keywords)

    def drawn(self, results: Results, models: Mapping[str, Model]) -> tuple[Chart, LabelledSequence | None]:
        """The chart, and for a contest of two the sequence that shows their gap best."""
        example = None
        if self.chart == _CONTEST:
            rivals = [models[name] for name in self.keywords["models"]]
            if len({each.title for each in rivals}) < len(rivals):
                raise InputError("Two of the models have the same title. Give each its own under [models].")
            chart = figures.contest_chart(rivals)
            example = figures.telling_example(*rivals) if len(rivals) == 2 else None
        else:
            chart = _drawing(self.chart)(results, **self.keywords)
        title = f"{self.title}: {results.spec.data.title}" if self.title else chart.title
        return replace(chart, title=title, caption=self.caption or chart.caption), example

    def sketch(self, spec: Spec, picks: Mapping[str, Pick]) -> Chart:
        """It is drawn from the spec alone, so it cannot give the answer away."""
        measure = "Share of items" if spec.replicates else measure_named(spec.measure).title
        return figures.blank_chart(*self._columns(spec, picks), measure)

    def _columns(self, spec: Spec, picks: Mapping[str, Pick]) -> tuple[str, list[str]]:
        if self.chart == _CONTEST:
            return "", [picks[name].heading(spec) for name in self.keywords["models"]]
        if self.chart == "ensemble_gain":
            return "", ["The ensemble", "The best single model"]
        if len(spec.protocol.train_sizes) > 1:
            return "Training sequences", [str(size) for size in spec.protocol.train_sizes]
        shown = [self.keywords["learner"]] if "learner" in self.keywords else list(spec.grids)
        grid = spec.grids[shown[0]]
        for name in [self.keywords["parameter"]] if "parameter" in self.keywords else grid:
            if all(len(spec.grids[each].get(name, ())) > 1 for each in shown):
                return family(shown[0]).parameter(name).title, list(map(format_value, grid[name]))
        if spec.replicates:
            return "", [TERMS[term] for term in TERMS if term != "net_variance"]
        return "", [family(name).title for name in shown]


def _drawing(name: str) -> Callable[..., Chart]:
    """One of the lessons' own charts, or any of `sx.plot` that is drawn from results."""
    if name in _OWN:
        return _OWN[name]
    if not (name in dir(plot) and _takes_results(name)):
        known = [each for each in dir(plot) if _takes_results(each)]
        require_among(name, [_CONTEST, *_OWN, *known], "chart")
    return getattr(plot, name)


def _takes_results(name: str) -> bool:
    return next(iter(inspect.signature(getattr(plot, name)).parameters.values())).annotation is Results


def _check_keywords(chart: str, keywords: Mapping[str, Any], spec: Spec) -> None:
    _, *wanted = inspect.signature(_drawing(chart)).parameters.values()
    known = [each.name for each in wanted if each.kind != each.VAR_KEYWORD]
    if len(known) < len(wanted):  # it also takes a value for each parameter that is to stay fixed
        known += ["size", *(name for grid in spec.grids.values() for name in grid)]
    for name in keywords:
        require_among(name, ["chart", "title", "caption", *dict.fromkeys(known)], "entry")
    for each in wanted:
        if each.default is each.empty and each.kind != each.VAR_KEYWORD and each.name not in keywords:
            raise InputError(f"The chart {chart} needs {each.name}. Add a line {each.name} = ...")
    if "parameter" in keywords or (spec.replicates and "learner" in keywords):
        require_among(keywords["learner"], spec.grids, "learner in [spec] called")
    if "parameter" in keywords:
        require_among(keywords["parameter"], spec.grids[keywords["learner"]], "parameter in [spec] called")

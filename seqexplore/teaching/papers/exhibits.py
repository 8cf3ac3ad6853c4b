"""The papers' figures and tables, drawn from a reproduction's results."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from seqexplore.charts import bias_variance, comparison, sweeps
from seqexplore.charts.context import windows
from seqexplore.charts.toolkit.builders import Field, lines, panels
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.engine.provisional import mark
from seqexplore.engine.results import Results
from seqexplore.experiments.bias_variance import OUTPUT_CONTEXT, axes
from seqexplore.experiments.context.word_list import known_and_new
from seqexplore.experiments.sle.ablation import decision_means
from seqexplore.experiments.sweeps import varied_parameters
from seqexplore.reports.result_tables import decisions_table, leaderboard_table, size_table
from seqexplore.reports.tables import Table
from seqexplore.teaching.papers.claims import Reproduction, Runs, name_of
from seqexplore.teaching.papers.learner_checks import vote_shares
from seqexplore.teaching.papers.nguyen_guo import POS_LOSSES, POS_SIZES, VOTE_SHARES
from seqexplore.teaching.papers.window_checks import BAGGED, BOOSTED, TREE

Exhibit = Callable[[], Chart | Table]


def exhibits(reproduction: Reproduction, runs: Runs) -> dict[str, Exhibit]:
    """What the finished experiments can show, by the paper's names. Each is computed when it is called."""
    return {
        label: partial(_labelled, label, draw, runs[run])
        for label, (run, draw) in _CONTENTS[reproduction.name](runs).items()
        if runs[run].complete
    }


def claims_table(reproduction: Reproduction, runs: Runs) -> Table:
    frame = reproduction.table(runs).rename(columns=str.capitalize)
    title, caption = f"{reproduction.title}: claims and verdicts", " ".join(reproduction.differences)
    return mark(Table(title, frame, caption=caption), *runs.values())


def _labelled(label: str, draw: Callable[[Results], Any], results: Results) -> Chart | Table:
    item = draw(results)
    numbered = label.startswith(("Figure", "Table"))
    return replace(item, title=f"{item.title} (the paper's {label.partition(',')[0]})") if numbered else item


def _published_losses(results: Results) -> Chart:
    """Figure 2 as measured here, beside the paper's."""
    ours = (
        comparison.size_chart(results).data[["learner", "size", "test_loss"]].assign(source="Measured here")
    )
    rows = [
        (learner, size, loss / 100, "The paper (Penn Treebank)")
        for learner, losses in POS_LOSSES.items()
        for size, loss in zip(POS_SIZES, losses, strict=True)
    ]
    frame = pd.concat([ours, pd.DataFrame(rows, columns=ours.columns)], ignore_index=True)
    size, loss = (
        Field("size", "Training sequences", log=True),
        Field("test_loss", "Average loss", percent=True),
    )
    size = replace(size, domain=(int(frame["size"].min()) / 1.1, int(frame["size"].max()) * 1.1))
    figure = panels(lines(frame, size, loss, Field("learner")), frame, Field("source"))
    return Chart("Measured and published losses", frame, figure, "The data differs: compare the trends.")


def _shares_table(dataset: str, results: Results) -> Table:
    shares = vote_shares(results).mean().sort_values(ascending=False)
    published = [VOTE_SHARES[dataset][name] / 100 for name in shares.index]
    frame = pd.DataFrame(
        {"Learner": shares.index.map(name_of), "Measured": shares.array, "Published": published}
    )
    caption = "The mean over the folds or the training sizes."
    return Table("Each learner's share of SLE's votes", frame, ("Measured", "Published"), caption)


_Contents = dict[str, tuple[str, Callable[[Results], Any]]]  # a label to its experiment and its drawing


def _ensemble_tables(dataset: str) -> _Contents:
    return {
        "Table 2": ("main", lambda results: decisions_table(decision_means(results))),
        "Table 3": ("main", partial(_shares_table, dataset)),
    }


def _ocr(runs: Runs) -> _Contents:
    return {
        "Figure 4": ("main", comparison.ranking_chart),
        "Leaderboard": ("main", leaderboard_table),
        **_ensemble_tables("ocr"),
    }


def _pos(runs: Runs) -> _Contents:
    curves = {
        f"Figure 1, {name_of(learner)}": (
            "curves",
            partial(sweeps.loss_curve_chart, learner=learner, parameter=parameter),
        )
        for learner in runs["curves"].spec.grids
        for parameter in varied_parameters(runs["curves"], learner)
    }
    return {
        "Figure 2": ("main", comparison.size_chart),
        "Table 1": ("main", size_table),
        "Beside the published losses": ("main", _published_losses),
        **curves,
        "Figure 3": ("main", partial(comparison.time_chart, relative=True)),
        "Training seconds": ("main", comparison.time_chart),
        **_ensemble_tables("pos"),
    }


def _window_curve(along: str, unit: str = "item") -> tuple[str, Callable[[Results], Chart]]:
    return "main", partial(windows.curve_chart, along=along, unit=unit)


def _nettalk(runs: Runs) -> _Contents:
    return {
        "Figure 5": _window_curve("input_context"),
        "Figure 7": _window_curve("input_context", "sequence"),
        "Figure 8": ("main", lambda results: windows.contour_chart(results.only(BAGGED))),
        "Figure 9": ("main", lambda results: windows.contour_chart(results.only(BOOSTED))),
        "Figure 10": _window_curve("side"),
        "Figure 12": _window_curve("side", "sequence"),
        "Best windows": ("main", windows.ranking_chart),
        "Best windows for words": ("main", partial(windows.ranking_chart, unit="sequence")),
        "Borrowed windows": ("main", windows.transfer_chart),
    }


def _protein(runs: Runs) -> _Contents:
    return {
        "Figure 6": _window_curve("input_context"),
        "Figure 11": _window_curve("side"),
        "Best windows": ("main", windows.ranking_chart),
    }


def _bias_variance(runs: Runs) -> _Contents:
    contexts = axes(runs["by-input"])[OUTPUT_CONTEXT]
    return {
        "Figure 15": ("main", partial(bias_variance.terms_chart, learner=TREE)),
        "Figure 16": ("main", partial(bias_variance.terms_chart, learner=BAGGED)),
        **{
            f"Figure {number}": ("by-input", partial(bias_variance.overlay_chart, output_context=context))
            for number, context in enumerate(contexts, 17)
        },
        "Against an unpruned tree": ("unpruned", bias_variance.overlay_chart),
    }


def _with_both_ensembles(results: Results, measure: str | None = None) -> Chart:
    return comparison.ranking_chart(results.with_bagged_selection(), measure=measure)


def _known_and_new_table(results: Results) -> Table:
    losses = known_and_new(results)
    columns = {"Known words": losses["known"], "New words": losses["new"]}
    frame = pd.DataFrame({"Learner": losses["learner"].map(name_of), **columns})
    return Table("Average loss at order 2, on words that training did and did not see", frame, tuple(columns))


def _beyond(runs: Runs) -> _Contents:
    return {
        "Parts of speech": ("pos", _with_both_ensembles),
        "NETtalk letters": ("nettalk", _with_both_ensembles),
        "NETtalk words": ("nettalk", partial(_with_both_ensembles, measure="sequence_error")),
        "Protein": ("protein", _with_both_ensembles),
        "OCR at order 2": ("ocr-new-words", _known_and_new_table),
        "OCR, bagged and boosted": ("committees", comparison.ranking_chart),
    }


_CONTENTS = {
    "ocr": _ocr,
    "pos": _pos,
    "nettalk": _nettalk,
    "protein": _protein,
    "bias-variance": _bias_variance,
    "beyond": _beyond,
}

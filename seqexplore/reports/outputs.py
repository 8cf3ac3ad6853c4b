"""What the command line prints and writes of any experiment."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import pandas as pd

from seqexplore.analysis.decomposition import TERMS
from seqexplore.analysis.measures import DEFAULT_MEASURE, MEASURES, usual_measure
from seqexplore.charts import bias_variance, comparison, ensemble, sweeps
from seqexplore.charts.context import windows
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.disk.files import file_stem, make_folder, remove_file, write_file
from seqexplore.engine.provisional import mark
from seqexplore.engine.results import Results
from seqexplore.experiments import bias_variance as decomposition
from seqexplore.experiments.comparing.comparison import checked_size, paired_differences
from seqexplore.experiments.comparing.leaderboard import BASELINE, SLE, leaderboard
from seqexplore.experiments.comparing.outside import split_files
from seqexplore.experiments.context.word_list import word_list_caveat
from seqexplore.experiments.declared import markov_order, roles
from seqexplore.experiments.labelling import model_of, ranked_trials
from seqexplore.experiments.sle import ensemble as selection
from seqexplore.experiments.sweeps import cautions, varied_parameters
from seqexplore.experiments.uncertainty import tested_together
from seqexplore.learners.saving import MODEL_SUFFIX, save_model
from seqexplore.reports.report import Report, save_among_others
from seqexplore.reports.result_tables import leaderboard_table, ranking_table
from seqexplore.reports.sentences.comparisons import outside_verdict
from seqexplore.reports.sentences.verdicts import few_groups_advice, ranking_verdict
from seqexplore.reports.study import STUDY_SUFFIX, save_study
from seqexplore.reports.tables import Table

RANKING_FILES = ("figures/ranking.pdf", "ranking.tex", "differences.csv")
_TERMS = list(TERMS)


def summary(results: Results) -> Table:
    """The leaderboard, for reading; of bootstrap replicates, the terms of each setting."""
    if not results.spec.replicates:
        return mark(leaderboard_table(results), results)
    rows = [
        [each.learner, results.setting(each.trials[0]), results.samples[each.trials[0].sample].size]
        + [getattr(each.tally("item").terms(), term) for term in _TERMS]
        for each in decomposition.settings(results)
    ]
    frame = pd.DataFrame(rows, columns=["learner", "setting", "size", *_TERMS])
    return mark(Table("Bias and variance", frame, _TERMS), results)


def remarks(results: Results) -> Iterator[str]:
    """What is said under the summary: who leads, how outside predictions fare, and what to beware of."""
    if not results.spec.replicates:
        yield ranking_verdict(results, checked_size(results, None))
        for name in dict.fromkeys(each.name for each in results.submissions):
            yield " ".join(outside_verdict(results, name))
        if advice := few_groups_advice(results):
            yield f"Note: {advice}"
        usual = usual_measure(each.truth["validation"] for each in results.samples)
        if results.spec.measure == DEFAULT_MEASURE != usual:
            yield (
                "Note: These labels mark entities, but settings were chosen by average loss, which flatters "
                f"a model that finds few. To choose by span F1, give the measure {usual}. "
                "Nothing is trained again."
            )
    if caveat := word_list_caveat(results):
        yield f"Note:{caveat}"
    for caution in cautions(results):
        yield f"Note on {caution.learner}: {caution.message}"


def summary_file(results: Results) -> Table:
    """`summary.csv`: a row for each learner, by its name in specs, and one for SLE."""
    if results.spec.replicates:
        return summary(results)
    board = leaderboard(results)
    frame = board[board["learner"] != BASELINE].replace({"learner": {SLE: "SLE"}})
    return mark(Table("Summary", MEASURES[results.spec.measure].with_f1(frame)), results)


def write_outputs(results: Results, folder: Path) -> None:
    summary_file(results).save(folder / "summary.csv")
    trials = MEASURES[results.spec.measure].with_f1(results.table())
    mark(Table("Trials", trials), results).save(folder / "trials.csv")
    results.spec.save(folder / "spec.toml")
    save_study(results, folder / f"results{STUDY_SUFFIX}")
    drawn = _decomposition_charts(results) if results.spec.replicates else _sweep_charts(results)
    charts = [mark(chart, results) for chart in drawn]
    make_folder(folder / "figures")
    # An earlier run's figures would pass for this one's. Files named in any other way are the user's.
    for earlier in (folder / "figures").glob("figure-[0-9][0-9]-*.svg"):
        remove_file(earlier)
    for number, chart in enumerate(charts, 1):
        save_among_others(chart, folder / "figures" / f"figure-{number:02d}-{file_stem(chart.title)}.svg")
    # The ranking comes last, so that the report's figures have the numbers of their files.
    items = [summary(results), *charts, *_write_ranking(results, folder)]
    Report(results.spec.data.title, items, [results]).save(folder / "report.html")


def _write_ranking(results: Results, folder: Path) -> list[Chart | Table]:
    """The ranking as a paper needs it: a figure one column wide, a table with intervals, and the tests."""
    picture, latex, tests = (folder / name for name in RANKING_FILES)
    if results.spec.replicates:
        for earlier in (picture, latex, tests):
            remove_file(earlier)
        return []
    chart, table = mark(comparison.ranking_chart(results), results), mark(ranking_table(results), results)
    save_among_others(chart, picture, size="column", title="")
    mark(ranking_table(results, narrow=True), results).save(latex)
    # Folds that are tested together share one set of tests, so it is given once.
    samples = sorted({tested_together(results, trial.sample)[0] for trial in results.trials})
    pairs = pd.concat({n: paired_differences(results, n) for n in samples}, names=["sample"])
    pairs = MEASURES[results.spec.measure].with_f1(pairs.reset_index("sample").reset_index(drop=True))
    mark(Table("Paired tests", pairs), results).save(tests)
    return [chart, table]


def write_splits(results: Results, folder: Path) -> None:
    """Each sample's sequences, in `splits`. Several samples get a folder each, named by their numbers."""
    for number in range(len(results.samples)):
        place = folder / "splits" / (f"sample-{number}" if len(results.samples) > 1 else "")
        for name, content in split_files(results, number).items():
            write_file(place / name, content)


def write_best_model(results: Results, folder: Path) -> str:
    """Save the one model that validation chooses, and say which it is.

    SLE is no candidate: it is fitted to the validation data, so it never loses there. Nor are outside
    predictions, which have no model.
    """
    path = folder / f"best{MODEL_SUFFIX}"
    trials = {} if results.spec.replicates else ranked_trials(results)
    if not trials:
        remove_file(path)  # an earlier run's would pass for this one's
        return ""
    trial = next(iter(trials.values()))
    save_model(model_of(results, trial), path)
    among = f" so far ({results.provisional})" if results.provisional else ""
    among += " among those trained here (outside predictions have no model)" * bool(results.outside)
    return (
        f"Wrote {path.name}: {trial.learner} with {results.setting(trial)}, the best single model on "
        f"validation data{among}. Apply it with: seqexplore label {path} FILE --out labelled.csv"
    )


def _sweep_charts(results: Results) -> Iterator[Chart]:
    yield sweeps.leaderboard_chart(results)
    if len({sample.size for sample in results.samples}) > 1:
        yield comparison.size_chart(results)
    varied = {trial.learner: varied_parameters(results, trial.learner) for trial in results.trials}
    planes = [
        name
        for name, axes in varied.items()
        if {"input_context", "output_context"} <= set(roles(name, axes)) and not markov_order(name, axes)
    ]
    if planes and not results.folds_overlap:
        yield windows.contour_chart(results.only(*planes))
    for learner, axes in varied.items():
        yield from (sweeps.loss_curve_chart(results, learner, parameter) for parameter in axes)
    last = len(results.samples) - len(results.spec.protocol.folds)  # the largest size's first fold
    if len(selection.pool_of(results, last)) > 1:
        chosen = selection.ensemble(results, last)
        yield ensemble.shares_chart(chosen)
        yield ensemble.steps_chart(chosen)


def _decomposition_charts(results: Results) -> Iterator[Chart]:
    axes = decomposition.axes(results)
    if not axes:
        yield bias_variance.side_by_side_chart(results)
        return
    _, *others = axes
    for values in product(*(axes[name] for name in others)):
        fixed = dict(zip(others, values, strict=True))
        for learner in dict.fromkeys(each.learner for each in decomposition.settings(results, **fixed)):
            yield bias_variance.terms_chart(results, learner, **fixed)

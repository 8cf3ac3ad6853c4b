"""The sentences above the Compare page's views, and on predictions that were made elsewhere."""

import pandas as pd

from seqexplore.analysis.measures import MEASURES
from seqexplore.analysis.spans import ALL_ENTITIES, MISTAKES, column_of
from seqexplore.charts.comparison import title_of
from seqexplore.charts.sweeps import measure_of
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.experiments.comparing import comparison
from seqexplore.experiments.comparing.leaderboard import BASELINE, leaderboard
from seqexplore.experiments.labelling import ranked_trials
from seqexplore.experiments.uncertainty import awaited, tested_together
from seqexplore.reports.sentences.verdicts import pair_verdict

_NOTHING = "The measure has nothing to count in this test data."


@reused
def size_finding(results: Results, measure: str) -> str:
    """What more training data does for the learner that leads at the largest size."""
    scale = measure_of(results, measure)
    board = _trained(results, measure)
    losses = board.pivot(index="learner", columns="size", values="test_loss").dropna()
    if losses.empty or len(losses.columns) < 2:
        return "No learner has a result at every training size."
    least, most = losses.columns[[0, -1]]
    learner = losses[most].idxmin()
    before, after = scale.shown(losses.loc[learner, [least, most]])
    return (
        f"From {least:,} to {most:,} training sequences, the test {scale.noun} of {title_of(learner)} goes "
        f"from {before:.1%} to {after:.1%}. No learner does better at {most:,}."
    )


@reused
def time_finding(results: Results, size: int, measure: str) -> str:
    """What the best single learner costs, beside the quickest."""
    scale = measure_of(results, measure)
    board = _trained(results, measure).query("size == @size")
    if board.empty:
        return _NOTHING
    best, quickest = (board.loc[board[column].idxmin()] for column in ("test_loss", "seconds"))

    def cost(row: pd.Series) -> str:
        seconds = f"{row['seconds']:,.0f}" if row["seconds"] >= 10 else f"{row['seconds']:.2g}"
        return f"{seconds} s to train, for a test {scale.noun} of {scale.shown(row['test_loss']):.1%}"

    if best["learner"] == quickest["learner"]:
        both = " No learner is quicker or better." * (len(board) > 1)
        return f"{title_of(best['learner'])} takes {cost(best)}.{both}"
    return (
        f"The best single learner on the test data, {title_of(best['learner'])}, takes {cost(best)}. "
        f"The quickest, {title_of(quickest['learner'])}, takes {cost(quickest)}."
    )


def _trained(results: Results, measure: str) -> pd.DataFrame:
    """The leaderboard without the ensembles, the baseline and outside predictions."""
    board = leaderboard(results, measure).dropna(subset="test_loss")
    return board[board["learner"].isin(list(results.spec.grids))]


@reused
def measures_finding(results: Results, size: int, measure: str) -> str:
    """Whether the other measures agree on who leads."""
    losses = comparison.all_measures(results, size, measure).set_index("learner")
    losses = losses.drop(index=BASELINE, errors="ignore").dropna(axis="columns", how="all")
    if measure not in losses:
        return _NOTHING
    leader = losses[measure].idxmin()
    others = [name for name in losses if losses.loc[leader, name] > losses[name].min()]
    if not others:
        return f"Nothing beats {title_of(leader)} by any of the {len(losses.columns)} measures."
    title = MEASURES[others[0]].title
    return (
        f"{title_of(leader)} is first by {len(losses.columns) - len(others)} of the {len(losses.columns)} "
        f"measures. By {title[0].lower()}{title[1:]}, {title_of(losses[others[0]].idxmin())} is."
    )


@reused
def entities_finding(scores: pd.DataFrame, learner: str) -> str:
    """From `entity_scores`: what one learner finds, and how it most often fails."""
    row = scores[(scores["learner"] == learner) & (scores["group"] == ALL_ENTITIES)].iloc[0]
    said = f"{title_of(learner)} gets {row['right']:,} of the {row['entities']:,} test entities right."
    kind = max(MISTAKES, key=lambda kind: row[column_of(kind)])
    count = row[column_of(kind)]
    return f"{said} Its commonest kind of mistake is “{kind}”: {count:,}." if count else said


@reused
def breakdown_finding(scores: pd.DataFrame, learner: str, score: str) -> str:
    """From `entity_scores`: the groups of true entities on which one learner does best and worst."""
    rows = scores[(scores["learner"] == learner) & (scores["group"] != ALL_ENTITIES)]
    values = rows[rows["entities"] > 0].set_index("group")[score].dropna()
    if values.nunique() < 2:
        return entities_finding(scores, learner)
    return (
        f"The {'F1' if score == 'f1' else score} of {title_of(learner)} is highest on “{values.idxmax()}”, "
        f"at {values.max():.1%}, and lowest on “{values.idxmin()}”, at {values.min():.1%}."
    )


@reused
def outside_verdict(results: Results, name: str, measure: str | None = None) -> tuple[str, str]:
    """Outside predictions against the learner that validation prefers, and a sentence on that choice."""
    trials = [trial for trial in results.outside if trial.learner == name]
    given = min(trials, key=lambda trial: (-results.samples[trial.sample].size, trial.sample))
    sample = given.sample
    finished = {trial.learner for trial in results.trials if trial.sample == sample}
    rival = next((each for each in ranked_trials(results, measure) if each in finished), None)
    explained = "These predictions are set against the learner that does best on validation data. " + (
        "They cover the validation data too, so SLE may select them."
        if "validation" in given.predictions
        else "They do not cover the validation data, so SLE leaves them out."
    )
    if rival is None:
        return name, explained
    verdict = pair_verdict(results, sample, name, rival, measure)
    if len(results.samples) == 1 or len(tested_together(results, sample)) > 1 or awaited(results):
        return verdict, explained
    verdict = f"{split_title(results, sample)}: {verdict}"
    folds = comparison.fold_differences(results, name, rival, measure, results.samples[sample].size)
    if len(folds) > 1:
        chosen = measure or results.spec.measure
        verdict += " " + comparison.fold_verdict(folds["difference"], name, title_of(rival), chosen)
    return verdict, explained


def split_title(results: Results, number: int) -> str:
    sample = results.samples[number]
    several_sizes = len({each.size for each in results.samples}) > 1
    return f"Fold {sample.fold}" + f" at training size {sample.size:,}" * several_sizes

"""How well whole entities are found, and in which ways they are got wrong."""

import pandas as pd

from seqexplore.analysis.spans import ALL_ENTITIES, MISTAKES, column_of
from seqexplore.charts.mistakes import MOST_LABELS, score_field
from seqexplore.charts.toolkit.builders import Field, heatmap
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.charts.toolkit.theme import MUTED, Style
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.experiments.comparing.entities import BREAKDOWNS, entity_scores
from seqexplore.experiments.comparing.leaderboard import BASELINE

SCORES_EXPLAINED = (
    "An entity is right only when both its edges and its type are. Precision is the share of the predicted "
    "entities that are right, recall the share of the true ones that are found, and F1 their harmonic mean."
)
_SEEN = (
    " An entity was seen if the same words, in the same case, are an entity in this split's training data."
)
_SIDE_BY_SIDE = 8  # groups whose names fit under the chart


@reused
def scores_chart(
    results: Results, by: str = "type", score: str = "f1", sample: int = 0, measure: str | None = None
) -> Chart:
    """Draw how well each learner finds whole entities, overall and in each group of them.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned, on labels such as B-PER, I-PER and O.
    by : str, default "type"
        What groups the entities: "type", "length", or "seen" for whether training had them.
    score : str, default "f1"
        "f1", "precision" or "recall".
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure that chooses the models; by default the experiment's own.

    Returns
    -------
    Chart
        Its `data` has `learner`, `group`, `entities`, `predicted`, `right`, `wrong_type`, `wrong_edge`,
        `missed`, `spurious`, `precision`, `recall` and `f1`.

    Examples
    --------
    >>> results = sx.sweep("sample-entities", ["hmm"], progress=False)
    >>> sx.plot.entity_scores(results, "length", "recall")
    <Chart: Recall of entities, by length>
    """
    value, scores = score_field(score), _without_baseline(entity_scores(results, by, sample, measure))
    sizes = scores.groupby("group", sort=False)["entities"].max()
    drawn = sizes[sizes.index.isin(sizes.nlargest(MOST_LABELS).index)]
    styles = {group: Style(f"{group} ({size:,})", MUTED) for group, size in drawn.items()}
    groups, learners = Field("group", domain=list(styles), styles=styles), Field("learner")
    across, up = (groups, learners) if len(drawn) <= _SIDE_BY_SIDE else (learners, groups)
    cut = f" The commonest {len(drawn) - 1} types are drawn." if len(drawn) < len(sizes) else ""
    return Chart(
        f"{value.title} of entities, by {BREAKDOWNS[by]}",
        scores,
        heatmap(scores[scores["group"].isin(styles)], across, up, value),
        f"Higher is better. {SCORES_EXPLAINED}{_SEEN if by == 'seen' else ''} The number of true test "
        f"entities is in brackets; a blank has nothing to count.{cut}",
    )


@reused
def mistakes_chart(results: Results, sample: int = 0, measure: str | None = None) -> Chart:
    """Draw each learner's mistakes on entities: wrong type, wrong edge, missed and spurious.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned, on labels such as B-PER, I-PER and O.
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure that chooses the models; by default the experiment's own.

    Returns
    -------
    Chart
        Its `data` has `learner`, `mistake` and `entities`.

    Examples
    --------
    >>> results = sx.sweep("sample-entities", ["hmm"], progress=False)
    >>> sx.plot.entity_mistakes(results)
    <Chart: Mistakes on entities, by kind>
    """
    scores = _without_baseline(entity_scores(results, "type", sample, measure))
    overall = scores[scores["group"] == ALL_ENTITIES].set_index("learner")
    counts = pd.DataFrame({kind: overall[column_of(kind)] for kind in MISTAKES}).reset_index()
    counts = counts.melt("learner", var_name="mistake", value_name="entities")
    kinds = Field("mistake", styles={kind: Style(kind.capitalize(), MUTED) for kind in MISTAKES})
    value = Field("entities", "Entities", format=",d")
    return Chart(
        "Mistakes on entities, by kind",
        counts,
        heatmap(counts, kinds, Field("learner"), value, pick=["learner", "mistake"], reverse=True),
        f"The test data has {overall['entities'].max():,} entities. "
        + " ".join(f"{kind.capitalize()}: {meaning}." for kind, meaning in MISTAKES.items()),
    )


def _without_baseline(scores: pd.DataFrame) -> pd.DataFrame:
    """It nearly always answers O, and would take up the scale."""
    return scores[scores["learner"] != BASELINE].reset_index(drop=True)

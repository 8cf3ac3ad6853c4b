"""How the mistakes of an ensemble's models differ."""

from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, bars, heatmap
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.experiments.sle import diversity
from seqexplore.experiments.sle.ensemble import Ensemble

_CHANGES = {
    "mended": theme.Style("Mistakes mended", theme.BLUE),
    "broken": theme.Style("New mistakes", theme.VERMILION, marker="square"),
}


@reused
def overlap_chart(chosen: Ensemble) -> Chart:
    """Draw how alike the learners' mistakes on the test data are, pair by pair.

    Parameters
    ----------
    chosen : Ensemble
        What `ensemble` returned.

    Returns
    -------
    Chart
        Its `data` has the learners `first` and `second`, the items that `both` and that `either` gets
        wrong, and their ratio, `shared`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.plot.ensemble_overlap(sx.ensemble(results))
    <Chart: How alike the mistakes are>
    """
    pairs = diversity.overlap(chosen)
    if pairs.empty:
        raise InputError("The pool has one learner, so there is no pair to compare. Sweep two or more.")
    styles = theme.styles("learner", pairs["first"])
    across, down = (Field(name, domain=list(styles), styles=styles) for name in ("second", "first"))
    shared = Field("shared", "Shared", percent=True, domain=(0, 1))
    return Chart(
        "How alike the mistakes are",
        pairs,
        heatmap(pairs, across, down, shared),
        "Of the test items that either of two models gets wrong, the percentage that both do. A vote can "
        "only mend a mistake that the voters do not share. The first row is the best single model on "
        "validation data. Each other learner is shown by its model with the most votes, or else its best.",
    )


@reused
def mends_chart(chosen: Ensemble) -> Chart:
    """Draw how many of the best single model's mistakes each learner mends, and how many new ones it makes.

    Parameters
    ----------
    chosen : Ensemble
        What `ensemble` returned.

    Returns
    -------
    Chart
        Its `data` has `learner`, `setting`, and the test items `mended` and `broken`. The last row is the
        ensemble's.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.plot.ensemble_mends(sx.ensemble(results))
    <Chart: Mistakes mended and mistakes made>
    """
    changes = diversity.mends_by_learner(chosen)
    shown = changes.melt(["learner", "setting"], list(_CHANGES), "change", "items")
    items = Field("items", "Test items", format=",d")
    single = theme.learner_style(chosen.best_single.learner).title
    return Chart(
        "Mistakes mended and mistakes made",
        changes,
        bars(shown, items, Field("learner"), Field("change", styles=_CHANGES)),
        f"Beside the best single model on validation data ({single}). A weaker model can mend many of its "
        "mistakes while it makes more of its own. The ensemble gains by taking the mends and outvoting the "
        "new mistakes.",
    )

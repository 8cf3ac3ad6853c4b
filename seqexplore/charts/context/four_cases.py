"""Error with and without each context, over the best that is achievable."""

from typing import Any

import altair as alt

from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, lines, panels
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.experiments.context.four_cases import case_of, context_errors

_OUTPUT_CONTEXTS = {
    0: theme.Style("No output context", theme.MUTED, theme.DASHED, "square"),
    1: theme.Style("The previous label (OC 1)", theme.GREEN),
}


@reused
def context_chart(results: Results) -> Chart:
    """Draw each learner's error with and without each context, over the best that is achievable.

    Parameters
    ----------
    results : Results
        What `run` returned for `four_cases_spec`.

    Returns
    -------
    Chart
        Its `data` has `learner`, `ic`, `oc`, `validation_error`, `test_error`, `chosen` and
        `best_achievable`.

    Examples
    --------
    >>> results = sx.run(sx.four_cases_spec(size=50), progress=False)
    >>> sx.plot.four_cases(results)
    <Chart: Case 11: error with and without each context>
    """
    frame = context_errors(results)
    error = Field("test_error", "Item error on test data", percent=True, zero=True)
    figure = lines(
        frame.astype({"ic": str}),
        Field("ic", "Input context (IC)", domain=["0", "1", "2"]),
        error,
        Field("oc", styles=_OUTPUT_CONTEXTS),
        marked="chosen",
    )
    figure = figure.add_layers(*_floor()).properties(height=220)
    return Chart(
        f"Case {case_of(results.spec.data.options)}: error with and without each context",
        frame,
        panels(figure, frame, Field("learner")),
        "A ring marks the least context that is not distinguishable from the best on validation data. "
        "The best achievable error is an expectation, so a lucky test set can fall a little below it.",
    )


def _floor() -> list[Any]:
    base = alt.Chart().transform_aggregate(best="max(best_achievable)").encode(y="best:Q")
    label = base.mark_text(align="left", baseline="top", dy=9, x=4, text="best achievable")
    return [base.mark_rule(strokeDash=theme.DOTTED), label]

"""The figures of the lessons that no other page draws."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from seqexplore.analysis.measures import count_by_sequence
from seqexplore.charts.sequences import LabelledSequence
from seqexplore.charts.sweeps import loss_field
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, bars, lines
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.core.wording import upper_first
from seqexplore.engine.plan import draw_samples
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.experiments.context.word_list import known_and_new
from seqexplore.experiments.sle.diversity import ensemble_gains
from seqexplore.teaching.lessons.measured import Model


def contest_chart(models: Sequence[Model]) -> Chart:
    """The test loss of some models."""
    results = models[0].results
    losses = {model.title: model.estimate for model in models}
    rows = [(name, each.value, *np.clip(each.interval, 0, 1)) for name, each in losses.items()]
    frame = pd.DataFrame(rows, columns=["name", "loss", "low", "high"])
    styles = {
        model.title: theme.learner_style(model.pick.learner)._replace(title=upper_first(model.title))
        for model in models
    }
    loss = loss_field(results, "item_error" if results.spec.replicates else None, interval=("low", "high"))
    figure = bars(frame, loss, Field("name", styles=styles)).properties(height={"step": 40})
    caption = (
        f"{'Longer' if loss.measure and loss.measure.is_f1 else 'Shorter'} is better. Lines are 95% "
        "intervals. The verdict compares two models on the same sequences, so it can tell them apart even "
        "where the lines overlap."
    )
    return Chart(f"On test data: {results.spec.data.title}", frame, figure, caption)


def telling_example(first: Model, second: Model) -> LabelledSequence | None:
    """The test sequence of the first draw that most favours the model with the lower loss, if any does."""
    results, trials = first.results, {model.title: model.trials[0] for model in (first, second)}
    if results.spec.replicates or first.size != second.size:
        return None
    sample = results.samples[first.trials[0].sample]
    truth = sample.truth["test"]
    ahead, behind = (
        count_by_sequence(truth, model.trials[0].predictions["test"] != truth.labels)
        for model in sorted((first, second), key=lambda model: model.estimate.value)
    )
    if not (behind > ahead).any():
        return None
    place = int(np.argmax(behind - ahead))
    items = slice(truth.offsets[place], truth.offsets[place + 1])
    rows = {
        upper_first(name): [truth.names[code] for code in trial.predictions["test"][items]]
        for name, trial in trials.items()
    }
    return LabelledSequence.of(results.corpus, int(sample.sequences("test")[place]), rows)


def training_example(spec: Spec) -> LabelledSequence:
    """A sequence that the learners will be trained on."""
    return LabelledSequence.of(spec.data.load(), int(draw_samples(spec)[0].sequences("train")[0]))


def blank_chart(across: str, names: Sequence[str], measure: str) -> Chart:
    """The experiment before it has run: a column for each thing that it tries, all of one height."""
    frame = pd.DataFrame({"name": list(dict.fromkeys(map(upper_first, names)))})
    labels: dict[str, Any] = {"labelAngle": 0, "ticks": False, "values": frame["name"].tolist()}
    if len(frame) > 2:  # narrow columns get a word on each line
        labels["labelExpr"] = theme.lookup({name: name.replace("+", " +").split() for name in frame["name"]})
    x = alt.X(**Field("name", across).category(frame, **labels))
    axis = {"title": measure, "labels": False, "ticks": False, "grid": False}
    base = alt.Chart().encode(x=x)

    def up(column: str) -> alt.Y:
        return alt.Y(field=column, type="quantitative", axis=axis, scale={"domain": [0, 1]})

    outline = {"fill": theme.BLUE, "fillOpacity": 0.1, "stroke": theme.BLUE, "strokeDash": [5, 4]}
    figure = alt.layer(
        base.mark_bar(width={"band": 0.6}, cornerRadiusEnd=4, **outline).encode(y=up("top")),
        base.mark_text(text="?", fontSize=26, color=theme.BLUE).encode(y=up("middle")),
        data=records(frame.assign(top=0.9, middle=0.45)),
        height=130,
    )
    return Chart("What the experiment will measure", frame, figure)


def ensemble_gain_chart(results: Results) -> Chart:
    """SLE beside the best single model on each sample."""
    gains = ensemble_gains(results)
    styles = {"ensemble": theme.learner_style("sle"), "single": theme.Style("Best single model", theme.MUTED)}
    frame = gains.melt("draw", list(styles), "model", "loss")
    figure = bars(frame, loss_field(results, None), Field("draw", "Draw"), Field("model", styles=styles))
    return Chart(f"SLE and the best single model on test data: {results.spec.data.title}", gains, figure)


def learning_curve_chart(results: Results) -> Chart:
    frame = results.best().groupby(["learner", "size"], as_index=False)["test_loss"].mean()
    loss = loss_field(results, None, "test_loss", zero=True)
    figure = lines(frame, Field("size", "Training sequences"), loss, Field("learner")).properties(height=230)
    return Chart(f"Test loss as the training data grows: {results.spec.data.title}", frame, figure)


def known_and_new_chart(results: Results) -> Chart:
    table = known_and_new(results)
    styles = {"known": theme.Style("Known words", theme.BLUE), "new": theme.Style("New words", theme.ORANGE)}
    frame = table.melt("output_context", list(styles), "words", "loss")
    frame["order"] = [f"Order {order}" for order in frame.pop("output_context")]
    figure = bars(frame, loss_field(results, None), Field("order"), Field("words", styles=styles))
    return Chart(f"Test loss on known and on new words: {results.spec.data.title}", table, figure)

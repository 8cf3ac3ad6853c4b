"""The figures of the lessons that no other page draws."""

from collections.abc import Mapping

import numpy as np

from seqexplore.analysis import significance
from seqexplore.analysis.measures import count_by_sequence
from seqexplore.charts.sequences import LabelledSequence
from seqexplore.charts.sweeps import loss_field
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, bars, lines
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.engine.results import Results
from seqexplore.engine.trial import Trial
from seqexplore.experiments.context.word_list import known_and_new
from seqexplore.experiments.sle.gain import ensemble_gains


def contest_chart(results: Results, trials: Mapping[str, Trial], title: str) -> Chart:
    """The test loss of some named trials of the first sample."""
    predictions = {name: trial.predictions["test"] for name, trial in trials.items()}
    frame = significance.intervals(results.spec.measure, results.samples[0].truth["test"], predictions)
    styles = {
        name: theme.learner_style(each.learner)._replace(title=_heading(name))
        for name, each in trials.items()
    }
    figure = bars(frame, loss_field(results, None, interval=("low", "high")), Field("name", styles=styles))
    caption = (
        "Shorter is better. Lines are 95% intervals of each loss. The verdict compares the two on the same "
        "sequences, so it can tell them apart even where the lines overlap."
    )
    return Chart(
        f"{title}: {results.spec.data.title}", frame, figure.properties(height={"step": 40}), caption
    )


def telling_example(results: Results, trials: Mapping[str, Trial]) -> LabelledSequence | None:
    """The test sequence on which two named trials differ most; None where they never do."""
    sample = results.samples[0]
    truth = sample.truth["test"]
    first, second = (trial.predictions["test"] for trial in trials.values())
    differences = count_by_sequence(truth, first != second)
    if not differences.any():
        return None
    place = int(np.argmax(differences))
    items = slice(truth.offsets[place], truth.offsets[place + 1])
    rows = {
        _heading(name): [truth.names[code] for code in trial.predictions["test"][items]]
        for name, trial in trials.items()
    }
    return LabelledSequence.of(results.corpus, int(sample.sequences("test")[place]), rows)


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
    figure = lines(frame, Field("size", "Training sequences"), loss, Field("learner"))
    return Chart(f"Test loss as the training data grows: {results.spec.data.title}", frame, figure)


def known_and_new_chart(results: Results) -> Chart:
    table = known_and_new(results)
    styles = {"known": theme.Style("Known words", theme.BLUE), "new": theme.Style("New words", theme.ORANGE)}
    frame = table.melt("output_context", list(styles), "words", "loss")
    frame["order"] = [f"Order {order}" for order in frame.pop("output_context")]
    figure = bars(frame, loss_field(results, None), Field("order"), Field("words", styles=styles))
    return Chart(f"Test loss on known and on new words: {results.spec.data.title}", table, figure)


def _heading(name: str) -> str:
    return name[0].upper() + name[1:]

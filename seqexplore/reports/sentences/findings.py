"""What a chart shows, as the sentence above it. These describe; `verdicts` says who is better."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from seqexplore.charts.comparison import title_of
from seqexplore.charts.sweeps import measure_of
from seqexplore.core.reuse import reused
from seqexplore.core.wording import counted
from seqexplore.data import overview
from seqexplore.data.corpus import Corpus
from seqexplore.engine.results import Results
from seqexplore.engine.storage.trial import Trial
from seqexplore.experiments import knob


@reused
def sweep_finding(results: Results, measure: str | None = None) -> str:
    """The model that validation prefers, and the learner whose knob matters most."""
    models, scale = knob.stops(results, measure), measure_of(results, measure)
    best = models.loc[knob.favourite(models)]
    name = title_of(best["learner"]) + (f" at {best['setting']}" if best["setting"] else "")
    leads = " does best on the validation data, and" * (len(models) > 1)
    said = f"{name}{leads} has a test {scale.noun} of {scale.shown(best['test_loss']):.1%}."
    ends = (
        scale.shown(models["test_loss"]).groupby(models["learner"], sort=False).agg(["min", "max"]).dropna()
    )
    spread = ends["max"] - ends["min"]
    if not (spread >= 0.001).any():
        return said
    low, high = ends.loc[spread.idxmax()]
    if len(ends) == 1:
        return f"{said} Its knob moves that between {low:.1%} and {high:.1%}."
    return f"{said} The knob matters most for {title_of(spread.idxmax())}: from {low:.1%} to {high:.1%}."


@reused
def fit_finding(results: Results, trial: Trial, measure: str | None = None) -> str:
    """Where one fit ends, on the data that it saw and on data that it did not."""
    scale = measure_of(results, measure)
    seen, unseen = (scale.shown(results.loss(trial, part, measure)) for part in ("train", "validation"))
    passes = len(trial.outcome.history)
    when = f"After {passes:,} passes" if passes > 1 else "Once trained"
    return (
        f"{when}, {title_of(trial.learner)} has {seen:.1%} on the training data and {unseen:.1%} on the "
        f"validation data ({scale.title})."
    )


@reused
def data_finding(corpus: Corpus) -> str:
    """Its size, and how much a label says about the next."""
    about, labels = corpus.about, len(np.unique(corpus.labels.codes))
    said = (
        f"{counted(len(corpus), about.sequence_noun)}, {counted(corpus.X.n_items, about.item_noun)} and "
        f"{counted(labels, 'label')}."
    )
    guesses = overview.guesses(corpus)
    if guesses is None or labels < 2:
        return said
    return (
        f"{said} With no input, the best guess of a label is right {guesses.blind:.0%} of the time, and "
        f"{guesses.given_previous:.0%} once the label before it is known."
    )


def claims_finding(verdicts: Sequence[str | None]) -> str:
    """A count of a paper's claims by verdict. None stands for a claim that has none yet."""
    counts = Counter(verdicts)
    if counts[None] == len(verdicts):
        return f"{len(verdicts)} claims can be tested here. None has a verdict yet."
    wording = {
        "holds": ("holds", "hold"),
        "does not hold": ("does not hold", "do not hold"),
        "not distinguishable": ("is undecided", "are undecided"),
        None: ("has no verdict yet", "have no verdict yet"),
    }
    *others, last = (f"{counts[key]} {said[counts[key] > 1]}" for key, said in wording.items() if counts[key])
    return f"Of {len(verdicts)} claims, {', '.join(others)}{' and ' * bool(others)}{last}."

"""What a chart shows, as the sentence above it. These describe; `verdicts` says who is better."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from seqexplore.charts.comparison import title_of
from seqexplore.charts.sweeps import measure_of
from seqexplore.core.reuse import reused
from seqexplore.core.wording import counted
from seqexplore.data import overview
from seqexplore.data.corpus import Corpus
from seqexplore.engine.results import Results
from seqexplore.engine.storage.trial import Trial, describe
from seqexplore.experiments import knob
from seqexplore.experiments.sweeps import loss_surface


@reused
def sweep_finding(results: Results, measure: str | None = None) -> str:
    """The model that validation prefers, and the learner whose knob matters most."""
    models, scale = knob.stops(results, measure), measure_of(results, measure)
    best = models.loc[knob.favourite(models)]
    leads = " does best on the validation data, and" * (len(models) > 1)
    said = f"{_model(best)}{leads} has a test {scale.noun} of {scale.shown(best['test_loss']):.1%}."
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
def surface_finding(results: Results, learner: str, x: str, y: str, measure: str | None = None) -> str:
    """The pair of values that validation prefers, and how much the choice matters."""
    cells, scale = loss_surface(results, learner, x, y, measure), measure_of(results, measure)
    test = scale.shown(cells["test"])
    said = (
        f"Over {counted(len(cells), 'pair')} of values, the test {scale.noun} of {title_of(learner)} runs "
        f"from {test.min():.1%} to {test.max():.1%}."
    )
    if not cells["chosen"].any():
        return said
    place = cells["chosen"].idxmax()
    setting = describe({name: cells.at[place, name] for name in (x, y)})
    return f"{said} Validation chooses {setting}, where it is {test[place]:.1%}."


@reused
def trials_finding(results: Results, measure: str | None = None) -> str:
    """How the trial that fits its training data best does on new data."""
    trials, scale = results.table(measure).dropna(subset="train_loss"), measure_of(results, measure)
    if len(trials) < 2:
        return sweep_finding(results, measure)
    closest = trials.loc[trials["train_loss"].idxmin()]
    return (
        f"Of {len(trials):,} trials, none fits its training data better than {_model(closest)}. Its "
        f"{scale.noun} is {scale.shown(closest['train_loss']):.1%} there, and "
        f"{scale.shown(closest['test_loss']):.1%} on the test data."
    )


def _model(row: pd.Series) -> str:
    return title_of(row["learner"]) + (f" at {row['setting']}" if row["setting"] else "")


def decoding_finding(losses: pd.DataFrame, title: str) -> str:
    """On the rows of `decodings_chart`: for the learner of this title, or else for the first."""
    learners = losses["learner"].tolist()
    learner = next((name for name in learners if title_of(name) == title), learners[0])
    loss = losses[losses["learner"] == learner].set_index(["decoding", "measure"])["loss"]
    viterbi, by_item = loss["viterbi"], loss["per-item"]
    return (
        f"With Viterbi, {title_of(learner)} gets {viterbi['item_error']:.1%} of the test items wrong, and "
        f"{viterbi['sequence_error']:.1%} of the sequences. Item by item, it gets "
        f"{by_item['item_error']:.1%} and {by_item['sequence_error']:.1%} wrong."
    )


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
    commonest = np.bincount(corpus.labels.codes).max() / corpus.X.n_items
    said += f" The most frequent label covers {commonest:.0%} of the {about.item_noun}s."
    if guesses.given_previous - guesses.blind < 0.01:
        return f"{said} Knowing the label before hardly improves on that guess."
    return f"{said} A guess from the label before is right {guesses.given_previous:.0%} of the time."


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

"""Charts of a corpus itself. `scope` says in the title which of its sequences are counted."""

import altair as alt

from seqexplore.charts.toolkit.builders import Field, bars, heatmap, tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.core.reuse import reused
from seqexplore.data import overview
from seqexplore.data.corpus import Corpus

_MOST_LABELS = 26


@reused
def label_chart(corpus: Corpus, scope: str = "") -> Chart:
    """Draw how frequent each label is.

    Parameters
    ----------
    corpus : Corpus
        What `load` or `read` returned.
    scope : str, optional
        Words for the title that say which sequences these are, such as "training data".

    Returns
    -------
    Chart
        Its `data` has `label`, `items` and `share`.

    Examples
    --------
    >>> sx.plot.labels(sx.load("sample-sounds"))
    <Chart: Label frequencies: Sample: letters to sounds>
    """
    frame = overview.label_frequencies(corpus).reset_index(drop=True)
    share = Field("share", f"Share of {corpus.about.item_noun}s", percent=True)
    figure = bars(frame[:_MOST_LABELS], share, Field("label", "Label")).properties(height={"step": 20})
    caption = f"Always answering {frame['label'][0]} is right for {frame['share'][0]:.1%} of them."
    return Chart(_title("Label frequencies", corpus, scope), frame, figure, _cut(len(frame)) + caption)


@reused
def length_chart(corpus: Corpus, scope: str = "") -> Chart:
    """Draw a histogram of the sequences' lengths.

    Parameters
    ----------
    corpus : Corpus
        What `load` or `read` returned.
    scope : str, optional
        Words for the title that say which sequences these are, such as "training data".

    Returns
    -------
    Chart
        Its `data` has `shortest`, `longest` and `sequences`.

    Examples
    --------
    >>> sx.plot.lengths(sx.load("sample-sounds"))
    <Chart: Lengths: Sample: letters to sounds>
    """
    frame, lengths, about = overview.length_histogram(corpus), corpus.X.lengths, corpus.about
    edges = frame.assign(_left=frame["shortest"] - 0.45, _right=frame["longest"] + 0.45)
    ends = (0, max(int(frame["longest"].max()) + 1, 10))  # a shorter axis would get ticks at halves
    length = Field("shortest", f"Length in {about.item_noun}s", domain=ends)
    count = Field("sequences", f"{about.sequence_noun.capitalize()}s", zero=True)
    figure = alt.Chart(records(edges)).mark_rect()
    figure = figure.encode(
        x=alt.X(**length.number(frame) | {"field": "_left"}),
        x2="_right:Q",
        y=alt.Y(**count.number(frame)),
        y2=alt.datum(0),
        tooltip=tooltips(frame),
    )
    caption = (
        f"Lengths run from {lengths.min():,} to {lengths.max():,}, with a mean of {lengths.mean():,.1f}."
    )
    return Chart(_title("Lengths", corpus, scope), frame, figure, caption)


@reused
def transition_chart(corpus: Corpus, scope: str = "") -> Chart | None:
    """Draw how often each label follows each other one.

    Parameters
    ----------
    corpus : Corpus
        What `load` or `read` returned.
    scope : str, optional
        Words for the title that say which sequences these are, such as "training data".

    Returns
    -------
    Chart or None
        Its `data` has `previous`, `next`, `count` and `share`. None where no sequence has two items.

    Examples
    --------
    >>> sx.plot.transitions(sx.load("sample-sounds"))
    <Chart: Transitions: Sample: letters to sounds>
    """
    guesses = overview.guesses(corpus)
    if guesses is None:
        return None
    labels = overview.label_frequencies(corpus)["label"].tolist()
    shown, frame = labels[:_MOST_LABELS], overview.transitions(corpus, _MOST_LABELS)
    figure = heatmap(
        frame,
        Field("next", "Next label", domain=shown),
        Field("previous", "Previous label", domain=shown),
        Field("share", "Share of the row", percent=True, domain=(0, max(frame["share"], default=1))),
    )
    caption = (
        "A transition is one label following another; a blank cell never occurs. Without seeing any input, "
        f"the best guess of a label is right {guesses.blind:.1%} of the time here, and "
        f"{guesses.given_previous:.1%} once the previous label is known. Sequence learners exploit that gap."
    )
    return Chart(_title("Transitions", corpus, scope), frame, figure, _cut(len(labels)) + caption)


def _title(subject: str, corpus: Corpus, scope: str) -> str:
    return f"{subject}: {corpus.about.title}" + (f", {scope}" if scope else "")


def _cut(n_labels: int) -> str:
    return f"The {_MOST_LABELS} most frequent of {n_labels:,} labels. " if n_labels > _MOST_LABELS else ""

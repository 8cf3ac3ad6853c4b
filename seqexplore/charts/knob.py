"""A whole sweep in one picture, with a knob that shows each model's labels for one example.

It is a single view, so that it follows the width of the page. Whatever lies under the curves is placed in
pixels, by expressions of the view's `width` and `height`.
"""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from seqexplore.charts.sequences import shown_items
from seqexplore.charts.sweeps import caveats, loss_field, measure_of
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.charts.toolkit.stepper import GRIP, STEP, stepped
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.data.splits import PARTS
from seqexplore.engine.results import Results
from seqexplore.engine.storage.trial import Trial
from seqexplore.experiments import knob
from seqexplore.experiments.comparing.mistakes import side_by_side, source_of
from seqexplore.experiments.declared import declaration

_NOW = f"datum.{GRIP} == {STEP}"
_NARROW = "width < 520"
_GAP = 0.09  # of a learner's share of the width, on each side of its curve
_IMAGE = 42  # pixels high
# How far below the curves each line is, in pixels.
_VALUES, _MODEL, _LOSSES, _ITEMS, _TRUE, _GIVEN = 13, 44, 65, 82, 139, 162


@reused
def sweep_chart(results: Results, measure: str | None = None) -> Chart:
    """Draw every learner's losses on one scale, with a knob that shows each model at work.

    The knob can be moved in the app and in a saved HTML page. A picture shows the model that does best on
    the validation data. Of several samples, the first of the largest training size is drawn.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.

    Returns
    -------
    Chart
        Its `data` has a row for each model: `learner`, `parameter`, `value`, `setting`, `chosen`,
        `train_loss`, `validation_loss` and `test_loss`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.plot.sweep(results)
    <Chart: Every learner's loss against its knob: Sample: letters to sounds>
    """
    curves, models = knob.curves(results, measure), knob.stops(results, measure)
    if models.empty:
        raise InputError("No trial has finished, so there is nothing to draw. See the results' failures.")
    scale, sample = measure_of(results, measure), knob.shown_sample(results)
    loss = loss_field(results, measure, zero=not scale.is_f1)
    placed = scale.shown_table(_placed(curves, models))
    example, whereabouts = _example(results, [trial for each in curves for trial in each.trials.values()])
    layers = [*_panels(curves), *_curves(placed, loss, len(curves)), *example, _grips(placed, loss, curves)]
    figure = alt.layer(*layers, height=185)
    figure = stepped(figure, "Model", 1, len(models), knob.favourite(models) + 1)
    notes = {
        f"{scale.better.capitalize()} is better. A ring marks the value that validation chooses, once a "
        "learner's trials are in; the test data has no say. Values are evenly spaced.": True,
        f"Of a long grid, about {knob.MOST_VALUES} are drawn.": any(
            len(each.values) >= knob.MOST_VALUES for each in curves
        ),
        f"This is fold {results.samples[sample].fold}, at a training size of "
        f"{results.samples[sample].size:,}.": len(results.samples) > 1,
        whereabouts: True,
    }
    return Chart(
        f"Every learner's {scale.noun} against its knob: {results.spec.data.title}",
        scale.with_f1(models),
        figure,
        " ".join(note for note, applies in notes.items() if applies) + caveats(results),
    )


def _placed(curves: list[knob.Curve], models: pd.DataFrame) -> pd.DataFrame:
    """The models with their steps, and their places on an axis where each learner has a length of 1."""
    places = [
        (number + _GAP + (curve.values.index(value) + 0.5) * room, room)
        for number, curve in enumerate(curves)
        for room in [(1 - 2 * _GAP) / len(curve.values)]
        for value in curve.trials
    ]
    across, rooms = zip(*places, strict=True)
    return models.assign(**{GRIP: models.index + 1, "_across": across, "_room": rooms})


def _panels(curves: list[knob.Curve]) -> list[alt.Chart]:
    """Each learner's backdrop and name, and its parameter between the first value and the last."""
    rows = [
        {
            "_number": number,
            "_title": theme.learner_style(each.learner).title,
            "_parameter": declaration(each.learner, each.parameter).title if each.parameter else "",
            "_first": each.values[0],
            "_last": each.values[-1],
        }
        for number, each in enumerate(curves)
    ]
    base, share = alt.Chart(records(pd.DataFrame(rows))), f"width / {len(curves)}"

    def at(fraction: float) -> str:
        return f"(datum._number + {fraction}) * {share}"

    backdrop = base.mark_rect(color=theme.MUTED, opacity=0.09, aria=False)
    # A name that is too long for its panel is broken at a space, and then shrinks.
    fits = f"length(datum._title) * 7 < {share}"
    title = _text(
        base,
        f"{fits} ? datum._title : split(replace(datum._title, ' ', '|'), '|')",
        at(0.5),
        f"{fits} || indexof(datum._title, ' ') < 0 ? -12 : -24",
        fontSize=_expr(f"clamp({share} / 5.2, 8, 13)"),
        fontWeight="bold",
        lineHeight=12,
        limit=_expr(f"{share} + 4"),
    )
    under, roomy = f"height + {_VALUES}", f"{share} > 60 + 5.5 * length(datum._parameter)"
    ends = [
        _text(base, f"{roomy} ? datum.{name} : ''", at(place), under, align=side, fontSize=11, limit=34)
        for name, place, side in (("_first", 0.05, "left"), ("_last", 0.95, "right"))
    ]
    size = _expr(f"{_NARROW} ? 10 : 12")
    return [
        backdrop.encode(**_pixels(x=at(0.03), x2=at(0.97), y="0", y2="height")),
        title,
        _text(
            base, "datum._parameter", at(0.5), under, fontStyle="italic", fontSize=size, limit=_expr(share)
        ),
        *ends,
    ]


def _curves(placed: pd.DataFrame, loss: Field, learners: int) -> list[alt.Chart]:
    """The curves, the knob's place on them, and its model's name and losses, which serve as the legend."""
    kept = ["learner", "chosen", GRIP, "_across"]
    points = placed.rename(columns={f"{part}_loss": part for part in PARTS})
    points = points.melt(kept, list(PARTS), "part", "loss")
    styles = theme.styles("part", PARTS)
    colour, dash, shape = theme.channels("part", styles)
    colour["legend"] = None
    base = alt.Chart(records(points))
    across = alt.X("_across:Q", axis=None, scale={"domain": [0, learners], "nice": False})
    drawn = base.encode(x=across, y=alt.Y(**loss.number(points)))
    marker = drawn.encode(color=colour, shape=shape)
    ring = drawn.mark_point(
        size=_expr(f"{_NARROW} ? 110 : 230"), color=theme.INK, strokeWidth=1.5, opacity=1, aria=False
    )
    rule = base.mark_rule(color=theme.INK, opacity=0.55, strokeWidth=1.5, aria=False).encode(x=across)

    now, order = (
        base.transform_filter(_NOW),
        theme.lookup(dict(zip(PARTS, range(3), strict=True)), "datum.part"),
    )
    left, level = f"{order} * min(150, width / 2.9)", f"height + {_LOSSES}"
    part = theme.lookup({name: style.title for name, style in styles.items()}, "datum.part")
    names = [
        f"Model {step}: {theme.learner_style(row.learner).title}, {row.setting}".removesuffix(", ")
        + " (chosen)" * row.chosen
        for step, row in zip(placed[GRIP], placed.itertuples(), strict=True)
    ]
    model = alt.Chart(records(placed[[GRIP]].assign(_name=names))).transform_filter(_NOW)
    return [
        rule.transform_filter(f"{_NOW} && datum.part == 'test'"),
        drawn.mark_line(strokeWidth=1.6, aria=False).encode(
            color=colour, strokeDash=dash, detail="learner:N"
        ),
        marker.mark_point(filled=True, opacity=1, size=_expr(f"{_NARROW} ? 12 : 32"), aria=False),
        marker.mark_point(filled=True, opacity=1, size=110, aria=False).transform_filter(_NOW),
        ring.transform_filter("datum.chosen && datum.part == 'validation'"),
        _text(
            *(model, "datum._name", "0", f"height + {_MODEL}"),
            align="left",
            fontSize=_expr(f"{_NARROW} ? 12 : 14"),
            fontWeight="bold",
            limit=_expr("width"),
        ),
        now.mark_point(filled=True, opacity=1, size=80, aria=False).encode(
            color=colour, shape=shape, **_pixels(x=f"{left} + 5", y=level)
        ),
        _text(
            *(now, f"{part} + ' ' + (isValid(datum.loss) ? format(datum.loss, '.1%') : '–')"),
            *(f"{left} + 14", level),
            align="left",
            fontSize=_expr(f"{_NARROW} ? 11 : 13"),
        ),
    ]


def _grips(placed: pd.DataFrame, loss: Field, curves: list[knob.Curve]) -> alt.Chart:
    """An unseen strip over each model. It has the tooltip, and moves the knob when pressed."""
    told = placed.drop(columns=["parameter", "value"])
    strips = alt.Chart(records(told)).mark_rect(opacity=0, cursor="ew-resize")
    left, right = (f"(datum._across {sign} datum._room / 2) * width / {len(curves)}" for sign in "-+")
    return strips.encode(tooltip=tooltips(told, loss), **_pixels(x=left, x2=right, y="0", y2="height"))


def _example(results: Results, trials: list[Trial]) -> tuple[list[alt.Chart], str]:
    """Some test items over their true labels and those of the knob's model, and a sentence about them."""
    sample, answers = knob.shown_sample(results), [trial.predictions["test"] for trial in trials]
    truth = results.truth(sample)
    first = source_of(results, sample, 0)
    wordy = max(map(len, truth.names)) > 3 or (first is not None and first.X.kind == "words")
    sequence, part = knob.most_disputed(truth, answers, 8 if wordy else 14)
    steps = {str(step): each for step, each in enumerate(answers, 1)}
    table = side_by_side(results, sequence, sample, steps).iloc[part]
    table = table.assign(_place=range(len(table)))
    given = table.melt(["_place", "true"], list(steps), GRIP, "label").astype({GRIP: int})

    cell = f"min({96 if wordy else 50}, width / {len(table)})"
    middle = f"(datum._place + 0.5) * {cell}"
    look = {"fontSize": _expr(f"{_NARROW} ? 11 : 14"), "limit": _expr(f"{cell} - 2")}
    source = source_of(results, sample, sequence)
    items = None if source is None else shown_items(source.X.part(part), source.about.image_shape)
    if items and isinstance(items[0], np.ndarray):
        pictured = _images(items, middle, cell)
    else:
        texts = [item.split("\n")[0] for item in items] if items else table["position"].astype(str).tolist()
        words = alt.Chart(records(table[["_place"]].assign(_item=texts)))
        pictured = _text(words, "datum._item", middle, f"height + {_TRUE - 24}", fontWeight="bold", **look)

    now, wrong = alt.Chart(records(given)).transform_filter(_NOW), "datum.label != datum['true']"
    box = _pixels(
        x=f"datum._place * {cell} + 1",
        x2=f"(datum._place + 1) * {cell} - 1",
        y=f"height + {_GIVEN - 11}",
        y2=f"height + {_GIVEN + 11}",
    )
    mistakes = now.mark_rect(fill=f"{theme.VERMILION}44", stroke=theme.VERMILION, cornerRadius=4, aria=False)
    titles = alt.Chart(records(pd.DataFrame({"_title": ["True", "Model"], "_level": [_TRUE, _GIVEN]})))
    layers = [
        pictured,
        mistakes.encode(**box).transform_filter(wrong),
        _text(now, "datum['true']", middle, f"height + {_TRUE}", **look),
        _text(now, "datum.label", middle, f"height + {_GIVEN}", **look),
        _text(titles, "datum._title", "-6", "height + datum._level", align="right", fontSize=12),
    ]
    whole = len(table) == truth.lengths[sequence]
    stretch = "" if whole else f"items {part.start + 1:,} to {part.stop:,} of "
    return layers, (
        f"The example is {stretch}test sequence {sequence + 1:,}, with mistakes boxed. It is picked to show "
        "mistakes and differences, so it is harder than most."
    )


def _images(items: list[Any], middle: str, cell: str) -> alt.Chart:
    """A square for each pixel with ink in it, in the colour of the page's text."""
    ink = np.nan_to_num(np.array(items)).clip(min=0)
    places, rows, columns = np.nonzero(ink)
    darkness = (ink[places, rows, columns] / ink.max(initial=1e-9)).round(2)
    pixels = pd.DataFrame({"_place": places, "_row": rows, "_column": columns, "_ink": darkness})
    high, wide = ink.shape[1:]
    side = f"min({_IMAGE / high}, ({cell} - 3) / {wide})"
    left = f"{middle} + (datum._column - {wide / 2}) * {side}"
    top = f"height + {_ITEMS + _IMAGE} + (datum._row - {high}) * {side}"
    squares = alt.Chart(records(pixels)).mark_rect(color=theme.INK, opacity=_expr("datum._ink"), aria=False)
    return squares.encode(**_pixels(x=left, x2=f"{left} + {side} + 0.3", y=top, y2=f"{top} + {side} + 0.3"))


def _text(base: alt.Chart, text: str, x: str, y: str, **look: Any) -> alt.Chart:
    return base.mark_text(text=_expr(text), baseline="middle", **look).encode(**_pixels(x=x, y=y))


def _pixels(**channels: str) -> dict[str, Any]:
    # Altair takes milliseconds to find the class of each plain `alt.value`.
    return {name: getattr(alt, f"{name.upper()}Value")(_expr(each)) for name, each in channels.items()}


def _expr(expression: str) -> dict[str, str]:
    return {"expr": expression}

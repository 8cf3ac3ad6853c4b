"""What a window sees at each step (Joshi and Dietterich's Tables 1 and 2)."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.core.reuse import reused
from seqexplore.experiments.context.window_models import Step


def _step_boxes(steps: Sequence[Step]) -> pd.DataFrame:
    """A box for each thing in each step's row. Inputs keep their columns, so the window is seen to move."""
    n_inputs, n_outputs = len(steps[0].inputs), len(steps[0].outputs)
    after = len(steps) + n_inputs - 0.5
    boxes: list[tuple[int, float, str | None, str]] = []
    for number, step in enumerate(steps, start=1):
        boxes += [(number, step.position + at, text, "input") for at, text in enumerate(step.inputs)]
        boxes += [(number, after + at, text, "output") for at, text in enumerate(step.outputs)]
        boxes.append((number, after + n_outputs + 0.5 * bool(n_outputs), step.label, "answer"))
    frame = pd.DataFrame(boxes, columns=["step", "column", "text", "role"])
    return frame.assign(text=frame["text"].fillna("·"))


@reused
def moving_window_chart(steps: Sequence[Step], left: int) -> Chart:
    """A row for each step, as in Tables 1 and 2. `left` is the input context on the left."""
    boxes = _step_boxes(steps)
    centres = boxes["step"].map({number: step.position + left for number, step in enumerate(steps, start=1)})
    boxes.loc[boxes["column"] == centres, "role"] = "item"
    roles = {
        "item": theme.Style("The item to label", f"{theme.BLUE}99"),
        "input": theme.Style("Input context", f"{theme.BLUE}33"),
        "output": theme.Style("Output context, nearest first", f"{theme.ORANGE}44"),
        "answer": theme.Style("The classifier's answer", f"{theme.ORANGE}bb"),
    }
    roles = {role: style for role, style in roles.items() if role in set(boxes["role"])}
    scale = {"domain": [-0.5, boxes["column"].max() + 0.5], "nice": False}
    base = alt.Chart().encode(y=alt.Y("step:O", title="Step", axis={"ticks": False, "domain": False}))
    base = base.transform_calculate(start="datum.column - 0.47", end="datum.column + 0.47")
    shapes = base.mark_rect(cornerRadius=3, height={"band": 0.88}).encode(
        x=alt.X("start:Q", scale=scale, axis=None),
        x2="end:Q",
        color=theme.colour("role", roles),
        tooltip="text:N",
    )
    room: dict[str, Any] = {"limit": {"expr": "scale('x', 1) - scale('x', 0) - 3"}}
    texts = base.mark_text(**room).encode(x=alt.X("column:Q", scale=scale, axis=None), text="text:N")
    return Chart(
        "The window at each step",
        boxes,
        alt.layer(shapes, texts, data=records(boxes), height={"step": 28}),
        "A dot is padding, beyond the ends of the sequence."
        + " Each answer is fed back in the steps below it." * ("output" in roles),
    )

"""A slider with a Play button. Both live in the browser, so they also work in an exported page."""

from typing import Any

STEP = "step"  # the slider's value, in any expression of the figure
GRIP = "_step"  # a mark whose row has this column moves the slider there when it is pressed or dragged over
_PLAYING = "playing"
_PAUSE = "step_milliseconds"

# Vega draws a labelled range and a labelled checkbox. The checkbox is dressed as a button. What is marked
# important overrides Streamlit's own look for these.
STYLE = """
.vega-bindings {
    display: flex; flex-direction: row !important; align-items: center; gap: 1rem !important;
    width: 100%; max-width: 36rem;
}
.vega-bindings .vega-bind {width: auto !important}
.vega-bind label {display: flex; flex: 1; flex-wrap: nowrap !important; align-items: center; gap: 0.5rem}
.vega-bindings .vega-bind-name {white-space: nowrap; min-width: 0 !important}
.vega-bind:has([type=range]) {flex: 1}
.vega-bind [type=range] {flex: 1; width: 5rem !important; accent-color: #2f86cc}
.vega-bind [type=range] + span {min-width: 2em; font-variant-numeric: tabular-nums}
.vega-bindings label:has([name=playing]) {
    border: 1px solid #858b9488; border-radius: 0.4rem; padding: 0.2rem 0.8rem; cursor: pointer;
    position: relative; user-select: none;
}
.vega-bindings label:has([name=playing]:focus-visible) {outline: 2px solid #2f86cc}
.vega-bindings label:has([name=playing]:checked) {background: #2f86cc33; border-color: #2f86cc}
.vega-bindings label:has([name=playing])::before {
    content: ""; width: 0.7em; height: 0.8em; background: currentColor;
    clip-path: polygon(0 0, 100% 50%, 0 100%);
}
.vega-bindings label:has([name=playing]:checked)::before {
    clip-path: polygon(0 0, 35% 0, 35% 100%, 65% 100%, 65% 0, 100% 0, 100% 100%, 0 100%);
}
.vega-bind [name=playing] {
    position: absolute; inset: 0; width: 100% !important; height: 100% !important; opacity: 0;
}
"""


def stepped(
    figure: Any, label: str, first: int, last: int, start: int | None = None, seconds: float = 0.7
) -> Any:
    """The outermost Altair chart, with `STEP` running from `first` to `last`. A picture shows `start`.

    Play moves on every `seconds`, and begins again at the end.
    """
    import altair as alt  # here, since the app needs STYLE before it has time to import this

    value = int(first if start is None else start)
    added = [alt.VariableParameter(name=STEP, value=value)]
    if last > first:
        slider = alt.binding_range(name=label, min=int(first), max=int(last), step=1)
        added = [
            alt.VariableParameter(name=_PLAYING, value=False, bind=alt.binding_checkbox(name="Play")),
            alt.VariableParameter(name=STEP, value=value, bind=slider),
            alt.VariableParameter(name=_PAUSE, value=round(1000 * seconds)),
        ]
    figure = figure.copy(deep=False)
    figure.params = [*(figure.params if isinstance(figure.params, list) else []), *added]
    return figure


def with_timer(spec: dict[str, Any]) -> dict[str, Any]:
    """Make Play and grips move the slider. Altair refuses such events, but Vega-Lite hands them on."""
    params = {each["name"]: each for each in spec.get("params", ())}
    if _PAUSE in params:
        ends = params[STEP]["bind"]
        following = f"{STEP} < {ends['max']} ? {STEP} + 1 : {ends['min']}"
        tick = {"type": "timer", "throttle": params[_PAUSE]["value"]}
        gripped = f"datum && isValid(datum.{GRIP}) ? datum.{GRIP} : {STEP}"
        params[STEP]["on"] = [
            {"events": tick, "update": f"{_PLAYING} ? ({following}) : {STEP}"},
            {"events": "pointerdown, pointermove[event.buttons]", "update": gripped},
        ]
    return spec

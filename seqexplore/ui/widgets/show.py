"""Every chart and table reaches the page through here, with its export control."""

import json
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, Literal

import pandas as pd
import pyarrow as pa
import streamlit as st

from seqexplore.charts.comparison import title_of
from seqexplore.charts.toolkit import fonts, layout
from seqexplore.charts.toolkit.builders import PICK
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.charts.toolkit.export import INCHES, ChartSize
from seqexplore.core.disk.cells import with_index
from seqexplore.core.disk.files import file_stem
from seqexplore.core.errors import DrawingError, InputError
from seqexplore.core.reuse import reused
from seqexplore.engine.provisional import mark
from seqexplore.reports.tables import Table, escape_markdown, percent_decimals
from seqexplore.ui.session import pins
from seqexplore.ui.session.downloads import accept_late_clicks, download_with_typing
from seqexplore.ui.session.messages import for_the_page

_CHART_FORMATS = {"svg": "SVG", "pdf": "PDF", "png": "PNG", "html": "HTML", "csv": "CSV"}
_TABLE_FORMATS = {"csv": "CSV", "md": "Markdown", "tex": "LaTeX"}
_MIME = {
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "png": "image/png",
    "html": "text/html",
    "csv": "text/csv",
    "md": "text/markdown",
    "tex": "application/x-tex",
}
_TYPOGRAPHY = re.compile(r"(?<!\S)(?=(<->|->|<-|--|>=|<=|~=)(?!\S)).")
# A screen reader is given a label's backslashes too, so those go that mean nothing to Markdown.
_NEEDLESS_ESCAPE = re.compile(
    r"""(?P<kept>^\s*\d+\\[.)])  # it would begin a list
    | \\(?=[,;?%'"()])
    | \\(?=\.\d|[.:](\s|$))
    | (?<=[^\W_])\\(?=[-=][^\W_])""",
    re.VERBOSE | re.MULTILINE,
)
# Panels are laid out for a usual window or for a phone, and shrink as a picture in a narrower one.
_SHRINK = "<style>.stVegaLiteChart, .stVegaLiteChart svg.marks {max-width: 100%; height: auto}</style>"
_MENU_WIDTH = 360  # or a message would widen the menu
_SIZE_HELP = "Column: 3.4 inches wide. Page: 7 inches. Slide: 13.3 inches, with large text."


def plain(text: object) -> str:
    """Text for any place that Streamlit reads as Markdown: labels, captions, alerts, options."""
    if isinstance(text, Exception):
        return plain_problem(str(text))
    # Streamlit turns -- into a dash and -> into an arrow, even when escaped. An invisible character
    # between the two stops it.
    return _NEEDLESS_ESCAPE.sub(r"\g<kept>", escape_markdown(_TYPOGRAPHY.sub("\\g<0>\u2060", str(text))))


def plain_problem(message: str) -> str:
    """`plain` for the text of an error, less what a person at a browser cannot use or should not see."""
    return plain(for_the_page(message))


def show_chart(
    chart: Chart, key: str, on_select: Literal["ignore"] | Callable[[], None] = "ignore", widget: str = ""
) -> None:
    """Draw a chart under its title. A click calls `on_select`, and is kept under the key `widget`."""
    with st.container(gap="xsmall", key=f"chart-{key}"):
        _heading(mark(chart, *pins.current_origins()), key)
        text, datasets, single = _laid_out(chart, _on_a_phone())
        spec = json.loads(text) | {"datasets": datasets}
        if not single:
            st.html(_SHRINK)
        pickable = any(each["name"] == PICK for each in spec.get("params", ()))
        # While only a chart's rows change, Streamlit swaps them into the drawn chart with no flicker.
        st.vega_lite_chart(
            spec=spec,
            width="stretch" if single else "content",
            key=widget or key,
            on_select=on_select if pickable else "ignore",
            selection_mode=PICK if pickable else None,  # any other selection stays in the browser
            alt=chart.title,
        )
        if chart.caption:
            st.caption(plain(chart.caption))


@reused
def _laid_out(chart: Chart, on_a_phone: bool) -> tuple[str, dict[str, Any], bool]:
    """The fitted spec, its rows, and whether it is one view. The spec is JSON, since Streamlit alters it."""
    own = replace(chart).spec  # a copy's, so that a chart does not grow after the cache has measured it
    single = layout.is_single(own)
    spec = layout.fit(own, layout.PHONE if on_a_phone and not single else layout.SCREEN)
    # Streamlit would put a large chart on a canvas, where the theme's ink is black on any background.
    spec["usermeta"] = {"embedOptions": {"renderer": "svg"}}
    datasets = {name: _as_sent(pd.DataFrame(rows)) for name, rows in spec.pop("datasets").items()}
    return json.dumps(spec), datasets, single


def _as_sent(frame: pd.DataFrame) -> Any:
    """As Arrow, which Streamlit would otherwise make at every redraw."""
    try:
        return pa.Table.from_pandas(frame)
    except (pa.ArrowException, OverflowError):  # Streamlit turns a column of mixed types into text
        return frame


def show_charts(charts: Mapping[str, Chart | None]) -> None:
    """Draw charts side by side, each under its key. None leaves a gap."""
    for column, (key, chart) in zip(st.columns(len(charts), gap="medium"), charts.items(), strict=True):
        if chart:
            with column:
                show_chart(chart, key)


@reused
def titled(frame: pd.DataFrame, headings: Mapping[str, str]) -> pd.DataFrame:
    """The columns that have a heading, under those headings, with titles in place of learners' names."""
    shown = frame[[name for name in headings if name in frame]]
    learners = [name for name in ("learner", "first", "second") if name in shown]
    return shown.assign(**{name: shown[name].map(title_of) for name in learners}).rename(columns=headings)


def show_table(
    frame: pd.DataFrame,
    title: str,
    key: str,
    percent: Sequence[str] = (),
    caption: str = "",
    provisional: str = "",
    **options: Any,
) -> Any:
    """Draw a table under its title. `percent` names columns of fractions; `options` go to `st.dataframe`."""
    with st.container(gap="xsmall", key=f"table-{key}"):
        shown, decimals = _in_percent(frame, percent)
        _heading(
            mark(Table(title, frame, tuple(decimals), caption, provisional), *pins.current_origins()), key
        )
        columns = {
            name: st.column_config.NumberColumn(format=f"%.{places}f%%") for name, places in decimals.items()
        }
        columns |= options.pop("column_config", {})
        state = st.dataframe(
            shown, hide_index=True, column_config=columns, key=key, placeholder="", **options
        )
        if caption:
            st.caption(plain(caption))
    return state


@reused
def _in_percent(frame: pd.DataFrame, percent: Sequence[str]) -> tuple[Any, dict[str, int]]:
    """The table with its fractions as percentages, and the decimals of each such column."""
    shown = with_index(frame)
    decimals = {name: percent_decimals(shown[name]) for name in percent if name in shown}
    return _as_sent(shown.assign(**{name: 100 * shown[name].astype(float) for name in decimals})), decimals


def show(item: Chart | Table, key: str) -> None:
    """Draw a chart or a table that the library built."""
    if isinstance(item, Chart):
        show_chart(item, key)
    else:
        show_table(item.data, item.title, key, item.percent, item.caption, item.provisional)


def choose_size(key: str) -> ChartSize:
    sizes = [*layout.SIZES, "inches"]
    size = st.segmented_control(
        "Size", sizes, default="page", required=True, format_func=str.capitalize, help=_SIZE_HELP, key=key
    )
    if size in layout.SIZES:
        return size
    with st.container(horizontal=True):
        box = partial(st.number_input, min_value=INCHES[0], max_value=INCHES[1], step=0.1, width=150)
        width = box("Width (inches)", value=5.0, key=f"{key}-width")
        height = box("Height (inches)", value=None, placeholder="As needed", key=f"{key}-height")
    return (width, height) if height else width


def _on_a_phone() -> bool:
    """A browser does not tell the server its width, but a phone's says that it is one."""
    return "Mobi" in str(st.context.headers.get("User-Agent", ""))


def _heading(item: Chart | Table, key: str) -> None:
    accept_late_clicks()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"**{plain(' '.join(item.heading.split()))}**", width="stretch")
        menu = st.popover(
            "Export", icon=":material/download:", type="tertiary", key=f"{key}-export", on_change="rerun"
        )
        if menu.open:  # its buttons are drawn only then, since a page may hold a dozen of these
            with menu:
                _export_buttons(item, key, pins.current_origins())


def _choose_look(chart: Chart, key: str) -> Callable[[str], bytes]:
    """Controls for a picture's font and size, and the function that exports it so."""
    font = st.selectbox(
        "Font",
        list(fonts.KINDS),
        accept_new_options=True,
        help="Or type the name of a font that is installed where the app runs.",
        key=f"{key}-font",
    )
    with suppress(DrawingError):  # a download will tell of it
        if problem := fonts.lacking(font):
            st.warning(plain(problem), width=_MENU_WIDTH)
    return partial(chart.export, size=choose_size(f"{key}-size"), titled=bool(chart.title), font=font)


@st.fragment
def _export_buttons(item: Chart | Table, key: str, origins: list[pins.Origin]) -> None:
    stem, usual = file_stem(item.title), item.title
    export: Callable[[str], bytes] = item.export
    if isinstance(item, Chart):
        item = replace(item, title=st.text_input("Title", usual, key=f"{key}-export-title").strip())
        export = _choose_look(item, key)
    export, building = cache(export), threading.Lock()

    def content(format: str) -> bytes:
        with building:  # the download and the page both ask for it, each from its own thread
            return export(format)

    problem = st.empty()  # above the buttons, since the menu's end may be off the screen
    formats = _CHART_FORMATS if isinstance(item, Chart) else _TABLE_FORMATS
    with st.container(horizontal=True, gap="xsmall"):
        for format, label in formats.items():
            name = f"{stem}.{format}"
            download_with_typing(label, partial(content, format), name, _MIME[format], key=f"{key}-{format}")
    # A download that fails cannot say why, so the page builds the file too.
    for format in (each for each in formats if st.session_state.get(f"{key}-{each}")):
        try:
            content(format)
        except InputError as error:
            problem.error(plain(error), width=_MENU_WIDTH)
    pinned_already = key.startswith("pin-")
    if not pinned_already and st.button("Pin to report", icon=":material/push_pin:", key=f"{key}-pin"):
        try:
            board = pins.pin(replace(item, title=item.title or usual), origins)
            st.toast(plain_problem(board.problem or f"Pinned. The Report page now has {len(board.pins)}."))
        except InputError as error:
            st.toast(plain(error))

"""The Report page: pinned charts and tables, ordered and captioned."""

from dataclasses import replace
from functools import partial

import streamlit as st

from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.disk.files import file_stem
from seqexplore.core.wording import counted
from seqexplore.reports.pinboard import Pin, Pinboard
from seqexplore.ui.session.downloads import download_with_typing
from seqexplore.ui.session.pins import pinboard
from seqexplore.ui.shell import page
from seqexplore.ui.widgets import frame
from seqexplore.ui.widgets.show import choose_size, plain, plain_problem, show


def render() -> None:
    frame.header(
        "Report",
        "Each pin keeps the numbers that it had when you pinned it. Order and caption them, then download.",
    )
    board = pinboard()
    if board.problem:
        st.warning(plain_problem(board.problem), icon=":material/warning:")
    if not board.pins:
        frame.finding("Nothing is pinned yet.")
        st.write(
            "Beside any chart or table, open **Export** and press **Pin to report**. "
            "Here you then order and caption your pins, and download them with a methods paragraph."
        )
        st.page_link(page("sweep"), label="Make some charts on the Sweep page")
        return
    _downloads(board)
    report = board.report()
    for pin, (label, _) in zip(board.pins, report.numbered(), strict=True):
        with st.container(border=True):
            _pin(board, pin, label)
    if paragraphs := report.paragraphs:
        st.subheader("Methods")
        for paragraph in paragraphs:
            st.write(plain(paragraph))


def _downloads(board: Pinboard) -> None:
    figures = sum(isinstance(pin.item, Chart) for pin in board.pins)
    counts = {"figure": figures, "table": len(board.pins) - figures}
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            frame.finding(f"It holds {' and '.join(counted(n, noun) for noun, n in counts.items() if n)}.")
        st.text_input(
            "Title of the report",
            board.title,
            key="report-title",
            on_change=lambda: board.rename(st.session_state["report-title"].strip() or "Report"),
            label_visibility="collapsed",
            icon=":material/title:",
            width=230,
        )
        stem = file_stem(board.title)
        download_with_typing(
            "Download the report",
            lambda: board.report().to_html(),
            f"{stem}.html",
            "text/html",
            type="primary",
            icon=":material/download:",
            help="One web page with everything in it. It opens anywhere, and prints to PDF.",
        )
        with st.popover("Figures and data"):
            st.caption("A zip for your own document: charts as SVG and PDF, tables as LaTeX, numbers as CSV.")
            size = choose_size("report-size")
            download_with_typing(
                "Download the zip",
                lambda: board.report().to_zip(size),
                f"{stem}.zip",
                "application/zip",
            )


def _pin(board: Pinboard, pin: Pin, label: str) -> None:
    key = f"pin-{pin.id}"

    def edit(text: str) -> None:
        typed = st.session_state[f"{key}-{text}"].strip()
        board.edit(pin.id, **{text: typed or (pin.item.title if text == "title" else "")})

    show(replace(pin.item, caption=""), key)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(label, pin.item.title, key=f"{key}-title", on_change=edit, args=("title",))
        for name, icon, places, end in [("Earlier", "upward", -1, 0), ("Later", "downward", 1, -1)]:
            st.button(
                name,
                icon=f":material/arrow_{icon}:",
                key=f"{key}-{icon}",
                on_click=partial(board.move, pin.id, places),
                disabled=pin.id == board.pins[end].id,
            )
        st.button(
            "Remove", icon=":material/close:", key=f"{key}-remove", on_click=partial(board.remove, pin.id)
        )
    st.text_area(
        "Caption", pin.item.caption, height=68, key=f"{key}-caption", on_change=edit, args=("caption",)
    )

"""Widgets whose values survive a page switch and stand in the URL.

Streamlit's own binding writes an option's label in the URL, so rewording one would break links.
These write the option itself. A key is a URL parameter, and is promised for good. Pages that use
the same key share the value.
"""

import secrets
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from seqexplore.charts.toolkit.theme import learner_style
from seqexplore.core.cache import BoundedCache
from seqexplore.core.parameters import Parameter
from seqexplore.engine.storage.trial import format_value
from seqexplore.ui.session.visitor import visitor_id
from seqexplore.ui.widgets.show import plain

T = TypeVar("T")

_ROW_OF_BUTTONS = 45  # the most characters that fit in one

# All of a visitor's choices, by an address that they were at. It holds only those that its page shows.
_behind_address: BoundedCache[dict[str, str]] = BoundedCache(keep=20_000)
_hidden = ContextVar("hidden", default=False)  # inside a closed fold


class _Widget(NamedTuple):
    """A control as it was last drawn."""

    name: str  # its key in Streamlit
    value: Any
    chosen: str | None


@contextmanager
def fold(label: str, key: str, menu: bool = False, icon: str | None = None) -> Iterator[None]:
    """An expander, or a menu. While it is closed its controls give their values, but are not drawn."""
    kind: Any = st.popover if menu else st.expander
    box = kind(label, icon=icon, key=f"fold-{key}", on_change="rerun")
    before = _hidden.set(not box.open)
    try:
        with box:
            yield
    finally:
        _hidden.reset(before)


def select(label: str, options: Iterable[T], key: str, default: T | None = None, **widget: Any) -> T:
    """A select box. `options` may be a dict from each option to its title.

    `widget` goes to Streamlit: `format_func`, `help` and so on.
    """
    return _one_of(st.selectbox, label, options, key, default, widget)


def radio(label: str, options: Iterable[T], key: str, default: T | None = None, **widget: Any) -> T:
    return _one_of(st.radio, label, options, key, default, {"horizontal": True, **widget})


def segments(label: str, options: Iterable[T], key: str, default: T | None = None, **widget: Any) -> T:
    return _one_of(st.segmented_control, label, options, key, default, {"required": True, **widget})


def learner(names: Iterable[str], default: str | None = None, label: str = "Learner", **widget: Any) -> str:
    return select(label, {name: learner_style(name).title for name in names}, "learner", default, **widget)


def parameter(declared: Parameter, key: str) -> Any:
    """The widget that suits a declaration: a slider for a range, buttons for short choices, else a list."""
    title, default, help = plain(declared.title), declared.default, plain(declared.help) or None
    if declared.numeric:
        kind: Any = int if declared.integer else float
        return slider(title, key, kind(default), kind(declared.low), kind(declared.high), help=help)
    options = declared.options or {choice: format_value(choice) for choice in declared.choices}
    if sum(map(len, options.values())) > _ROW_OF_BUTTONS:
        return select(title, options, key, default, help=help, width=280)
    return segments(title, {each: plain(label) for each, label in options.items()}, key, default, help=help)


def view(titles: dict[str, str], key: str = "view") -> str:
    """Tabs of which only the open one is computed. Each page has its own."""
    _page_keys().add(key)
    return segments("View", titles, key, label_visibility="collapsed")


def multiselect(label: str, options: Iterable[T], key: str, default: Sequence[T], **widget: Any) -> list[T]:
    by_text = {format_value(option): option for option in options}

    def parse(text: str) -> list[T]:
        known = [by_text[word] for word in dict.fromkeys(text.split(",")) if word in by_text]
        if text and not known:
            raise KeyError(text)
        return known

    value = _value(key, list(default), parse)
    return _draw(st.multiselect, key, value)(label, list(by_text.values()), value, **widget)


def number(label: str, key: str, default: Any, low: Any, high: Any, **widget: Any) -> Any:
    """Whole numbers where the default is one."""
    value = _value(key, default, _between(type(default), low, high))
    return _draw(st.number_input, key, value)(label, low, high, value, **widget)


def slider(label: str, key: str, default: Any, low: Any, high: Any, **widget: Any) -> Any:
    """With a pair as the default, a range."""

    def parse(text: str) -> Any:
        if not isinstance(default, tuple):
            return _between(type(default), low, high)(text)
        start, end = sorted(map(_between(type(default[0]), low, high), text.split(",")))
        return start, end

    value = _value(key, default, parse)
    return _draw(st.slider, key, value)(label, low, high, value, **widget)


def linked(key: str, default: int, low: int, high: int) -> int:
    """Where a slider that lives in the browser starts: only a link can set that."""
    return _value(key, default, _between(int, low, high))


def toggle(label: str, key: str, default: bool = False, **widget: Any) -> bool:
    value = _value(key, default, {"true": True, "false": False}.__getitem__)
    return _draw(st.toggle, key, value)(label, value, **widget)


def text(label: str, key: str, default: str = "", **widget: Any) -> str:
    value = _value(key, default, str)
    return _draw(st.text_input, key, value)(label, value, **widget) or ""


def chosen(key: str) -> str | None:
    """What the visitor or their link chose, as text; None where the default stands."""
    return _chosen().get(key)


def chosen_keys() -> Collection[str]:
    """The controls that are not at their defaults."""
    return _chosen().keys()


def came_by_link(key: str) -> bool:
    """Whether this run took the control's value from a link."""
    return key in st.session_state.get("controls-linked", ())


def choose(key: str, value: Any) -> None:
    """Set a control. Call it from a callback, or before the control is drawn."""
    _chosen()[key] = (
        ",".join(map(format_value, value)) if isinstance(value, list | tuple) else format_value(value)
    )


def forget(is_stale: Callable[[str], bool]) -> None:
    """Put some controls back to their defaults."""
    for key in list(filter(is_stale, _chosen())):
        del _chosen()[key]


def query() -> str:
    """The query string that restores the controls drawn so far."""
    return urlencode(_shown(), safe=",")


def watch() -> Callable[[], bool]:
    """A function that says whether any control drawn so far has been changed since this call."""
    keys = list(_drawn())
    then = list(map(_chosen().get, keys))
    return lambda: list(map(_chosen().get, keys)) != then


def start_page(page: str) -> None:
    """Take in a link that the visitor followed. The shell calls this before every full run."""
    state = st.session_state
    if state.get("controls-page", page) != page:
        forget(_page_keys().__contains__)
        state["controls-written"] = {}
    link = st.query_params.to_dict()
    followed = bool(link) and link != state.get("controls-written") and not _is_late(page, link)
    if followed:
        # A link that names its data holds a whole setup, so it replaces the visitor's earlier choices.
        state["controls-chosen"] = dict(link) if "data" in link else _chosen() | link
    if "controls-page" not in state:  # a new session, as after a reload
        for earlier in _behind_address.find([_address(page, link)]).values():
            state["controls-chosen"] = dict(earlier)
    state["controls-linked"] = set(link) if followed else set()
    state.update({"controls-page": page, "controls-written": link, "controls-drawn": []})


def write_url() -> None:
    """Show the controls of this page in the address bar."""
    shown = _shown()
    if shown != st.query_params.to_dict():
        st.query_params.from_dict(shown)
    st.session_state["controls-written"] = shown
    _behind_address.put(_address(st.session_state.get("controls-page", ""), shown), dict(_chosen()))


def _is_late(page: str, link: dict[str, str]) -> bool:
    """Whether this is an address that the page has since rewritten, sent by a click made just before."""
    went_back = getattr(get_script_run_ctx(), "is_history_navigation", True)
    same_page = st.session_state.get("controls-page") == page
    return same_page and not went_back and _address(page, link) in _behind_address


def _address(page: str, link: dict[str, str]) -> tuple[str, str, frozenset[tuple[str, str]]]:
    return visitor_id(), page, frozenset(link.items())


def _chosen() -> dict[str, str]:
    return st.session_state.setdefault("controls-chosen", {})


def _drawn() -> list[str]:
    return st.session_state.setdefault("controls-drawn", [])


def _page_keys() -> set[str]:
    return st.session_state.setdefault("controls-page-keys", set())


def _widgets() -> dict[str, _Widget]:
    return st.session_state.setdefault("controls-widgets", {})


def _shown() -> dict[str, str]:
    choices = _chosen()
    return {key: choices[key] for key in _drawn() if key in choices}


def _one_of(
    draw: Any, label: str, given: Iterable[T], key: str, default: T | None, widget: dict[str, Any]
) -> T:
    if isinstance(given, Mapping) and all(isinstance(title, str) for title in given.values()):
        widget.setdefault("format_func", given.get)
    options = list(given)
    by_text = {format_value(option): option for option in options}
    first = default if default in options or not options else options[0]
    value = _value(key, first, by_text.__getitem__)
    start = (
        {"default": value}
        if draw == st.segmented_control
        else {"index": options.index(value) if options else 0}
    )
    return _draw(draw, key, value)(label, options, **start, **widget)


def _between(kind: type, low: Any, high: Any) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        if not low <= kind(text) <= high:
            raise ValueError(text)
        return kind(text)

    return parse


def _value(key: str, default: Any, parse: Callable[[str], Any]) -> Any:
    """A control's value, also put in its widget's state.

    Pass it to the widget as its default too. Streamlit tells the browser of a new state only once, and
    that message is lost if a click interrupts the run.
    """
    widgets, choices, drawn = _widgets(), _chosen(), _drawn()
    last = widgets.get(key, _Widget(f"control-{key}", None, None))
    held = st.session_state.get(last.name)
    if key in widgets and held not in (None, last.value) and choices.get(key) == last.chosen:
        choose(key, held)  # the visitor changed it, and their next click cut its callback short
    value = default
    if key in choices:
        try:
            value = parse(choices[key])
        except (KeyError, ValueError):
            # Show the default but remember the choice, which may become available as trials finish.
            if came_by_link(key) and key not in drawn:
                st.toast(plain(f"The link's {key}={choices[key][:60]} is not available here."))
    # When the page itself moves a control, messages with the old value may still be on their way from the
    # browser, and would pass for the visitor's choice. So a new widget takes the old one's place.
    before = last.value if held is None else held  # Streamlit forgets a widget that one run did not reach
    name = last.name if before in (None, value) else f"control-{key}~{secrets.token_hex(4)}"
    if held != value and not _hidden.get():
        st.session_state[name] = value
    widgets[key] = _Widget(name, value, choices.get(key))
    if key not in drawn:
        drawn.append(key)
    return value


def _draw(widget: Callable[..., Any], key: str, value: Any) -> Callable[..., Any]:
    """Streamlit's function for a widget, tied to its control."""
    if _hidden.get():
        return lambda *_, **__: value
    name = _widgets()[key].name

    def changed() -> None:
        if _widgets()[key].name == name:  # a late message also calls back a widget that has been replaced
            choose(key, st.session_state[name])

    return partial(widget, key=name, on_change=changed)

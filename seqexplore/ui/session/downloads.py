"""Keeps download buttons working while a page redraws.

Streamlit gives a button that builds its file on demand a new id at every redraw, and forgets the old
one at once. While a job runs, a click often arrives with the old id, and would download nothing.
The public alternative is to build every format of every open menu at each redraw, which takes seconds.

So this wraps two private methods of Streamlit's file manager. Where a version lacks them nothing is
wrapped, and such a click has to be repeated.
"""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import streamlit as st

_REMEMBERED = 20_000
_MOST_WAIT = 20  # seconds, for a redraw


class _AfterRedraw(partial[Any]):
    """Builds a file that must wait until its button has been drawn again."""


def download_with_typing(label: str, build: Callable[[], Any], name: str, mime: str, **button: Any) -> None:
    """A download button whose file takes in what was typed without Enter.

    The browser asks for the file before it sends the text. So the click redraws the page, and the file waits.
    """
    accept_late_clicks()
    button.setdefault("key", label)
    st.download_button(label, _AfterRedraw(build), name, mime, **button)


def accept_late_clicks() -> None:
    with suppress(AttributeError, RuntimeError):  # the internals have changed, or no server is running
        _forward(st.runtime.get_instance().media_file_mgr)


@cache
def _forward(files: Any) -> None:
    """Have Streamlit's file manager answer a button's earlier ids with its latest file."""
    add, execute = files.add_deferred, files.execute_deferred
    button_of: OrderedDict[str, tuple[Any, Any]] = OrderedDict()
    latest: dict[tuple[Any, Any], str] = {}
    waits: set[str] = set()
    drawn = threading.Condition()

    def add_deferred(*arguments: Any, **options: Any) -> str:
        session = st.session_state.setdefault("downloads-session", secrets.token_hex(16))
        identity = add(*arguments, **options)
        with drawn:
            button = button_of[identity] = (session, options.get("element_id") or identity)
            waits.discard(latest.get(button, ""))
            latest[button] = identity
            if any(isinstance(each, _AfterRedraw) for each in arguments):
                waits.add(identity)
            drawn.notify_all()
            if len(button_of) > _REMEMBERED:
                oldest, its_button = button_of.popitem(last=False)
                waits.discard(oldest)
                if latest[its_button] == oldest:
                    del latest[its_button]
        return identity

    def execute_deferred(identity: str, *arguments: Any, **options: Any) -> str:
        with drawn:
            drawn.wait_for(lambda: identity not in waits, _MOST_WAIT)
            identity = latest[button_of[identity]] if identity in button_of else identity
        return execute(identity, *arguments, **options)

    files.add_deferred, files.execute_deferred = add_deferred, execute_deferred

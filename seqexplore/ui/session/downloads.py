"""Keeps download buttons working while a page redraws.

Streamlit gives a button that builds its file on demand a new id at every redraw, and forgets the old
one at once. While a job runs, a click often arrives with the old id, and would download nothing.
The public alternative is to build every format of every open menu at each redraw, which takes seconds.
A click may also arrive before the redraw that takes in what was typed without Enter.

So this wraps two private methods of Streamlit's file manager. Where a version lacks them nothing is
wrapped, and such a click has to be repeated.
"""

import threading
import time
from collections import OrderedDict
from contextlib import suppress
from functools import cache
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

_REMEMBERED = 20_000
_MOST_WAIT = 5  # seconds, since a page with a running job may never stop redrawing


def accept_late_clicks() -> None:
    with suppress(AttributeError, RuntimeError):  # the internals have changed, or no server is running
        _forward(st.runtime.get_instance().media_file_mgr)


@cache
def _forward(files: Any) -> None:
    """Have Streamlit's file manager answer a button's earlier ids with its latest file."""
    add, execute = files.add_deferred, files.execute_deferred
    button_of: OrderedDict[str, tuple[Any, Any]] = OrderedDict()
    latest: dict[tuple[Any, Any], str] = {}
    lock = threading.Lock()

    def add_deferred(*arguments: Any, **options: Any) -> str:
        session = _session()
        identity = add(*arguments, **options)
        with lock:
            button = button_of[identity] = (session, options.get("element_id") or identity)
            latest[button] = identity
            if len(button_of) > _REMEMBERED:
                oldest, its_button = button_of.popitem(last=False)
                if latest[its_button] == oldest:
                    del latest[its_button]
        return identity

    def execute_deferred(identity: str, *arguments: Any, **options: Any) -> str:
        if button := button_of.get(identity):
            _wait_for_redraw(button[0])
            identity = latest.get(button, identity)
        return execute(identity, *arguments, **options)

    files.add_deferred, files.execute_deferred = add_deferred, execute_deferred


def _session() -> str | None:
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else None


def _wait_for_redraw(session: str) -> None:
    time.sleep(0.2)  # what was typed may be just behind the click
    deadline = time.monotonic() + _MOST_WAIT
    with suppress(AttributeError, RuntimeError):  # as above, or the visitor has left
        sessions: Any = st.runtime.get_instance()._session_mgr
        while sessions.get_active_session_info(session).session._scriptrunner and time.monotonic() < deadline:
            time.sleep(0.05)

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
from contextlib import suppress
from functools import cache
from typing import Any

import streamlit as st

_REMEMBERED = 20_000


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
        session = st.session_state.setdefault("downloads-session", secrets.token_hex(16))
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
        with lock:
            identity = latest[button_of[identity]] if identity in button_of else identity
        return execute(identity, *arguments, **options)

    files.add_deferred, files.execute_deferred = add_deferred, execute_deferred

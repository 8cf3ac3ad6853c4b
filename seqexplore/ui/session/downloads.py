"""Keeps download buttons working while a page redraws.

Streamlit gives a button that builds its file on demand a new id at every redraw, and forgets the old
one at once. While a job runs, a click often arrives with the old id, and would download nothing.
"""

import threading
from collections import OrderedDict
from functools import cache
from typing import Any

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

_REMEMBERED = 20_000


def accept_late_clicks() -> None:
    if runtime.exists():
        _forward(runtime.get_instance().media_file_mgr)


@cache
def _forward(files: Any) -> None:
    """Have Streamlit's file manager answer a button's earlier ids with its latest file."""
    if not (hasattr(files, "add_deferred") and hasattr(files, "execute_deferred")):
        return  # it is internal to Streamlit, and may change
    add, execute = files.add_deferred, files.execute_deferred
    button_of: OrderedDict[str, tuple[Any, Any]] = OrderedDict()
    latest: dict[tuple[Any, Any], str] = {}
    lock = threading.Lock()

    def add_deferred(*arguments: Any, **options: Any) -> str:
        identity, run = add(*arguments, **options), get_script_run_ctx(suppress_warning=True)
        with lock:
            button = button_of[identity] = (run and run.session_id, options.get("element_id") or identity)
            latest[button] = identity
            if len(button_of) > _REMEMBERED:
                oldest, its_button = button_of.popitem(last=False)
                if latest[its_button] == oldest:
                    del latest[its_button]
        return identity

    def execute_deferred(identity: str) -> str:
        with lock:
            identity = latest[button_of[identity]] if identity in button_of else identity
        return execute(identity)

    files.add_deferred, files.execute_deferred = add_deferred, execute_deferred

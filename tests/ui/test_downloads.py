from types import SimpleNamespace

import pytest
import streamlit as st
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.testing.v1 import AppTest

from seqexplore.ui.session import downloads


def test_a_click_that_a_redraw_overtook_still_gets_its_file(monkeypatch):
    monkeypatch.setattr(downloads, "_REMEMBERED", 3)
    storage = MemoryMediaFileStorage("/media")
    files = MediaFileManager(storage)
    downloads._forward(files)

    def draw(button, content):
        return files.add_deferred(lambda: content, "text/plain", button, element_id=button)

    def click(identity):
        return storage.get_file(files.execute_deferred(identity).removeprefix("/media/")).content

    forgotten, early = draw("png", b"picture"), draw("csv", b"one row")
    draw("csv", b"two rows")
    draw("svg", b"drawing")
    files.remove_orphaned_files()
    assert click(early) == b"two rows"
    assert click(forgotten) == b"picture"


def test_one_session_never_gets_the_file_of_another(monkeypatch):
    storage = MemoryMediaFileStorage("/media")
    files = MediaFileManager(storage)
    downloads._forward(files)

    def draw(content):
        monkeypatch.setattr(st, "session_state", {})
        return files.add_deferred(lambda: content, "text/plain", "csv", element_id="csv")

    mine, _ = draw(b"mine"), draw(b"theirs")
    assert storage.get_file(files.execute_deferred(mine).removeprefix("/media/")).content == b"mine"


class HalfAManager:
    def add_deferred(self):
        return "as it was"


def streamlit_with(**instance):
    return SimpleNamespace(runtime=SimpleNamespace(get_instance=lambda: SimpleNamespace(**instance)))


@pytest.mark.parametrize("missing", ["the runtime", "its file manager", "one of the two methods"])
def test_a_table_can_be_exported_when_the_internals_have_gone(missing, monkeypatch):
    files = HalfAManager()
    changed = {
        "the runtime": SimpleNamespace(),
        "its file manager": streamlit_with(),
        "one of the two methods": streamlit_with(media_file_mgr=files),
    }
    changed[missing].download_button = downloads.st.download_button  # which is public, and stays
    monkeypatch.setattr(downloads, "st", changed[missing])
    app = AppTest.from_string(
        "import pandas as pd; from seqexplore.ui.widgets.show import show_table\n"
        "show_table(pd.DataFrame({'a': [1]}), 'A table', 'table')",
        default_timeout=60,
    )
    app.session_state["table-export"] = True  # the menu is open
    assert not app.run().exception
    assert len(app.get("download_button")) == 3
    assert files.add_deferred() == "as it was"

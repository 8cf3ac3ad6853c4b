"""What the app opens on, and how soon."""

import subprocess
import sys

import pytest
from streamlit.testing.v1 import AppTest

from seqexplore.core.errors import DownloadError
from seqexplore.data.datasets import DATASETS
from seqexplore.ui.pages.opening import first_look
from seqexplore.ui.widgets import handwriting

SIDEBAR = """
from seqexplore.ui.widgets import controls, sidebar

controls.start_page("sweep")
sidebar.choose_data()
controls.write_url()
"""
FIRST_SCREEN = """
import sys
import streamlit as st
from seqexplore.ui.pages import opening

st.page_link = lambda *_, **__: None
opening.draw()
print([name for name in ("numba", "sklearn", "altair") if name in sys.modules])
"""


@pytest.fixture
def offline(empty_home, monkeypatch):
    monkeypatch.delenv("SEQEXPLORE_DATA", raising=False)


def opened(**link):
    app = AppTest.from_string(SIDEBAR, default_timeout=60)
    app.query_params.update(link)
    assert not app.run().exception
    return app


def data_of(app):
    return app.session_state["controls-written"]["data"]


def test_the_first_screen_waits_for_no_slow_import():
    ran = subprocess.run([sys.executable, "-c", FIRST_SCREEN], capture_output=True, text=True)
    assert ran.stdout.strip() == "[]", ran.stderr


def test_a_bare_address_opens_on_the_handwriting_and_then_names_it(real_data):
    app = opened()
    assert data_of(app) == first_look()[0] == "ocr"
    assert not app.button


def test_a_link_with_a_setup_and_no_data_still_means_the_digits():
    assert data_of(opened(size="50")) == "digits"


def test_without_the_handwriting_it_is_offered_and_a_failed_download_is_explained(offline, monkeypatch):
    def fail(name, progress):
        raise DownloadError("Could not download letter.data.gz")

    monkeypatch.setattr(handwriting, "load", fail)
    app = opened().button[0].click().run()
    assert "Could not download" in app.error[0].value
    assert data_of(app) == first_look()[0] == "blotted-digits"


def test_one_click_gets_the_handwriting_and_opens_it(real_data, offline, monkeypatch):
    monkeypatch.setattr(
        handwriting, "load", lambda *_, **__: monkeypatch.setenv("SEQEXPLORE_DATA", str(real_data))
    )
    assert data_of(opened().button[0].click().run()) == "ocr"


def test_start_does_without_handwriting_that_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("SEQEXPLORE_DATA", str(tmp_path))
    path = DATASETS["ocr"].files[0].path
    path.parent.mkdir()
    path.write_bytes(b"cut off")
    assert first_look()[0] == "blotted-digits"

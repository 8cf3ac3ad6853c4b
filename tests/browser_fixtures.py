"""Fixtures that start the app and drive it in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PATIENCE = 180_000  # milliseconds: a first fit may have to compile its machine code
PHONE = "Mozilla/5.0 (Linux; Android 14) AppleWebKit/537.36 Chrome/130.0 Mobile Safari/537.36"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# With no graphics card, Chromium emulates one, which costs more than drawing without it. WebGL still works.
THRIFTY = ["--disable-gpu"]
WATCHER = Path(__file__).with_name("browser_watcher.js")
# `seqexplore app`, with a pause before each fit.
SLOW_APP = """
import runpy, time
from seqexplore.engine.jobs import workers
run_fit = workers.run_fit
workers.run_fit = lambda *arguments: time.sleep(0.5) or run_fit(*arguments)
runpy.run_module("seqexplore", run_name="__main__")
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(home, command=None, cwd=ROOT, **environment):
    """Run the app with its own store, and yield its address. `command` gets the port appended."""
    port = free_port()
    command = command or [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "app.py",
        "--server.headless=true",
        "--server.port",
    ]
    Path(home).mkdir(parents=True, exist_ok=True)
    log = Path(home) / "server.log"
    environment = {**os.environ, "SEQEXPLORE_HOME": str(home), **environment}
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, str(port)], cwd=cwd, env=environment, stdout=output, stderr=output
        )
    try:
        url = f"http://127.0.0.1:{port}"
        _wait_until_up(url, server, log)
        yield url
    finally:
        server.kill()
        server.wait()


def _wait_until_up(url, server, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + PATIENCE / 1000
    while server.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{url}/_stcore/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.2)
    raise RuntimeError(f"The app did not start:\n{log.read_text('utf-8')}")


def find_chromium():
    """The headless shell comes first: it is the same engine, and builds no window around each visitor."""
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome"]
    return os.environ.get("SEQEXPLORE_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def launch_chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET + THRIFTY)
        try:
            yield browser
        finally:
            browser.close()


class Visitor:
    """One person's browser, with cookies of its own. `page` is Playwright's."""

    def __init__(self, browser, url, dark=False, width=1280, height=720):
        self.url = url
        self.context = browser.new_context(
            viewport={"width": width, "height": height},
            color_scheme="dark" if dark else "light",
            user_agent=PHONE if width < 500 else None,
        )
        self.context.set_default_timeout(PATIENCE)
        self.context.add_init_script(path=WATCHER)
        self.page = self.context.new_page()

    def open(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        self.page.get_by_role("heading", level=1).or_(
            self.page.get_by_test_id("stException")
        ).first.wait_for()
        return self.settle()

    def settle(self):
        """Wait until the script has stopped, and fail on a traceback."""
        self.page.wait_for_function("watch => isSettled(watch)", arg={"idle": 0, "calm": 0}, polling=50)
        assert not self.page.get_by_test_id("stException").all_inner_texts()
        return self

    def run(self):
        """Press Run, unless everything is stored, and wait for the end."""
        from playwright.sync_api import expect

        button = self.page.locator(".st-key-run-start button").locator("visible=true")
        finished = self.page.get_by_text("Finished:")
        button.or_(finished).first.wait_for()
        if button.count():
            button.click()
        failed = self.page.get_by_test_id("stException").or_(self.page.get_by_test_id("stAlertContentError"))
        expect(finished.or_(failed).first).to_be_visible()  # which prints the page if it fails
        assert not failed.all_inner_texts()
        return self.settle()

    def go_to(self, title, section=""):
        """Open a page from the menu, which keeps the session."""
        if section:
            self.page.get_by_test_id("stTopNavSection").get_by_text(section, exact=True).last.click()
        links = self.page.get_by_test_id("stTopNavDropdownLink" if section else "stTopNavLink")
        links.get_by_text(title, exact=True).locator("visible=true").first.click()
        return self.settle()

    def view(self, title):
        """Open one of the page's views."""
        self.page.get_by_test_id("stButtonGroup").get_by_text(title, exact=True).first.click()
        return self.settle()

    def unfold(self, title):
        """Open an expander. Its text boxes appear empty for a moment, too early to read or fill them."""
        self.page.get_by_text(title).click()
        return self.settle()

    def select(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        box.scroll_into_view_if_needed()
        self.page.wait_for_timeout(300)  # a scroll that ends after the click would close the list
        box.click()
        self.page.get_by_role("option", name=option).first.click()
        return self.settle()

    def screenshot(self, path, height=None):
        """Streamlit scrolls inside the window, so a long page needs a taller one."""
        size = self.page.viewport_size
        self.page.set_viewport_size({**size, "height": height or size["height"]})
        self.page.wait_for_timeout(800)
        self.page.screenshot(path=path)
        self.page.set_viewport_size(size)


@pytest.fixture(scope="module")
def browser():
    """By module, since Playwright's event loop must be gone before a notebook or Dask starts its own."""
    pytest.importorskip("playwright")
    if find_chromium() is None:
        pytest.skip("needs Chromium: put it on the PATH, or name it in SEQEXPLORE_CHROMIUM")
    with launch_chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def app_home(tmp_path_factory):
    return tmp_path_factory.mktemp("app")


@pytest.fixture(scope="session")
def app_url(app_home):
    """One server for the tests that need no cold one."""
    with serve(app_home) as url:
        yield url


@pytest.fixture(scope="session")
def slow_app_url(tmp_path_factory):
    """A server whose jobs last for minutes, and yet leave the cores to the browser."""
    command = [sys.executable, "-c", SLOW_APP, "app", "--no-browser", "--port"]
    with serve(tmp_path_factory.mktemp("slow-app"), command) as url:
        yield url


@pytest.fixture
def patient_visitor(browser, slow_app_url):
    person = Visitor(browser, slow_app_url)
    yield person
    person.context.close()


@pytest.fixture
def visitor(browser, app_url):
    person = Visitor(browser, app_url)
    yield person
    person.context.close()

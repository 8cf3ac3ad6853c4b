"""Who is the owner, what everyone else can see, and whom the pages talk to."""

import re
import socket
import socketserver
import sys
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

import seqexplore as sx
from seqexplore.ui.shell import SECTIONS
from tests.browser.test_reports import download
from tests.browser_fixtures import Visitor, serve

expect = pytest.importorskip("playwright.sync_api").expect
FROM_PYTHON = "From a spec, Python or the command line"
# `seqexplore app`, with one broken page and a browser that only says what it was asked to open.
APP = """
import runpy, webbrowser
from seqexplore.ui.pages import report
report.render = lambda: 1 / 0
webbrowser.open = lambda link: print("Opened", link, flush=True)
runpy.run_module("seqexplore", run_name="__main__")
"""


@contextmanager
def forwarder(url):
    """Another port of this machine that passes everything on, as a proxy or a tunnel does."""

    def copy(source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as app:
                threading.Thread(target=copy, args=(self.request, app), daemon=True).start()
                copy(app, self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def owner_query(home, after):
    return re.search(
        rf"{after}\s+http://127.0.0.1:\d+/(\?owner=\w+)", (home / "server.log").read_text("utf-8")
    )[1]


def test_only_the_owner_sees_the_command_lines_experiments_and_tracebacks(browser, empty_home, tmp_path):
    sx.sweep("digits", {"hmm": {"alpha": [1, 2]}}, progress=False)
    command = [sys.executable, "-c", APP, "app", "--port"]
    with serve(empty_home, command, STREAMLIT_SERVER_HEADLESS="false") as url, forwarder(url) as outside:
        secret, opened = (empty_home / "owner-secret").read_text(), owner_query(empty_home, "Opened")
        owner = Visitor(browser, url)
        owner.page.goto(f"{url}/{opened}")
        assert owner.page.url == f"{url}/"
        assert secret not in opened
        assert (empty_home / "owner-secret").stat().st_mode & 0o077 == 0
        expect(owner.open("experiments").page.get_by_text(FROM_PYTHON)).to_be_visible()
        owner.page.get_by_role("button", name="Reopen").click()
        owner.unfold("Repeat and share")
        study = sx.load_study(download(owner.page, "Download the study", tmp_path))
        assert len(study.trials) == 2
        assert secret not in owner.page.url + owner.page.content() + owner.page.evaluate("document.cookie")
        owner.page.goto(f"{url}/report")
        expect(owner.page.get_by_test_id("stException")).to_contain_text("ZeroDivisionError")

        stranger = Visitor(browser, outside)
        for query in (opened, "?owner=", "?owner=é"):  # the link that opened the browser is spent
            stranger.context.request.get(f"{outside}/{query}")
        expect(stranger.open("experiments").page.get_by_text("None yet.")).to_be_visible()
        assert not stranger.page.get_by_role("button", name=re.compile("Reopen|Delete")).count()
        stranger.page.goto(f"{outside}/report")
        notice = stranger.page.get_by_test_id("stException").inner_text()
        assert not re.search(r"ZeroDivision|division|Traceback|\.py", notice)
        stranger.context.close()
        owner.context.close()


def test_the_printed_link_makes_a_browser_the_owner_and_it_keeps_what_it_had(visitor, app_home):
    page = visitor.open("sweep?data=digits&learners=hmm&hmm.alpha=0.51").run().page
    hint = page.get_by_text("open the owner's link")
    visitor.open("experiments")
    expect(hint).to_be_visible()
    visitor.context.request.get(f"{visitor.url}/{owner_query(app_home, 'yourself.:')}")
    visitor.open("experiments")
    expect(page.get_by_text("hmm.alpha=0.51")).to_be_visible()
    expect(hint).to_have_count(0)
    assert (app_home / "server.log").read_text("utf-8").count("?owner=") == 1  # requests are not logged


def test_no_page_asks_an_outside_host_for_anything(visitor):
    asked = []

    def refuse(route):
        asked.append(route.request.url)
        route.abort()

    def is_outside(url):
        return not url.startswith((f"{visitor.url}/", "data:", "blob:"))

    def check():
        # A browser with no window fetches no tab icon, so look at what the page names as well.
        named = "all => all.map(each => each.src || each.href)"
        asked.extend(filter(is_outside, page.locator("link[href], [src]").evaluate_all(named)))

    visitor.context.route(is_outside, refuse)
    page = visitor.open("windows?data=sample-sounds&classifiers=window-c45&windows.oc=0,1&surface=true").page
    visitor.run().page.locator(".js-plotly-plot canvas").first.wait_for()
    check()
    for section, entries in SECTIONS.items():
        for _, title, _ in entries:
            visitor.go_to(title, section)
            check()
    assert not asked

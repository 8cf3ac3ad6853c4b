"""What a user waits for: a sweep on two cores, and a change of view in the browser."""

import os
import tempfile
import time
from unittest import mock

import seqexplore as sx
from seqexplore.core.machine import cores as n_cores
from seqexplore.features.encoder import forget_encodings
from tests.benchmarks.timing import Check, Unavailable
from tests.browser_fixtures import Visitor, find_chromium, launch_chromium, serve

VIEWS = ("Leaderboard", "One fit", "All trials", "Curves")
# Resolves, once the page has been still for a second, to the time from the click to its last change.
WATCH = """() => { window.redrawn = new Promise(resolve => document.addEventListener("click", () => {
    const clicked = performance.now();
    let timer;
    new MutationObserver(() => {
        const seconds = (performance.now() - clicked) / 1000;
        clearTimeout(timer);
        if (document.querySelector('.stApp[data-test-script-state="notRunning"]'))
            timer = setTimeout(() => resolve(seconds), 1000);
    }).observe(document.querySelector('[data-testid="stMain"]').closest(".stApp"),
               {childList: true, subtree: true, attributeFilter: ["data-test-script-state"]});
}, {capture: true, once: true})); }"""


def sweep_seconds(data, threads):
    """The wall time of the seven learners' default grids, into an empty store."""
    forget_encodings()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        mock.patch.dict(os.environ, SEQEXPLORE_HOME=home),
    ):
        spec, started = sx.Spec(data), time.perf_counter()
        results = sx.run(spec, threads, progress=False)
        assert results.complete
        return time.perf_counter() - started


def cores():
    if n_cores() < 2:
        raise Unavailable("needs two cores")
    corpus = sx.load("ocr")
    sweep_seconds(sx.load("digits"), 2)  # compiles or loads the machine code
    one, two = (sweep_seconds(corpus, threads) for threads in (1, 2))
    work, detail = "Seven learners' sweep on OCR fold 0, two cores to one", f"{two:.3g} s against {one:.3g} s"
    yield Check(work, f"{one / two:.1f}× as fast", "1.7×", one / two >= 1.7, detail)


def change_view(visitor, view):
    visitor.page.evaluate(WATCH)
    visitor.view(view)
    return visitor.page.evaluate("window.redrawn")


def redraw():
    if find_chromium() is None:
        raise Unavailable("needs Chromium on the PATH")
    with tempfile.TemporaryDirectory() as home, serve(home) as url, launch_chromium() as browser:
        visitor = Visitor(browser, url).open("sweep?data=ocr").run()
        first, *later = ({view: change_view(visitor, view) for view in VIEWS} for _ in range(3))
    usual = {view: min(each[view] for each in later) for view in VIEWS}
    detail = "; ".join(f"{view} {usual[view]:.2f} s (first {first[view]:.2f} s)" for view in VIEWS)
    slowest = max(usual.values())
    yield Check("Changing the view of an OCR sweep", f"{slowest:.2f} s", "0.5 s", slowest < 0.5, detail)

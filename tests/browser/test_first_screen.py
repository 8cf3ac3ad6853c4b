"""On a 1280 by 720 projector, every page shows its finding and the whole of its main chart."""

import pytest

from seqexplore.ui.shell import SECTIONS
from tests.browser.test_reports import open_export, pin

expect = pytest.importorskip("playwright.sync_api").expect

# All the usual learners, since they set a chart's height, but no more trials than it takes.
DATA = "data=blotted-digits&size=40"
TRAINED = {
    "sweep": DATA,
    "ensemble": DATA,
    "compare": f"{DATA}&repeats=1",
    "inspect": DATA,
    "windows": "data=sample-sounds&size=40&windows.ic=0,2&windows.oc=0,1",
    "bias_variance": "data=sample-sounds&size=40&replicates=5",
}
PAGES = [entry[0] for entries in SECTIONS.values() for entry in entries]


def test_every_page_opens_on_its_finding_and_its_chart(visitor):
    page, cut_off = visitor.page, {}
    for name in PAGES:
        visitor.open(f"{name.replace('_', '-')}?{TRAINED.get(name, '')}".removeprefix("start"))
        if name in TRAINED:
            visitor.run()
        if name == "lessons":
            page.get_by_test_id("stMain").get_by_test_id("stRadio").locator("label").last.click()
            visitor.settle().page.get_by_role("button", name="Run the experiment").click()
        finding = page.get_by_test_id("stMain").locator("h4, .finding").first
        chart = page.locator(".stVegaLiteChart:has(svg.marks), .st-key-main-picture").first
        expect(finding).to_be_visible()
        expect(page.locator(".st-key-run-cancel")).to_have_count(0)
        visitor.settle()
        expect(chart).to_be_visible()
        boxes = [each.bounding_box() for each in (finding, chart)]
        if any(
            box["y"] < 0 or box["y"] + box["height"] > 720 or box["x"] + box["width"] > 1280 for box in boxes
        ):
            cut_off[name] = boxes
        if name == "sweep":  # for the report
            open_export(page, "chart")
            pin(visitor)
    assert not cut_off

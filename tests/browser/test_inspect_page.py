import re

import pytest

from tests.browser.test_reports import download, open_export, opened_offline

expect = pytest.importorskip("playwright.sync_api").expect


def test_a_student_types_a_sentence_and_asks_why(visitor, browser, tmp_path):
    grids = "learners=perceptron,crf,hmm&perceptron.iterations=4&crf.sigma=1&hmm.alpha=0.1"
    page = visitor.open(f"inspect?data=sample-tagging&{grids}").run().page
    rows = page.locator(".sx-sequence table").first.locator("th")
    expect(rows).to_have_text(["", "True label", "Averaged perceptron", "CRF", "HMM"])
    expect(page.locator(".st-key-chart-trellis")).to_contain_text("True path")
    open_export(page, "chart")
    exported = opened_offline(browser, download(page, "HTML", tmp_path))
    page.keyboard.press("Escape")
    for each in (page, exported):
        each.get_by_role("slider", name="Decoded up to position").press("Home")
        dots = each.locator("[aria-roledescription=circle]")
        expect(dots.last).to_have_attribute("aria-label", re.compile("position: 1;"))
        each.get_by_role("checkbox", name="Play").check()
        expect(dots.last).not_to_have_attribute("aria-label", re.compile("position: 1;"))
    exported.context.close()

    page.get_by_role("textbox", name="Or type your own").fill("The <b>dog</b> sleeps.")
    page.keyboard.press("Enter")
    expect(page.locator(".sx-sequence .items td")).to_have_text(["The", "<b>", "dog", "</b>", "sleeps", "."])
    visitor.settle().view("Why this label?")
    sentence = page.get_by_text("the predicted label").inner_text()
    total = re.search(r"scores (\d+\.\d\d)", sentence).group(1)
    expect(page.locator(".st-key-chart-why")).to_contain_text("starting the sequence")
    expect(page.locator(".st-key-chart-why")).to_contain_text(total)
    expect(page.locator(".st-key-chart-why")).to_contain_text(
        "“The” at position 1 of “The <b> dog </b> sleeps .”"
    )

    page.get_by_role("slider", name="Training passes").press("ArrowLeft")
    expect(rows.last).to_contain_text("CRF, pass")
    charts = {"Probabilities": "marginals", "Transitions": "transitions", "Strongest features": "features"}
    for view, chart in {**charts, "Decoding": "decodings"}.items():
        visitor.settle().view(view)
        expect(page.locator(f".st-key-chart-{chart} svg.marks")).to_be_visible()

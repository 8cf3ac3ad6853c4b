import re

import pytest

from seqexplore.charts.toolkit.theme import learner_style
from seqexplore.engine.plan import plan
from seqexplore.engine.spec import Spec
from seqexplore.engine.storage.store import Store
from seqexplore.experiments.comparing.leaderboard import leaderboard
from seqexplore.learners.registry import PAPER_LEARNERS
from tests.browser.test_reports import download, open_export, opened_offline
from tests.browser_fixtures import Visitor, serve

expect = pytest.importorskip("playwright.sync_api").expect
SLOW = "sweep?data=digits&learners=perceptron&perceptron.iterations=2&perceptron.random_state=1..3000"


def test_the_main_job_on_ocr_from_a_deep_link_on_a_cold_server(real_data, browser, tmp_path):
    with serve(tmp_path, SEQEXPLORE_AUTORUN_SECONDS="60") as url:
        visitor = Visitor(browser, url).open("sweep?data=ocr")
        page = visitor.page
        expect(page.get_by_text("Finished:")).to_be_visible()  # with no click
        expect(page.locator(".st-key-chart-sweep").get_by_text("(chosen)")).to_be_visible()
        visitor.view("One by one")
        for name in PAPER_LEARNERS:
            expect(page.get_by_text(f"{learner_style(name).title}: loss against").first).to_be_visible()
        expect(page.locator(".stVegaLiteChart svg.marks")).to_have_count(len(PAPER_LEARNERS))

        results = Store(tmp_path / "results.sqlite").fill(plan(Spec("ocr")).empty)
        losses = leaderboard(results).set_index("learner")["test_loss"]
        assert results.complete
        assert losses["sle"] == losses.min() < 0.19
        visitor.view("Leaderboard")
        expect(page.locator(".stVegaLiteChart").get_by_text(f"{100 * losses['sle']:.2f}%")).to_be_visible()

        page.get_by_role("link", name="see which models SLE selected").click()
        expect(page.get_by_text("Each learner's share of the ensemble").first).to_be_visible()
        expect(page).to_have_url(re.compile("/ensemble.*data=ocr"))
        page.reload()
        expect(page.get_by_text("Finished:")).to_be_visible()
        visitor.context.close()


def test_a_job_outlives_a_reload_and_a_page_switch_and_only_its_owner_sees_it(patient_visitor, browser):
    visitor, app_url = patient_visitor, patient_visitor.url
    page = visitor.open(SLOW).page
    page.locator(".st-key-run-start button:visible").click()
    expect(page.get_by_text(re.compile(r"of 3,000 fits done, about .* left"))).to_be_visible()
    page.reload()
    expect(page.get_by_text("of 3,000 fits done")).to_be_visible()

    other = Visitor(browser, app_url).open(SLOW)
    expect(other.page.get_by_text("This needs 3,000 fits")).to_be_visible()
    assert other.page.get_by_role("button", name="Cancel").count() == 0
    other.context.close()

    page.goto(f"{app_url}/data")
    expect(page.get_by_text("Running: ")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Running: ")).to_have_count(0)
    visitor.open(SLOW)
    expect(
        page.get_by_text(re.compile(r"This needs 3,000 fits.*; [1-9][\d,]* already stored"))
    ).to_be_visible()


def test_a_link_restores_an_edited_grid_and_a_bad_value_names_its_remedy(visitor):
    page = visitor.open("sweep?data=digits&learners=hmm").unfold("Values to try").page
    box = page.get_by_role("textbox", name="HMM: alpha")
    box.fill("0.1, lots")
    box.press("Enter")
    expect(page.get_by_text("HMM's alpha is 'lots'. It must be a number")).to_be_visible()
    box.fill("0.25, 0.5")
    box.press("Enter")
    expect(page).to_have_url(re.compile(r"hmm\.alpha=0\.25.*0\.5"))
    page.reload()
    visitor.run()
    expect(page.get_by_text("Finished: 2 trials")).to_be_visible()
    expect(page.get_by_text("is at the grid's edge")).to_be_visible()


def test_the_knob_needs_no_server_and_works_in_the_exported_page(visitor, browser, tmp_path):
    page = visitor.open("sweep?data=digits&learners=hmm,crf&hmm.alpha=0.1,1&crf.sigma=0.01,1").run().page
    open_export(page, "chart")
    exported = opened_offline(browser, download(page, "HTML", tmp_path))
    page.keyboard.press("Escape")
    visitor.settle()
    page.evaluate("() => { WebSocket.prototype.send = () => { window.asked = true } }")
    for each in (page, exported):
        chart, slider = each.locator("svg.marks"), each.locator("input[name=step]")
        slider.press("Home")
        expect(chart).to_contain_text("HMM, alpha=0.1")
        slider.press("ArrowRight")
        expect(chart).to_contain_text("HMM, alpha=1")
        chart.locator("path[aria-label*='sigma=0.01']").click(force=True)
        expect(chart).to_contain_text("CRF, sigma=0.01")
        expect(slider).to_have_value("3")
        each.get_by_role("checkbox", name="Play").press("Space")
        expect(slider).to_have_value("1")  # past the end, and round again
    assert not page.evaluate("window.asked")


def test_the_start_page_shows_a_computed_chart_with_no_click(visitor):
    chart = visitor.open().page.locator(".stVegaLiteChart")
    expect(chart.get_by_text("SLE", exact=True)).to_be_visible()
    visitor.settle()

"""A page acts on what the visitor sees and has typed, whatever the timing."""

import re

import pytest

import seqexplore as sx
from seqexplore.data.datasets import opening_data
from tests.browser.test_reports import download, open_export, pin
from tests.browser_fixtures import Visitor

expect = pytest.importorskip("playwright.sync_api").expect
HMM = "sweep?data=digits&learners=hmm"
WINDOWS = "windows?data=sample-sounds&classifiers=window-c45,window-naive-bayes"


def press_run(page, delay=0):
    page.locator(".st-key-run-start button:visible").click(delay=delay)


@pytest.mark.parametrize("delay", [0, 120])  # milliseconds for which the mouse is down
def test_run_trains_what_was_typed_without_enter(visitor, delay):
    page = visitor.open(f"{HMM}&size=71&seed={delay + 1}").page
    page.get_by_role("spinbutton", name="Training").fill("62")
    press_run(page, delay)
    expect(page.get_by_text("Finished: 5 trials")).to_be_visible()

    visitor.open(f"{HMM}&size=71&seed={delay + 1}")
    expect(page.get_by_text("; 0 already stored")).to_be_visible()
    visitor.unfold("Values to try")
    page.get_by_role("textbox", name="HMM: alpha").fill("0.21, 0.22")
    press_run(page, delay)
    expect(page.get_by_text("Finished: 2 trials")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("This needs 5 fits")).to_be_visible()
    visitor.open("experiments")
    expect(page.get_by_role("button", name="Reopen")).to_have_count(2)


def test_the_report_has_what_was_typed_without_enter(visitor, tmp_path):
    page = visitor.open("data?data=digits&view=counts").page
    open_export(page, "table")
    pin(visitor)
    visitor.open("report")
    page.get_by_role("textbox", name="Caption").fill("Typed at the last moment")
    assert "Typed at the last moment" in download(page, "Download the report", tmp_path).read_text("utf-8")
    page.get_by_role("textbox", name="Title of the report").fill("Week 3")
    assert download(page, "Download the report", tmp_path).name == "week-3.html"


def test_a_live_run_chooses_no_cell_for_the_visitor(visitor):
    page = visitor.open(f"{WINDOWS}&seed=7").page
    # On a slow line, a request to redraw carries the values of the redraw before last.
    page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (data) {
            const copy = data.slice();
            setTimeout(() => send.call(this, copy), 1600);
        };
    }""")
    visitor.run().page.wait_for_timeout(2000)
    assert not re.search(r"classifier=|cell\.", page.url)
    named = visitor.settle().page.get_by_role("combobox", name="Classifier", exact=True).input_value()
    expect(page.locator(".st-key-table-cell")).to_contain_text(f"{named} at IC")


def test_the_same_dot_can_be_clicked_again_after_a_control_has_moved(visitor):
    page = visitor.open(f"{WINDOWS}&windows.ic=0,2&windows.oc=0,1").run().page
    for _ in range(2):
        page.locator(".st-key-chart-contours g[class*=cells] path").nth(5).click(force=True)
        expect(page.get_by_text("C4.5 at IC 1, OC R1")).to_be_visible()
        visitor.settle().select("Input context (IC)", "2")
        expect(page.get_by_text("C4.5 at IC 2, OC R1")).to_be_visible()


def test_a_reload_keeps_the_choices_that_its_page_does_not_show(visitor):
    page = visitor.open("sweep?data=sample-sounds&learners=hmm&hmm.alpha=0.31").page
    visitor.go_to("Start")
    page.reload()
    page.get_by_role("link", name="Sweep a parameter").click()
    expect(page).to_have_url(re.compile(r"sweep\?data=sample-sounds&learners=hmm&hmm.alpha=0.31"))
    visitor.open("sweep")  # not a reload, so it means the defaults
    expect(page).to_have_url(re.compile(rf"sweep\?data={opening_data()}$"))


def test_a_link_follows_the_sweep_that_someone_else_is_running(patient_visitor, browser):
    visitor, app_url = patient_visitor, patient_visitor.url
    link = "sweep?data=digits&learners=perceptron&perceptron.iterations=3&perceptron.random_state=1..3000"
    press_run(visitor.open(link).page)
    expect(visitor.page.get_by_text("of 3,000 fits done")).to_be_visible()
    other = Visitor(browser, app_url).open(link)
    count = other.page.get_by_text("already stored")
    try:
        expect(count).not_to_have_text(count.inner_text(), use_inner_text=True)
        expect(count).to_contain_text("being trained")
    finally:
        visitor.page.get_by_role("button", name="Cancel").click()
    expect(count).not_to_contain_text("being trained")
    other.context.close()


def test_a_link_takes_the_place_of_an_open_study(visitor, tmp_path):
    sx.save_study(sx.sweep("digits", {"hmm": {"alpha": [1, 2]}}, progress=False), tmp_path / "a.seqstudy")
    page = visitor.open("experiments").page
    page.locator("input[type=file]").set_input_files(tmp_path / "a.seqstudy")
    expect(page.get_by_text("2 saved trials")).to_be_visible()
    visitor.settle().page.reload()
    expect(page.get_by_text("2 saved trials")).to_be_visible()
    page.goto(f"{visitor.url}/{HMM}&hmm.alpha=0.41")
    expect(page.get_by_text("This needs 1 fit")).to_be_visible()
    expect(page.get_by_text("a.seqstudy was closed")).to_be_visible()


def test_a_pin_has_no_methods_from_the_view_before(visitor):
    page = visitor.open("upload").page
    rows = "".join(f"{number},Rain,NOUN\n{number},fell,VERB\n" for number in range(30))
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": f"sentence,token,label\n{rows}".encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.get_by_text("The first sequences, as read")).to_be_visible()
    visitor.open("upload?view=label&data=digits").view("Upload labelled data")
    open_export(page, "table")
    pin(visitor)
    assert "digits" not in visitor.open("report").page.get_by_test_id("stMain").inner_text().lower()

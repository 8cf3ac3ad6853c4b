"""Exports, the report, studies and past experiments, as a visitor meets them."""

import zipfile
from xml.etree import ElementTree

import pandas as pd
from PIL import Image
from playwright.sync_api import expect

import seqexplore as sx
from tests.browser_fixtures import Visitor

SWEEP = "sweep?data=digits&learners=hmm&hmm.alpha=0.01,0.1,1"


def download(page, label, folder):
    with page.expect_download() as started:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=label).locator(
            "visible=true"
        ).click()
    started.value.save_as(folder / started.value.suggested_filename)
    return folder / started.value.suggested_filename


def open_export(page, kind):
    page.locator(f'[class*="st-key-{kind}-"]').get_by_role("button", name="Export").first.click()


def pin(visitor):
    visitor.page.get_by_role("button", name="Pin to report").click()
    visitor.page.get_by_text("Pinned.").first.wait_for()
    visitor.page.keyboard.press("Escape")
    visitor.settle()


def opened_offline(browser, path):
    context = browser.new_context(offline=True)
    page = context.new_page()
    page.goto(path.as_uri())
    return page


def test_every_format_and_the_report_download(visitor, browser, app_url, tmp_path):
    page = visitor.open(SWEEP).run().page
    open_export(page, "chart")
    page.get_by_text("Column", exact=True).click()
    visitor.settle()
    files = {label: download(page, label, tmp_path) for label in ["SVG", "PDF", "PNG", "HTML", "CSV"]}
    assert ElementTree.parse(files["SVG"]).getroot().get("width") == "3.4in"
    page.get_by_text("Inches", exact=True).click()
    visitor.settle()
    page.get_by_label("Height (inches)").fill("3")
    page.get_by_role("textbox", name="Title").fill("Typed without Enter")
    mine = ElementTree.parse(download(page, "SVG", tmp_path)).getroot()
    assert (mine.get("width"), mine.get("height")) == ("5in", "3in")
    assert "Typed without Enter" in "".join(mine.itertext())
    assert files["PDF"].read_bytes().startswith(b"%PDF")
    assert Image.open(files["PNG"]).width == 1020
    assert pd.read_csv(files["CSV"])["value"].tolist() == [0.01, 0.1, 1]
    pin(visitor)

    visitor.view("All trials")
    open_export(page, "table")
    assert "| HMM |" in download(page, "Markdown", tmp_path).read_text("utf-8")
    assert r"\toprule" in download(page, "LaTeX", tmp_path).read_text("utf-8")
    assert pd.read_csv(download(page, "CSV", tmp_path))["Test"].between(0, 1).all()
    pin(visitor)

    visitor.open("report")  # a new session: only the cookie is the same
    page.get_by_role("button", name="Later").first.click()
    visitor.settle()
    page.get_by_role("textbox", name="Caption").last.fill("Mine, with <b>tags</b>")
    page.get_by_role("heading", level=1).click()
    visitor.settle()
    report = opened_offline(browser, download(page, "Download the report", tmp_path))
    captions = report.locator("figcaption").all_inner_texts()
    assert [caption.split(".")[0] for caption in captions] == ["Table 1", "Figure 1"]
    assert "Mine, with <b>tags</b>" in captions[1]
    assert report.locator("img").evaluate("image => image.naturalWidth") == 7 * 96
    assert "HMM (alpha = 0.01, 0.1, 1)" in report.locator("body").inner_text()
    page.get_by_role("button", name="Figures and data").click()
    with zipfile.ZipFile(download(page, "Download the zip", tmp_path)) as archive:
        assert {"svg", "pdf", "csv", "tex"} <= {name.split(".")[-1] for name in archive.namelist()}

    interactive = opened_offline(browser, files["HTML"])
    interactive.locator("path[aria-label*='alpha=0.1']").first.hover(force=True)
    interactive.locator("#vg-tooltip-element.visible").wait_for()
    expect(Visitor(browser, app_url).open("report").page.get_by_text("Nothing is pinned")).to_be_visible()


def test_an_experiment_is_shared_reopened_and_deleted(visitor, browser, app_url, tmp_path):
    page = visitor.open(SWEEP.replace("0.01", "0.0123")).run().page  # one that no other test has stored
    visitor.unfold("Repeat and share")
    study = download(page, "Download the study", tmp_path)
    page.get_by_role("tab", name="Spec").click()
    spec = download(page, "Download the spec", tmp_path)
    page.get_by_role("tab", name="Trained model").click()
    model = sx.load_model(download(page, "Download the model", tmp_path))
    assert model.alpha == sx.load_study(study).best()["alpha"].item()

    visitor.open("experiments")
    page.get_by_role("button", name="Reopen").first.click()
    page.wait_for_url("**/sweep?*hmm.alpha=*")
    page.get_by_text("Finished: 3 trials").wait_for()
    visitor.open("experiments")
    page.get_by_role("button", name="Delete").first.click()
    page.get_by_role("button", name="Delete for good").click()
    page.get_by_text("None yet.").wait_for()

    student = Visitor(browser, app_url).open("experiments")
    upload = student.page.locator("input[type=file]")
    upload.set_input_files({"name": "cut.seqstudy", "mimeType": "", "buffer": study.read_bytes()[:-50]})
    student.page.get_by_text("cut.seqstudy is damaged").wait_for()
    upload.set_input_files(study)
    student.page.get_by_text("3 saved trials").wait_for()
    student.page.locator(".stVegaLiteChart svg").first.wait_for()
    student.open("experiments")
    upload.set_input_files(spec)
    student.run().page.get_by_role("button", name="See the charts").click()
    student.page.get_by_role("heading", name="Sweep").wait_for()
    student.settle()

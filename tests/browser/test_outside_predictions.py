import re
import zipfile

from playwright.sync_api import expect

import seqexplore as sx
from tests.browser.test_labelling import download
from tests.browser_fixtures import Visitor

WNUT = "compare?data=wnut&learners=crf&crf.sigma=10&repeats=1"
BEATS = re.compile(r"uh_ritual is better than CRF by [\d.]+ points")


def add(visitor, name, content):
    panel = visitor.page.get_by_test_id("stForm")
    panel.locator("input[type=file]").first.set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )
    panel.get_by_text(name).wait_for()
    visitor.settle().page.get_by_role("button", name="Add to the leaderboard").click()


def test_a_submission_to_wnut_is_uploaded_and_beats_the_crf(visitor, browser, real_data, tmp_path):
    submission = (real_data / "wnut" / "submissions" / "uh_ritual").read_bytes()
    page = visitor.open(WNUT).run().unfold("Add predictions from your own model").page
    with zipfile.ZipFile(download(visitor, "Download the split")) as split:
        assert len(sx.read(split.open("test.conll"))) == 1_287

    lines = submission.splitlines(keepends=True)
    add(visitor, "short.txt", b"".join(lines[:30] + lines[31:]))
    expect(page.get_by_text(re.compile("short.txt, line 29: sentence 2 has 33 labels"))).to_be_visible()
    visitor.screenshot(tmp_path / "refused.png", 1300)

    add(visitor, "uh_ritual", submission)
    listed = page.locator(".st-key-outside-list")
    expect(listed).to_contain_text(BEATS)
    expect(page.locator(".st-key-chart-ranking")).to_contain_text("41.86")
    visitor.settle().screenshot(tmp_path / "ranked.png", 1400)

    visitor.open(f"{WNUT}&view=differences&first=uh_ritual&second=crf")
    expect(page.get_by_role("heading", name=BEATS)).to_be_visible()
    visitor.screenshot(tmp_path / "differences.png", 1400)

    other = Visitor(browser, visitor.url)
    expect(other.open(WNUT).page.locator(".st-key-chart-ranking")).to_contain_text("CRF")
    assert "uh_ritual" not in other.page.content()
    other.context.close()

    listed.get_by_role("button", name="Remove").click()
    expect(page.get_by_text(BEATS)).to_have_count(0)

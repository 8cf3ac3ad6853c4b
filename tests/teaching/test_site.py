"""`seqexplore publish`, and its site in a browser that has no network."""

import json
import os
import re

import pandas as pd
import pytest
from typer.testing import CliRunner

import seqexplore as sx
from seqexplore.cli import commands
from seqexplore.core.disk.folders import home
from seqexplore.core.errors import InputError
from seqexplore.learners.registry import FAMILIES
from seqexplore.reports.pinboard import Pinboard
from seqexplore.teaching.lessons.catalogue import own_lessons
from seqexplore.teaching.site.folder import MANIFEST, write_site
from seqexplore.teaching.site.formulas import faulty_formulas
from tests.teaching.own_lessons import EXAMPLE, lesson_folder

MARKUP = "</script><img src=//example.invalid/x> *PRP$*"


def publish(*arguments):
    return CliRunner().invoke(commands(), ["publish", *map(str, arguments)], catch_exceptions=False)


def pin(visitor, title, *items):
    board = Pinboard(home() / "reports" / f"{visitor}.json")
    board.rename(title)
    for item in items or [sx.Table("Private", pd.DataFrame({"a": [1]}))]:
        board.add(item, [MARKUP])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    parent = tmp_path_factory.mktemp("course")
    text = EXAMPLE.replace("Does a CRF", MARKUP).replace('"The HMM"', f'"{MARKUP}"')
    text += "See [Sweep](sweep?data=digits) and [the slides](slides.pdf)."
    folder = lesson_folder(parent, text.replace('"the HMM"', f'"{MARKUP}"').replace("We teach", MARKUP))
    chart = sx.plot.leaderboard(sx.sweep("sample-sounds", {"hmm": {}}, progress=False))
    pin("teacher", f"Week 1 {MARKUP}", chart, sx.Table(MARKUP, pd.DataFrame({MARKUP: [MARKUP]})))
    pin("student", "A student's")
    sx.Report("Saved", [chart]).save(parent / "saved.html")
    reports = ["--report", f"Week 1 {MARKUP}", "--report", parent / "saved.html"]
    publish("--out", parent / "site", "--lessons", folder, "--no-built-in", "--title", MARKUP, *reports)
    return parent / "site"


def test_every_setting_is_in_the_page_with_what_was_measured(site):
    page = (site / "more-data.html").read_text(encoding="utf-8")
    cases = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])["cases"]
    lesson = own_lessons(site.parent / "my-lessons").lessons["more-data"]
    assert [case["setting"] for case in cases] == [{"size": size} for size in ("50", "150", "400")]
    for case in cases:
        best = sx.run(lesson.spec(int(case["setting"]["size"])), progress=False).best()
        assert all(f"<strong>{loss:.1%}</strong>" in case["measured"] for loss in best["test_loss"])


def test_a_link_to_a_page_of_the_app_is_left_as_words(site):
    page = (site / "more-data.html").read_text(encoding="utf-8")
    assert 'See <a>Sweep</a> and <a href="slides.pdf">the slides</a>.' in page


def test_the_site_holds_no_markup_of_users_no_folder_and_no_other_report(site):
    pages = "".join(path.read_text(encoding="utf-8") for path in site.glob("*.html"))
    assert "<img src=//" not in pages and str(site.parent) not in pages and "Private" not in pages


def test_a_student_predicts_by_keyboard_on_a_phone_with_no_network(site, browser):
    from playwright.sync_api import expect

    context = browser.new_context(viewport={"width": 390, "height": 844}, has_touch=True, offline=True)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda asked: asked.url.startswith(("file:", "data:")) or faults.append(asked.url))
    page.goto(f"{(site / 'more-data.html').as_uri()}#size=150")
    expect(page.locator("h1")).to_contain_text(MARKUP)
    expect(page.locator("#sketch svg")).to_contain_text("?")
    assert "%" not in page.locator("main").inner_text()

    for key in ["Tab"] * 3 + ["ArrowRight", "Tab", "Space", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#outcome")).to_contain_text(f"The CRF (you predicted “{MARKUP}”).")
    expect(page.locator("#measured")).to_contain_text("With 400 training words")
    assert page.url.endswith("#size=400") and page.evaluate("document.documentElement.scrollWidth") == 390
    page.locator("#chart .mark-rect.role-mark path").last.tap()
    page.mouse.move(1, 1)  # leaving the mark, as a lifted finger does
    expect(page.locator("#vg-tooltip-element.visible")).to_contain_text("The CRF")
    page.get_by_label("50", exact=True).check()
    expect(page.locator("#outcome span")).to_have_text("Too close to call.")

    page.locator("nav a").first.click()
    page.get_by_role("link", name="Week 1").click()
    expect(page.locator(".pinned svg")).to_contain_text("HMM")
    expect(page.locator("td")).to_have_text(MARKUP)
    page.go_back()
    page.get_by_role("link", name="Saved").click()
    expect(page.get_by_text("Figure 1.")).to_be_visible()
    assert faults == []
    context.close()


def test_publishing_again_changes_only_what_was_published(tmp_path):
    (tmp_path / "syllabus.html").write_text("mine")
    write_site(tmp_path, {"index.html": b"1", "old.html": b"1", "edited.html": b"1"})
    (tmp_path / "edited.html").write_text("mine")
    write_site(tmp_path, {"index.html": b"2"})
    found = {path.name: path.read_text("utf-8") for path in tmp_path.glob("*.html")}
    assert found == {"syllabus.html": "mine", "edited.html": "mine", "index.html": "2"}
    with pytest.raises(InputError, match=r"edited\.html is in the way"):
        write_site(tmp_path, {"index.html": b"3", "edited.html": b"3"})
    assert (tmp_path / "index.html").read_text("utf-8") == "2"


@pytest.mark.parametrize("manifest", [None, "not JSON", '{"files": [["index.html", "0"], [[], 1]]}'])
def test_a_file_in_the_way_stops_it_before_anything_is_written(tmp_path, manifest):
    files = {"index.html": "mine"} | ({MANIFEST: manifest} if manifest else {})
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=r"index\.html is in the way"):
        publish("--out", tmp_path)
    assert {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()} == files


def test_slips_in_what_to_publish_are_refused(tmp_path, empty_home):
    folder = lesson_folder(tmp_path, EXAMPLE.replace("crf.test", "crf.tset"))
    pin("one", "Report")
    pin("other", "Report")
    for arguments, said in [
        (["structur"], "Did you mean 'structure'"),
        (["--lessons", folder], r"more-data\.md: line 32"),
        (["--no-built-in"], "nothing to publish"),
        (["--report", "Report"], "2 pinned reports"),
        (["--report", "missing.html"], r"missing\.html cannot be read"),
    ]:
        with pytest.raises(InputError, match=said):
            publish("--out", tmp_path / "site", *arguments)
    assert not os.path.exists(tmp_path / "site")


def test_formulas_are_typeset_and_the_teacher_is_told_of_one_that_stays_as_typed(tmp_path):
    words = r"PRP$ and WP$, $5 or $6, `$c$`, $w_t$, $\slip x$ and $$\href{away}{y} \text{<b>}$$"
    folder = lesson_folder(
        tmp_path, EXAMPLE.replace("We teach", words).replace("[50, 150, 400]", "[50, 150]")
    )
    said = publish("--out", tmp_path / "site", "--lessons", folder, "--no-built-in").output
    assert said.count("cannot be typeset") == 1 and r"$\slip x$ cannot" in said
    page = (tmp_path / "site" / "more-data.html").read_text(encoding="utf-8")
    assert "PRP$ and WP$, $5 or $6, <code>$c$</code>, <math" in page and r"$\slip x$" in page
    assert "<msub><mi>w</mi><mi>t</mi></msub>" in page and page.count('display="block"') == 1
    assert "<mtext>&lt;b&gt;</mtext>" in page and 'href="away"' not in page


def test_a_teacher_can_quote_any_learners_formula():
    assert faulty_formulas(" ".join(f"$${each.note.formula}$$" for each in FAMILIES.values())) == []

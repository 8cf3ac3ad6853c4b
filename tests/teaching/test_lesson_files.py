"""A teacher's own lessons, starting from the one in the manual."""

import os
import re
import shutil
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

import seqexplore as sx
from seqexplore.core.errors import InputError
from seqexplore.features.blocks import offers
from seqexplore.teaching.lessons.catalogue import BUILT_IN, FOLDER_VARIABLE, LESSONS, own_lessons
from seqexplore.teaching.lessons.measured import FUNCTIONS, OF_RESULTS
from tests.teaching.own_lessons import EXAMPLE, ROOT, lesson_folder

MEASURED = "With {{size}} training words"


@pytest.fixture
def folder(tmp_path):
    return lesson_folder(tmp_path)


def rewritten(folder, *changes):
    text = EXAMPLE
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    (folder / "changed.md").write_text(text, encoding="utf-8")
    return own_lessons(folder)


def explained(lesson, **setting):
    return lesson.explain(sx.run(lesson.spec(**setting), progress=False))


def test_the_manuals_lesson_runs_on_the_file_beside_it(folder):
    lesson = own_lessons(folder).lessons["more-data"]
    results = sx.run(lesson.spec(size=400), progress=False)
    hmm, crf = (results.best().set_index("learner")["test_loss"][name] for name in ("hmm", "crf"))
    finding = lesson.explain(results)
    assert finding.measured.startswith(
        f"With 400 training words, the HMM loses **{hmm:.1%}** and the CRF **{crf:.1%}**. "
        f"The CRF is better than the HMM by {100 * (hmm - crf):.1f} points"
    )
    assert finding.answer == "crf" and finding.why.startswith("The CRF also sees")
    assert finding.chart.data["loss"].tolist() == pytest.approx([hmm, crf])
    assert explained(lesson, size=50).why == "The test words are too few to tell the two apart."


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(folder, encoding, ending):
    text = EXAMPLE.replace("\n", f" {ending}").replace(" = ", "\N{NO-BREAK SPACE}= ")
    (folder / "Week 2.MD.txt").write_bytes(text.encode(encoding))
    plain, saved = own_lessons(folder).lessons.values()
    assert list(own_lessons(folder).lessons) == ["more-data", "week-2"]
    assert (saved.setting, saved.prompt, explained(saved)[:3]) == (
        plain.setting,
        plain.prompt,
        explained(plain)[:3],
    )


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("+++", "---", r"does not start with a header\. Put a line \+\+\+"),
        ('"Training words"', "“Training words”", "line 5: This is not valid TOML .* straight quotes"),
        ('"words.csv"', r'"data\words.csv"', r"line 9: .* Write / in place of"),
        ("question =", "questoin =", "the header: .*Did you mean 'question'"),
        ("[controls.size]", 'page = "swep"\n[controls.size]', "Did you mean 'sweep'"),
        ("[50, 150, 400]", "[50, 150]\ndefault = 60", r"\[controls.size\]: There is no option 60"),
        ("[50, 150, 400]", str(list(range(201))), "201 settings, and the limit is 200"),
        ("[50, 150, 400]", "[50, 4000]", r"\[spec\]: .*4,000"),
        ('["$size"]', "[50]", r"\[controls.size\]: It changes nothing"),
        ("words.csv", "wrods.csv", r"\[spec\]: There is no file 'wrods.csv'"),
        ("words.csv", "digit", "Did you mean 'digits'"),
        ("learners.crf.sigma", "learners.crf.sigam", r"\[spec\]: .*sigam"),
        ("[models]", "[when.size.60]\n[models]", r"\[when.size\]: There is no option '60'"),
        ('learner = "crf"', 'learner = "memm"', r"\[models\] crf: .*Use one of: hmm, crf"),
        ('learner = "crf"', 'learner = "crf", sigma = 2', r"\[models\] crf: .*Use one of: 1.0, 3.0"),
        ("[choices]", '[view]\nchart = "los_curve"\n[choices]', r"\[view\]: .*Did you mean 'loss_curve'"),
        ("[choices]", '[view]\nchart = "loss_curve"\n[choices]', "loss_curve needs learner"),
        (', when = "better(hmm, crf)"', "", r"\[choices\]: .*all but one"),
        ("better(hmm, crf)", "hmm < crf", r"\[choices\] hmm: hmm is not a number.*hmm\.test"),
        ("better(hmm, crf)", "better(hmm)", r"as in better\(first, second\)"),
        ("## Why", "## Wyh", "line 35: .*Did you mean 'Why'"),
        ("## Predict", "", "no text under “## Predict”"),
        ("We teach", "{{size}} We teach", "line 24: Values can be quoted only under"),
        ("We teach", "![map](map.png)", "line 24: .*shows no picture"),
        ("crf.test", "crf.tset", "line 32: There is no value of crf called 'tset'. Did you mean 'test'"),
        ("{{hmm.test}}", "{{hmm.test}", "line 32: This {{ is never closed"),
        ('answer == "hmm"', 'answer == "HMM"', "line 39: There is no answer called 'HMM'"),
        ('answer == "hmm"', 'answer = "hmm"', "line 39: .* cannot be read"),
        ("{{end}}", "", "line 37: This {{if}} never ends"),
        ("{{hmm.test}}", "{hmm.test}", "line 32: .*two braces.*Write {{hmm.test}}"),
        ("{{end}}", "{{endif}}", "line 43: .*and then {{end}}"),
        ('{{if answer == "crf"}}', '{% if answer == "crf" %}', "line 37: .*Write {{if"),
        ("{{elif", "{{else if", "line 39: .*write {{elif"),
    ],
)
def test_a_slip_is_named_with_its_place_and_spares_the_other_lessons(folder, old, new, said):
    course = rewritten(folder, old, new)
    assert list(course.lessons) == ["more-data"]
    assert re.match(f"changed.md: .*{said}", course.problems["changed"])


@pytest.mark.parametrize(
    "code",
    ["open('x', 'w')", "crf.results", "crf.__class__", "crf.test.real", "[1][0]", "9 ** 9", "f'{size}'"],
)
def test_a_lesson_cannot_run_code(folder, code):
    assert "line 32" in rewritten(folder, "{{size}}", f"{{{{ {code} }}}}").problems["changed"]


def test_braces_may_stand_in_words_formulas_and_code(folder):
    assert not rewritten(folder, MEASURED, "With {few, many}, $n_{size}$ or `{size}`").problems


def test_expressions_are_worked_out_as_the_manual_says(folder):
    expected = {
        "{{size / 4}}": "12.5",
        "{{crf.test - crf.test}}": "0.0%",
        "{{crf.test / 0}}": "not defined",
        "{{if crf.test / 0 < 1 or crf.test / 0 >= 1}}a{{else}}b{{end}}": "b",
        "{{if 0.1 + 0.2 == 0.3}}a{{end}}": "a",
        "{{if size == 50}}{{if not crf == hmm}}a{{end}}b{{elif true}}c{{end}}": "ab",
        "{{if crf.test < hmm.test and not difference(crf, hmm) < 0}}by chance{{end}}": "by chance",
        "{{gap(0.25, 0.2)}}, {{gap(0.2, 0.205)}}": "5.0 points more than, within one point of",
        "{{answer}}": "Too close to call",
        "{{percent(0.256, 0)}}": "26%",
        "{{crf}}, {{crf.order}}, {{draws}}": r"the \*CRF\*, 1, 1",
    }
    course = rewritten(folder, MEASURED, ";".join([*expected, ""]), '"the CRF"', '"the *CRF*"')
    assert explained(course.lessons["changed"]).measured.split(";")[:-1] == list(expected.values())


def test_paragraphs_and_lists_survive_conditions(folder):
    text = "One\n{{if false}}\nnot this\n{{end}}\nline.\n\n{{if true}}\n- a\n- b\n{{end}}\n\nEnd"
    lesson = rewritten(folder, MEASURED, text).lessons["changed"]
    assert re.match(r"One line\.\n\n+- a\n- b ?\n\nEnd, the HMM", explained(lesson).measured)


def test_over_several_draws_a_verdict_agrees_with_the_means(folder):
    lesson = rewritten(folder, "learners.hmm", "protocol.repeats = 2\nlearners.hmm").lessons["changed"]
    results = sx.run(lesson.spec(size=150), progress=False)
    means = results.best().groupby("learner")["test_loss"].mean()
    measured = lesson.explain(results).measured
    assert f"**{means['crf']:.1%}**" in measured
    assert f"by {100 * (means['hmm'] - means['crf']):.1f} points" in measured


def test_a_notebook_may_give_a_value_that_no_control_offers():
    assert "With 4 labels" in explained(LESSONS["unlucky"], labels=4, size=20).measured
    assert LESSONS["structure"].spec(sx.load("digits"), 3).grids["crf"]["input_context"] == [3]


def test_a_word_list_beside_a_lesson_is_opened_on_a_server(folder):
    (folder / "vowels.txt").write_text("a\ne\ni\no\nu\n", encoding="utf-8")
    offers.serving.set()
    try:
        course = rewritten(folder, "learners.hmm", 'learners.crf.word_lists = "vowels.txt"\nlearners.hmm')
        assert not course.problems and "%" in explained(course.lessons["changed"]).measured
        with pytest.raises(InputError, match="does not offer"):
            offers.located("word_lists", str(folder / "words.csv"))
    finally:
        offers.serving.clear()


def test_a_built_in_name_is_not_taken_over_and_a_copy_under_another_works(folder):
    for name in ("structure.md", "mine.md", "README.md", "._mine.md"):
        shutil.copy(BUILT_IN / "structure.md", folder / name)
    course = own_lessons(folder)
    assert list(course.lessons) == ["mine", "more-data"]
    assert course.problems == {"structure.md": "structure.md: The name structure is taken. Rename the file."}


def test_a_folder_with_no_lessons_is_refused(tmp_path):
    for path, said in ((tmp_path, "has no lesson"), (tmp_path / "missing", "cannot be read")):
        with pytest.raises(InputError, match=said):
            own_lessons(path)


def test_the_page_shows_a_slip_and_then_the_mended_lesson(folder, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, os.fspath(folder))
    rewritten(folder, "crf.test", "crf.tset")
    app = AppTest.from_string("from seqexplore.ui.pages.lessons import render; render()", default_timeout=60)
    app.session_state["controls-chosen"] = {"lesson": "changed"}
    assert "line 32" in app.run().error[0].value
    rewritten(folder, "Does a CRF", "Does *PRP$*")
    assert app.run().title[0].value.startswith(r"Does \*PRP\$\*") and not app.error and not app.exception


def test_every_function_and_value_is_in_the_manual():
    manual = Path(ROOT, "docs", "lesson-files.md").read_text(encoding="utf-8")
    assert [name for name in (*FUNCTIONS, *OF_RESULTS) if f"`{name}" not in manual] == []


def test_the_wheel_carries_the_lessons_and_the_sites_files():
    builder = pytest.importorskip("hatchling.builders.wheel").WheelBuilder(str(ROOT))
    packed = {Path(each.path).name for each in builder.recurse_included_files()}
    assert {"site.js", "site.css", *(f"{name}.md" for name in LESSONS)} <= packed

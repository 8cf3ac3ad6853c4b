"""Tables reach the paper whole, as LaTeX and in a printed report."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from seqexplore.reports.printing.signs import escape_latex
from seqexplore.reports.report import Report
from seqexplore.reports.tables import Table

SENTENCE = "The structured SVM has the lowest average loss of all seven learners, 19.4% (18.9 to 19.9). "
LEADERBOARD = Table(
    "Leaderboard: span F1",
    pd.DataFrame(
        {
            "Learner": ["Averaged perceptron", "Most frequent label"],
            "Chosen setting": ["iterations = 20, features = words, order = 2", ""],
            **dict.fromkeys(["Validation", "Test", "Test: SD over folds", "Test precision"], 0.2058),
            "CPU seconds": [112.25, 0],
        }
    ),
    ["Validation", "Test", "Test: SD over folds", "Test precision"],
    SENTENCE,
)
CLAIMS = Table(
    "Claims",
    pd.DataFrame(
        {"Claim": SENTENCE, "Source": "Table 2", "Published": SENTENCE[:40], "Measured": SENTENCE * 3},
        range(9),
    ).assign(Verdict="not distinguishable"),
    caption=SENTENCE * 6,
)
LONG = Table("Trials", pd.DataFrame({"Trial": [f"row{n}x" for n in range(163)], "Loss": np.arange(163) / 7}))
WIDE = Table("Tags", pd.DataFrame({"True": ["NN"], **{f"tag{n}x": 100_000 + n for n in range(47)}}))
HUGE = Table(
    "W" * 200,
    pd.DataFrame({"M" * 90: ["W" * 300 + " end1x", SENTENCE * 60 + "end2x"], "b": "mm " * 40}),
    caption=SENTENCE * 50 + "end3x",
)
CODES = [*range(0x530), *range(0x1E00, 0x1F00), *range(0x2000, 0x2300), 0x8A9E, 0xFEFF, 0x1F642]


def printed(folder, tables, options="10pt"):
    """The text of an article that holds the tables. It must have no error, and nothing past a margin."""
    if not shutil.which("pdflatex") or not shutil.which("pdftotext"):
        pytest.skip("needs pdflatex with booktabs, and pdftotext")
    for number, table in enumerate(tables):
        table.save(folder / f"{number}.tex")
    inputs = "".join(rf"\input{{{number}}}" for number in range(len(tables)))
    start = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}\begin{{document}}"
    (folder / "paper.tex").write_text(rf"{start}{inputs}\end{{document}}", "utf-8")
    done = subprocess.run(["pdflatex", "-interaction=batchmode", "paper"], cwd=folder, capture_output=True)
    log = (folder / "paper.log").read_text("latin-1")
    assert re.findall(r"(?m)^(?:!|Overfull|Missing character|.*Float too large).*", log) == []
    assert done.returncode == 0
    return text_of(folder / "paper.pdf")


def text_of(pdf):
    return subprocess.check_output(["pdftotext", "-layout", pdf, "-"]).decode()


@pytest.mark.parametrize("options", ["10pt", "11pt", "12pt,a4paper"])
def test_wide_and_long_tables_stay_on_the_page(tmp_path, options):
    text = printed(tmp_path, [LEADERBOARD, CLAIMS, LONG, WIDE, HUGE], options)
    assert re.findall(r"row(\d+)x", text) == [str(n) for n in range(163)]
    assert re.findall(r"1000(\d\d)", text) == [f"{n:02}" for n in range(47)]
    assert text.count("distinguishable") == 9
    assert {"112.25", "end1x", "end2x", "end3x"} <= set(text.split())
    assert "Table 3 (continued)" in text


def test_every_character_compiles(tmp_path):
    signs = "".join(map(chr, CODES))
    rows = pd.DataFrame({"Signs": [signs[at : at + 40] for at in range(0, len(signs), 40)]})
    words = pd.DataFrame({"Words": ["≠ σ", "語", "[x]", "a_b & 5%"]})
    empty = [Table("No rows", rows[:0]), Table("No columns", pd.DataFrame())]
    text = printed(tmp_path, [Table("ə ] 語", words), Table("Signs", rows), *empty])
    assert {"σ", "[U+8A9E]", "[x]", "5%"} <= set(text.split())
    assert r"\sx" not in (tmp_path / "paper.aux").read_text("utf-8")  # the list of tables comes before them


def test_signs_are_spelled_as_latex_knows_them():
    assert escape_latex("é ≠ ə") == r"é $\ne$ \sxipa{64}{0259}{ə}"


def test_a_printed_report_keeps_every_column_and_row(browser, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    page = browser.new_page()
    page.set_content(Report("Report", [WIDE, LONG, CLAIMS, HUGE]).to_html())
    page.pdf(path=tmp_path / "report.pdf", format="A4", margin=dict.fromkeys(["left", "right"], "1in"))
    text = text_of(tmp_path / "report.pdf")
    assert re.findall(r"1000(\d\d)", text) == [f"{n:02}" for n in range(47)]
    assert len(re.findall(r"row\d+x", text)) == 163
    assert {"end1x", "end2x", "end3x"} <= set(text.split())
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 600, "height": 800})  # the same 6.27 inches: nothing had to shrink
    assert page.evaluate("document.documentElement.scrollWidth") == 600

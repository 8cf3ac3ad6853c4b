import csv
import html
import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from seqexplore.core.disk.cells import to_csv
from seqexplore.core.errors import InputError
from seqexplore.reports.tables import Table, escape_markdown

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PUNCTUATED = st.text("ab1\\`*_[]()<>|$~&#!-+.:=", min_size=1, max_size=12)
TABLE = Table(
    "Loss_by & tag",
    pd.DataFrame(
        {"Tag": ["PRP$", "[x]--"], "Loss": [0.20584, np.nan], "Items": [1200, 3], "OK": [True, False]}
    ),
    percent=["Loss"],
)


def read_back(frame):
    return list(csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("text", ["NA", "007", '"', "a,b", "a\r\nb", "é", "-", "--", "=", "-1.5", "+2", "@"])
def test_harmless_text_is_verbatim_in_csv(text):
    assert read_back(pd.DataFrame({text: [text]})) == [[text], [text]]


@pytest.mark.parametrize("text", ["=SYM", "=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "-LRB-"])
def test_a_spreadsheet_runs_nothing(text):
    assert read_back(pd.DataFrame({text: [text]})) == [[f"'{text}"], [f"'{text}"]]


def test_csv_keeps_fractions_and_a_named_index():
    assert read_back(TABLE.data.set_index("Tag"))[1:] == [
        ["PRP$", "0.20584", "1200", "True"],
        ["[x]--", "", "3", "False"],
    ]


def test_markdown_shows_percentages():
    assert TABLE.to_markdown().splitlines()[:3] == [
        "| Tag | Loss (%) | Items | OK |",
        "| :--- | ---: | ---: | :--- |",
        r"| PRP\$ | 20.58 | 1200 | yes |",
    ]


@given(PUNCTUATED)
def test_markdown_and_html_cells_render_as_typed(text):
    table = Table("", pd.DataFrame({"a": [text], "b": ["end"]}))
    for page in [MARKDOWN.render(table.to_markdown()), table.to_html()]:
        assert [html.unescape(cell) for cell in re.findall(r"<td[^>]*>([^<]*)</td>", page)] == [text, "end"]
    assert MARKDOWN.render(escape_markdown(text)) == f"<p>{html.escape(text, quote=False)}</p>\n"


def test_latex_escapes_what_it_would_read(tmp_path):
    lines = TABLE.save(tmp_path / "table.tex").read_text("utf-8").splitlines()
    assert r"\caption{Loss\_by \& tag.}" in lines
    assert r"\begin{tabular}{lrrl}" in lines
    assert r"Tag & Loss (\%) & Items & OK \\" in lines
    assert r"PRP\$ & 20.58 & 1200 & yes \\" in lines
    assert r"{[}x]-{}- &  & 3 & no \\" in lines


def test_an_unknown_format_is_refused():
    with pytest.raises(InputError, match="csv, md, tex"):
        TABLE.export("xlsx")

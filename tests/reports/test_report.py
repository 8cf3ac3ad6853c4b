import base64
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from seqexplore.charts.toolkit.builders import Field, bars
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.errors import InputError, LimitError
from seqexplore.reports import pinboard
from seqexplore.reports.pinboard import Pinboard
from seqexplore.reports.report import Report
from seqexplore.reports.tables import Table

FRAME = pd.DataFrame({"label": ["<b>end</b>", "007"], "loss": [1 / 3, np.nan], "count": [3, 4]})
CHART = Chart("Loss <i>", FRAME, bars(FRAME, Field("loss", "Loss", percent=True), Field("label")), "<script>")
TABLE = Table("../Counts", FRAME, ["loss"], "By label")
REPORT = Report("A & B", [CHART, TABLE, CHART], ["The data.", "The data. The grids.", "The data. The grids."])


def titles(board):
    return [pin.item.title for pin in board.pins]


def test_the_page_is_numbered_escaped_and_self_contained():
    page = REPORT.to_html()
    assert re.findall(r"<b>(\w+ \d)\.", page) == ["Figure 1", "Table 1", "Figure 2"]
    assert not re.search("<script|<i>|<b>end", page)
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)"', page))
    assert b"33.33%" in base64.b64decode(re.search(r'svg\+xml;base64,([^"]*)', page)[1])
    assert page.count("The data.") == page.count("The grids.") == 1


def test_the_zip_holds_vector_figures_and_data(tmp_path):
    with zipfile.ZipFile(REPORT.save(tmp_path / "report.zip", "column")) as archive:
        assert set(archive.namelist()) == {
            *("report.html", "methods.txt", "captions.txt"),
            *(f"figure-{number}-loss-i.{suffix}" for number in (1, 2) for suffix in ("svg", "pdf", "csv")),
            *(f"table-1-counts.{suffix}" for suffix in ("csv", "md", "tex")),
        }
        assert b'width="3.4in"' in archive.read("figure-1-loss-i.svg")
    with pytest.raises(InputError, match=r"\.html or \.zip"):
        REPORT.save(tmp_path / "report.pdf")


def test_pins_come_back_in_order_with_their_captions_and_numbers(tmp_path):
    board = Pinboard(tmp_path / "pins.json")
    for item in [CHART, TABLE, CHART, Table("Unwanted", FRAME)]:
        board.add(item, ["How."])
    board.remove(board.pins[2].id)
    board.move(board.pins[1].id, -1)
    board.move(board.pins[0].id, -1)
    board.edit(board.pins[1].id, caption="Mine")
    board.rename("Homework")
    again = Pinboard(board.path)
    assert titles(again) == [TABLE.title, CHART.title]
    assert again.pins[1].item.caption == "Mine"
    assert again.report().to_html() == board.report().to_html()
    assert "<h1>Homework</h1>" in again.report().to_html()


@pytest.mark.parametrize("content", [b'{"format": 1, "pi', b"[]", b"\xff", b'{"format": 99}'])
def test_unreadable_pins_are_never_written_over(tmp_path, content):
    path = tmp_path / "pins.json"
    path.write_bytes(content)
    board = Pinboard(path)
    board.add(TABLE)
    assert "left as it is" in board.problem
    assert titles(board) == [TABLE.title]
    assert path.read_bytes() == content


def test_too_many_pins_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(pinboard, "MAX_PINS", 1)
    board = Pinboard(tmp_path / "pins.json")
    board.add(TABLE)
    with pytest.raises(LimitError, match="Remove one"):
        board.add(CHART)
    assert titles(board) == [TABLE.title]

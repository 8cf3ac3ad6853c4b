"""No export takes down the program or the files beside it."""

import io
import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from typer.testing import CliRunner

from seqexplore.charts.toolkit import converter, export
from seqexplore.charts.toolkit.builders import Field, bars
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.cli import commands
from seqexplore.core.errors import DrawingError
from seqexplore.reports.report import Report

SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
UNDER_A_LIMIT = """
import resource
from pathlib import Path
import pandas as pd
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.reports.report import Report, save_among_others

spec = {"mark": "point", "data": {"values": [{"a": 1}]}, "encoding": {"x": {"field": "a"}}}
chart = Chart("Dot", pd.DataFrame({"a": [1]}), spec)
resource.setrlimit(resource.RLIMIT_AS, (8_000_000 * 1024,) * 2)
save_among_others(chart, Path("dot.svg"))
save_among_others(chart, Path("dot.csv"))
Report("Dots", [chart], ["Counted."]).save("report.zip")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
def test_under_a_limit_on_addresses_only_the_pictures_are_lost(tmp_path):
    (tmp_path / "dot.svg").write_text("an earlier run's")
    done = subprocess.run([sys.executable, "-c", UNDER_A_LIMIT], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("ulimit -v holds this program to 7.6 GB") == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dot.csv", "report.zip"]
    with zipfile.ZipFile(tmp_path / "report.zip") as archive:
        assert {"figure-1-dot.csv", "methods.txt", "captions.txt"} <= set(archive.namelist())
        assert b"figure-1-dot.pdf: Pictures cannot be drawn" in archive.read("missing.txt")
        assert b"This picture is missing" in archive.read("report.html")


def test_a_command_says_which_pictures_it_wrote(tmp_path, monkeypatch, empty_home):
    def compare(*refused):
        def draw(spec, title, *_):
            if any(each in title for each in refused):
                raise DrawingError("Raise the limit.")
            return b"<svg/>"

        monkeypatch.setattr(export, "to_picture", draw)
        arguments = ["compare", "sample-sounds", "--learner", "hmm", "--out", str(tmp_path)]
        return CliRunner().invoke(commands(), arguments, catch_exceptions=False).stdout

    assert "Wrote summary.csv, trials.csv, the figures and report.html" in compare()
    total = len(list(tmp_path.glob("figures/*")))
    said = compare("HMM")
    left = len(list(tmp_path.glob("figures/*")))
    assert f"trials.csv, {left} of the {total} pictures and report.html" in said
    said = compare("")
    assert "Wrote summary.csv, trials.csv and report.html" in said
    assert "No picture was written, but the report has every chart's numbers. Raise the limit." in said
    assert not list(tmp_path.glob("figures/*"))


def test_a_refusal_is_short_and_a_process_that_died_is_replaced():
    with pytest.raises(DrawingError, match=r"^The chart could not be drawn \(.{5,200}\)\. Save it"):
        converter.convert("svg_to_png", "not a picture")
    (running,) = [each._process for each in converter._converters.values()]
    running.kill()
    running.wait()
    assert converter.convert("svg_to_png", SQUARE).startswith(b"\x89PNG")


def test_after_an_interrupt_the_next_chart_gets_its_own_answer(monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    converter.convert("svg_to_png", SQUARE)
    (running,) = [each._process for each in converter._converters.values()]
    monkeypatch.setattr(running.stdout, "readline", interrupt)
    with pytest.raises(KeyboardInterrupt):
        converter.convert("svg_to_png", SQUARE)
    assert converter.convert("svg_to_pdf", SQUARE).startswith(b"%PDF")


def test_an_emoji_reaches_the_pdf_of_a_report():
    frame = pd.DataFrame({"label": ["🙂", "Łódź"], "count": [1, 2]})
    chart = Chart("Moods", frame, bars(frame, Field("count"), Field("label")))
    with zipfile.ZipFile(io.BytesIO(Report("Moods", [chart]).to_zip())) as archive:
        pdf = archive.read("figure-1-moods.pdf")
    assert b"LiberationSans" in pdf  # the other texts stay text
    if shutil.which("fc-list") and b"NotoColorEmoji" in subprocess.check_output("fc-list"):
        assert b"/Subtype /Image" in pdf

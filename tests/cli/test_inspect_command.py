import subprocess
import sys
from pathlib import Path

import typer
from typer.testing import CliRunner

from seqexplore.cli.inspect import inspect

INPUTS = Path(__file__).parent.parent / "inputs"


def printed(*arguments):
    app = typer.Typer()
    app.command()(inspect)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def test_it_prints_the_reading_and_takes_options():
    output = " ".join(printed(INPUTS / "kaggle_style.csv", "--label", "POS", "--features", "Tag").split())
    assert output.startswith("3 sequences, 13 items, 8 labels")
    for part in ("separator comma", "label POS (as you chose)", "1 Port NNP B-geo", "filled from above: 10"):
        assert part in output


def test_it_shows_the_evidence_and_reads_several_files_with_groups():
    path = INPUTS / "nested_ner_columns.tsv"
    output = " ".join(printed(path, path, path).split())
    assert output.startswith("9 sequences in 3 groups (by file)")
    assert "column 3 +16 it holds BIO tags (+14); it is the last column (+2)" in output
    assert printed(path, path, path, "--group", "").startswith("9 sequences, 39 items")


def test_brief_output_is_the_same_however_the_file_was_saved(tmp_path):
    original = INPUTS / "interleaved_sensors.csv"
    saved = tmp_path / "other.txt"
    saved.write_text("Log\n\n" + original.read_text().replace(",", ";").replace(".", ","), encoding="utf-16")
    assert printed(saved, "--brief") == printed(original, "--brief")


def test_text_is_verbatim_but_cannot_drive_the_terminal(tmp_path):
    output = printed(INPUTS / "markup_labels.conll")
    assert all(label in output for label in ("<b>end</b>", "**conj**", "[1]", ":smile:"))
    (tmp_path / "a.conll").write_text("a\t\x1b[2JX\n")
    assert "\\x1b[2JX" in printed(tmp_path / "a.conll")


def test_it_loads_no_learner():
    script = (
        "import sys; from seqexplore.cli.inspect import inspect; inspect(sys.argv[1]); "
        "assert not {'numba', 'sklearn', 'streamlit'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script, INPUTS / "na_words.csv"], check=True, capture_output=True)

import io
import itertools
import sys
from types import SimpleNamespace

import pytest

from seqexplore.core import console
from seqexplore.engine.runner import run
from seqexplore.engine.spec import Spec


@pytest.fixture(autouse=True)
def outside_a_notebook(monkeypatch):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)


def test_what_an_encoding_lacks_is_spelled_out(monkeypatch):
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "cp1252"))
    console.print_any_character()
    print("Łódź \N{MINUS SIGN}1.5", end="", flush=True)
    assert sys.stdout.buffer.getvalue().decode("cp1252") == r"\u0141ód\u017a -1.5"


@pytest.mark.parametrize(("seconds_a_step", "n_lines"), [(0, 2), (60, 11)])
def test_a_log_gets_a_line_for_each_tenth_at_most(capsys, monkeypatch, seconds_a_step, n_lines):
    clock = itertools.count(step=seconds_a_step)
    monkeypatch.setattr(console, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    bar = console.ProgressBar("Digits", "fits")
    for done in [*range(1001), 1000]:
        bar.show(done, 1000)
    lines = capsys.readouterr().err.splitlines()
    assert (len(lines), lines[-1]) == (n_lines, "Digits: 1,000 of 1,000 fits")


@pytest.mark.parametrize("terminal", [False, True])
def test_a_run_redraws_its_line_only_on_a_terminal(capsys, monkeypatch, tmp_path, terminal):
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    run(Spec("sample-sounds", grids={"hmm": {"alpha": [1]}}))
    written = capsys.readouterr().err
    assert ("\r" in written) == terminal
    assert ("1/1" if terminal else "1 of 1 fits") in written

import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

import seqexplore as sx
from seqexplore.cli import main
from seqexplore.engine.plan import plan
from seqexplore.engine.storage.store import Store
from seqexplore.learners.generative.hmm import HMM
from seqexplore.learners.registry import PAPER_LEARNERS


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path / "home"))

    def call(line):
        monkeypatch.setattr(sys, "argv", ["seqexplore", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        return stop.value.code, printed.out + printed.err

    return call


def test_compare_writes_a_row_for_each_learner_and_sle_and_a_spec_that_repeats_it(command):
    code, printed = command("compare digits --out first")
    summary = pd.read_csv("first/summary.csv").set_index("learner")
    assert code == 0
    assert set(summary.index) == {*PAPER_LEARNERS, "SLE"}
    assert summary["validation_loss"].min() == summary.loc["SLE", "validation_loss"]
    assert f"{100 * summary.loc['SLE', 'test_loss']:.2f}" in printed
    assert sx.load_study("first/results.seqstudy").complete
    assert command("run first/spec.toml --out again")[0] == 0
    assert pd.read_csv("again/summary.csv").set_index("learner").equals(summary)


def test_compare_takes_a_file_with_options_and_grids(command, tmp_path):
    rows = [f"{n},{word},{tag},x" for n in range(20) for word, tag in (("the", "D"), (f"cat{n % 3}", "N"))]
    (tmp_path / "mine.csv").write_text("\n".join(["sentence,word,kind,label", *rows]))
    line = "compare mine.csv --option label=kind --learner hmm --repeats 2 --out out"
    assert command(f"{line} --grid hmm.alpha=0.5,2 --grid hmm.alpha=4")[0] == 0
    trials = pd.read_csv("out/trials.csv")
    assert trials[["fold", "alpha", "test_loss"]].to_numpy().tolist() == [
        [f, a, 0] for f in (0, 1) for a in (0.5, 2, 4)
    ]


def test_compare_warns_of_a_column_that_gives_the_label_away(command, tmp_path):
    rows = [f"{n // 4},{n % 7}.5,{'xy'[n % 3 > 0]},{'ab'[n % 3 > 0]}" for n in range(160)]
    (tmp_path / "leaky.csv").write_text("\n".join(["sequence,size,code,label", *rows]))
    code, printed = command("compare leaky.csv --learner hmm --grid hmm.alpha=1")
    assert code == 0 and "leaky.csv: 40 sequences, 160 items, 2 labels." in printed
    assert "Warning: The column 'code' gives the label away." in printed


def test_run_takes_windows_and_bootstraps(command, tmp_path):
    contexts = {"input_context": [0, 1], "output_context": [0, 1]}
    sx.Spec("label-bias", grids={"window-naive-bayes": contexts}).save("windows.toml")
    sx.Spec("label-bias", grids={"window-naive-bayes": contexts}, replicates=3).save("bootstraps.toml")
    assert command("run windows.toml bootstraps.toml --out out")[0] == 0
    terms = pd.read_csv("out/bootstraps/summary.csv")
    assert list(terms["error"]) == pytest.approx(list(terms["bias"] + terms["net_variance"]))
    assert len(terms) == len(pd.read_csv("out/windows/trials.csv")) == 4


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("compare nothing.csv", 1, "neither a dataset nor a file"),
        ("compare digits --learner cfr", 1, "no learner called 'cfr'"),
        ("compare digits --grid crf.sigma", 1, "has no '='"),
        ("compare digits --grid sigma=1", 1, "must name a learner and a parameter"),
        ("compare digits --k 10", 1, "Use the method k-fold"),
        ("compare digits --size 9999", 1, "Choose a size of at most"),
        ("compare digits --measure span_f1_loss", 1, "does not apply"),
        ("run missing.toml", 1, "missing.toml cannot be read"),
        ("compare", 2, "Missing argument"),
        ("compare --help", 0, "seqexplore compare digits"),
    ],
)
def test_exit_codes_and_messages(command, line, code, message):
    outcome = command(line)
    assert outcome[0] == code
    assert message in outcome[1]


@pytest.mark.filterwarnings("ignore:hmm failed")
def test_a_failed_trial_gives_exit_code_3_and_the_rest_are_written(command, monkeypatch):
    monkeypatch.setattr(HMM, "_fit", lambda *_: 1 / 0)
    assert command("compare digits --learner hmm --learner perceptron --out out")[0] == 3
    assert set(pd.read_csv("out/trials.csv")["learner"]) == {"perceptron"}


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize(("stop", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_run_keeps_its_finished_trials(tmp_path, stop, code):
    spec = sx.Spec("digits", grids={"perceptron": {"iterations": [100]}}, replicates=5_000)
    spec.save(tmp_path / "long.toml")
    keys, store = plan(spec).keys, Store(tmp_path / "results.sqlite")
    process = subprocess.Popen(
        [sys.executable, "-m", "seqexplore", "run", tmp_path / "long.toml"],
        env={**os.environ, "SEQEXPLORE_HOME": str(tmp_path)},
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    )
    while process.poll() is None and not (seen := store.get(keys[:3])):
        time.sleep(0.1)
    process.send_signal(getattr(signal, stop))
    assert process.wait(60) == code
    assert set(seen) <= set(Store(store.path).get(keys)) < set(keys)


def test_run_fails_when_it_cannot_fill_the_store(command, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "results.sqlite").write_text("not a database" * 100)
    sx.Spec("sample-sounds", grids={"hmm": {"alpha": [1]}}).save("one.toml")
    with pytest.warns(UserWarning, match="is damaged"):
        code, printed = command("run one.toml")
    assert code == 1 and "could not be filled" in printed


def test_redirected_output_takes_any_character(tmp_path):
    (tmp_path / "towns.conll").write_text("w O\nŁodzi Łódź\n\n" * 5, encoding="utf-8")
    line = [sys.executable, "-c", "from seqexplore.cli import main; main()", "inspect", "towns.conll"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert r"\u0141ód\u017a" in done.stdout.decode("cp1252")

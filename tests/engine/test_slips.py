"""What a first-time user gets wrong is refused with the place and the remedy, or taken as it was meant."""

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.engine.plan import plan

DATA, BAYES = "sample-sounds", "window-naive-bayes"
SMALL = sx.Protocol(train_sizes=(60,))
CONTEXTS = {BAYES: {"input_context": [1], "output_context": [0, 1], "beam": [1, 2]}}


@pytest.fixture(scope="module")
def swept():
    return sx.run(sx.Spec(DATA, SMALL, {"hmm": {"alpha": [0.1, 1]}, "perceptron": {}}), progress=False)


@pytest.fixture(scope="module")
def replicated():
    return sx.run(sx.Spec(DATA, SMALL, CONTEXTS, replicates=3), progress=False)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: sx.sweep(DATA, train_size=50), "no entry 'train_size'.*train_sizes"),
        (lambda: sx.sweep(DATA, replicates=5), "no replicates=.*Spec"),
        (lambda: sx.sweep(DATA, sx.CRF()), "not the name of a learner"),
        (lambda: sx.sweep(DATA, []), "learners has 0 values"),
        (lambda: sx.sweep(DATA, "hmm", k=3), "k is 3.*k-fold"),
        (lambda: sx.sweep(DATA, "hmm", method="k-fold", repeats=3), "repeats is 3.*Give k"),
        (lambda: sx.sweep(DATA, {"perceptron": {"random_state": None}}), "must be repeatable"),
        (lambda: sx.Spec(DATA, {"hmm": {}}), "learners as grids="),
        (lambda: sx.run(sx.load(DATA)), "not a Corpus"),
        (lambda: sx.Source(), "either a dataset's name or file="),
        (lambda: sx.Source("four-cases", {"noise": 0.5}), "either a dataset's name or file="),
        (lambda: sx.Source(file="a.csv", options={"test": 0.2}), "test must be the path"),
        (lambda: sx.Source("four-cases", options={"name": 1}).load(), "no option 'name'"),
        (lambda: sx.Spec.from_toml('[data]\ndataset = "pos"\nreplicates = 2'), "'replicates'.*first table"),
        (lambda: sx.window_grids(confidance=[0.1]), "'confidance'.*confidence"),
        (lambda: sx.four_cases_spec("crf"), "classifier is 'crf'"),
    ],
)
def test_a_slip_in_setting_up(slip, message):
    with pytest.raises(sx.InputError, match=message):
        slip()


def test_a_fault_in_a_spec_s_grid_names_the_file(tmp_path):
    (tmp_path / "mine.toml").write_text('[data]\ndataset = "digits"\n[learners.crf]\nsigmas = [1]')
    with pytest.raises(sx.InputError, match=r"mine\.toml: crf has no parameter 'sigmas'"):
        sx.run(tmp_path / "mine.toml")


def test_one_value_stands_for_a_list_of_it(swept):
    assert sx.window_grids("window-c45", 1, 2, "right-to-left", confidence=None) == {
        "window-c45": {
            "input_context": [1],
            "output_context": [2],
            "direction": ["right-to-left"],
            "confidence": [None],
        }
    }
    assert swept.only(["hmm"]).slots == swept.only("hmm").slots == swept.slots[:2]


def test_a_source_takes_paths_and_numpy_numbers(tmp_path):
    for name in ("a.conll", "b.conll"):
        (tmp_path / name).write_text("the D\ncat N\nsat V\n\n" * 10)
    options = {"test": tmp_path / "b.conll", "cut": np.int64(2), "label": None}
    sx.Spec(sx.Source(file=tmp_path / "a.conll", options=options), grids={"hmm": {}}).save(
        tmp_path / "s.toml"
    )
    assert plan(sx.Spec.load(tmp_path / "s.toml")).empty.truth(0).lengths.tolist() == [2, 1] * 10


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda results: results.only("hmmm"), "'hmmm' is not in these results. They hold: hmm, perceptron"),
        (lambda results: results.model(0), "not a trial of these results"),
        (lambda results: results.loss(results.trials[0], "dev"), "part is 'dev'"),
        (lambda results: results.best("span_f1_loss"), "does not apply.*B-PER"),
        (lambda results: sx.leaderboard(results, "span_f1_loss"), "does not apply"),
        (lambda results: sx.plot.loss_curve(results, "hmm", "alpha", "span_f1_loss"), "does not apply"),
        (lambda results: sx.plot.surface(results, "hmm", "alpha", "alpha"), "two different"),
        (lambda results: sx.plot.loss_by_pass(results), "Give a trial"),
        (lambda results: sx.intervals(results, sample=1), "no sample 1"),
        (lambda results: sx.ensemble(results, variant="vote"), "variant is 'vote'"),
        (lambda results: sx.ensemble(results).loss("item_error"), "part is 'item_error'"),
        (lambda results: sx.ensemble_variants(results, progress=False), "progress is False"),
        (lambda results: sx.ensemble_variants(sx.ensemble(results)), "takes results first.*Ensemble"),
        (lambda results: sx.leaderboard(results.spec), "takes results first.*Spec"),
        (sx.contested, "takes an ensemble first"),
        (sx.leave_one_out, "takes an ensemble first"),
        (sx.bias_variance, "no bootstrap replicates"),
        (sx.window_cells, "no windows"),
        (sx.best_windows, "no windows"),
        (sx.helpful_contexts, "four_cases_spec"),
    ],
)
def test_a_slip_in_asking_of_a_sweep(swept, slip, message):
    with pytest.raises(sx.InputError, match=message):
        slip(swept)


@pytest.mark.parametrize(
    "choose",
    [
        lambda results: results.best(),
        lambda results: sx.plot.loss_curve(results, BAYES, "output_context"),
        *(sx.leaderboard, sx.intervals, sx.differences, sx.all_measures, sx.disagreements),
        *(sx.ensemble, sx.ensemble_decisions, sx.window_cells, sx.best_windows, sx.plot.leaderboard),
    ],
)
def test_nothing_is_chosen_among_replicates(replicated, choose):
    with pytest.raises(sx.InputError, match=r"bootstrap replicates.*bias_variance"):
        choose(replicated)


@pytest.mark.parametrize(
    "fixed", [{"beam": 3}, {"beam": [1]}, {"beam": 1, "size": 50}, {"beam": 1, "input_context": 2}]
)
def test_only_a_value_that_was_run_can_be_fixed(replicated, fixed):
    with pytest.raises(sx.InputError, match="Give one value of"):
        sx.bias_variance(replicated, **fixed)


def test_propagation_keeps_to_a_beam_that_is_fixed(replicated):
    every, one = sx.propagation(replicated, BAYES), sx.propagation(replicated, BAYES, beam=2)
    assert one.equals(every[every["beam"] == 2].reset_index(drop=True))


def test_another_experiment_s_trial_is_not_trained_on_this_one_s_data(swept):
    other = sx.sweep(DATA, {"hmm": {}}, train_sizes=30, progress=False)
    with pytest.raises(sx.InputError, match="not a trial of these results"):
        swept.model(other.trials[0])
    train = other.training_data(other.trials[0])
    assert other.model(other.trials[0]).predict(train.X) == sx.HMM().fit(train.X, train.y).predict(train.X)


@pytest.mark.parametrize("name", sx.plot.__all__)
def test_a_chart_names_what_it_is_drawn_from(name):
    with pytest.raises(sx.InputError, match=f"plot.{name} got str as its first argument. Give "):
        getattr(sx.plot, name)("digits")


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda results: sx.plot.ensemble_steps(results), r"ensemble\(results\)"),
        (lambda results: sx.plot.ensemble_gap(sx.ensemble(results), 201), "no step 201. Use 1 to 200"),
        (lambda results: sx.ensemble(results).members(1.5), "no step 1.5"),
        (lambda results: sx.plot.ensemble_votes(sx.ensemble(results), 0, first=99), "no position 99"),
        (lambda results: sx.plot.sequence(results.corpus, 600), "Use 0 to 599"),
        (lambda results: sx.Table("Losses", results.table(), "test"), "no column 'test'"),
        (lambda results: sx.Report("Losses", results.table()), r"Table\(title, frame\)"),
        (lambda _: sx.reproduce(["ocr"]), "no experiment"),
        (lambda _: sx.register(sx.HMM, name="SLE"), "built-in name"),
        (lambda _: sx.register(sx.HMM, ["alpha"]), "grid as a dict"),
        (lambda _: sx.register(len), "is no learner"),
    ],
)
def test_a_slip_in_drawing_or_extending(swept, slip, message):
    with pytest.raises(sx.InputError, match=message):
        slip(swept)


def test_a_report_takes_one_item_without_a_list(swept):
    page = sx.Report("Losses", sx.Table("Board", sx.leaderboard(swept), "test_loss"), swept).to_html()
    assert "test_loss (%)" in page and "validation_loss (%)" not in page and "validation data alone" in page

"""Outside predictions: their scores, and their place among an experiment's results."""

import io
from dataclasses import replace

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.experiments.labelling import ranked_trials
from seqexplore.reports.script import outside_lines, to_python
from seqexplore.reports.sentences.verdicts import ranking_verdict
from seqexplore.reports.study import methods_of

GRIDS = {"hmm": {"alpha": [0.1, 1]}, "perceptron": {"iterations": [2]}}
PUBLISHED = {"uh_ritual": 41.86, "spinningbytes.txt": 40.78, "mic-cis.txt": 37.06}

pytestmark = pytest.mark.filterwarnings("ignore:.*(Labels that the data lacks|Every label is right)")


@pytest.fixture(scope="module")
def results():
    return sx.sweep("sample-entities", GRIDS, measure="span_f1_loss", progress=False)


def spoilt(results, part="test", label="O", sample=0):
    """The true labels, but for the first of every third sequence."""
    true = results.sequences(part, sample).y
    return [[label, *each[1:]] if number % 3 == 0 else each for number, each in enumerate(true)]


def test_charts_say_when_predictions_cover_only_some_folds(results):
    folds = sx.run(replace(results.spec, protocol=sx.Protocol(repeats=2)), progress=False)
    for each, partial in ((results, False), (folds, True)):
        caption = sx.plot.leaderboard(each.with_predictions("rival", spoilt(each), sample=0)).caption
        assert ("rival has predictions for only some folds" in caption) == partial


def test_score_agrees_with_counts_by_hand():
    true, found = (
        [["B-X", "I-X", "O", "B-Y"], [], ["B-X", "O"]],
        [["B-X", "I-X", "PAD", "B-Z"], [], ["O", "O"]],
    )
    scores = sx.score(true, found)
    assert scores[["item_error", "average_loss", "sequence_error"]].tolist() == [0.5, 0.5, 1]
    assert scores[["span_precision", "span_recall", "span_f1"]].tolist() == pytest.approx([1 / 2, 1 / 3, 0.4])
    assert "span_f1" not in sx.score([[1, 2]], [np.array([1.0, 2.0])])
    assert sx.score([[1, 2]], [np.array([1.0, 2.0])])["item_error"] == 0
    assert sx.score([["a"]], [["b"]])["item_error"] == 1


@pytest.mark.parametrize(
    ("true", "found", "said"),
    [
        ([["a"], ["a", "b"]], [["a"], ["a"]], r"y_pred: sequence 2 \(index 1\) has 1 label,"),
        ([["a"], ["b"]], [["a"]], "is missing"),
        ([["a"]], [], "is missing"),
        ([["a"]], [[None]], r"y_pred\[0\]\[0\] is missing"),
        (["a", "b"], ["a", "b"], r"pass \[y_true\]"),
        ([], [], "no labels"),
    ],
)
def test_score_refuses_what_does_not_line_up(true, found, said):
    with pytest.raises(sx.InputError, match=said):
        sx.score(true, found)


def test_the_submissions_to_wnut_score_their_published_f1(real_data):
    results = sx.sweep("wnut", {"hmm": {}}, progress=False)
    files = {name: real_data / "wnut" / "submissions" / name for name in PUBLISHED}
    with pytest.warns(UserWarning, match="Tokens respelled: 1,283,") as warned:
        for name, file in files.items():
            results = results.with_predictions(name, file)
        alone = {name: sx.score(results.sequences(), file)["span_f1"] for name, file in files.items()}
    assert len(warned) == 2
    board = sx.leaderboard(results).set_index("learner")
    for name, f1 in PUBLISHED.items():
        assert round(100 * board.loc[name, "span_f1"], 2) == round(100 * alone[name], 2) == f1


def test_a_learner_s_own_predictions_get_its_figures_everywhere(results):
    found = results.model("perceptron").predict(results.sequences().X)
    both = results.with_predictions("copy", found)
    ends = sx.intervals(both).set_index("learner")
    figures = ["test_loss", "low", "high"]
    assert ends.loc["copy", figures].tolist() == ends.loc["perceptron", figures].tolist()
    assert ends.loc["copy", ["validation_loss", "seconds"]].isna().all()
    assert sx.confusion(both, "copy").equals(sx.confusion(both, "perceptron"))
    assert sx.disagreements(both).set_index(["first", "second"]).loc[("copy", "perceptron"), "items"] == 0
    assert sx.differences(both).set_index(["first", "second"]).loc[("perceptron", "copy"), "p_value"] == 1
    assert "copy" not in set(sx.leaderboard(results)["learner"])


def test_without_validation_predictions_nothing_chooses_them(results):
    both = results.with_predictions("oracle", results.sequences().y)
    assert sx.leaderboard(both)["learner"][0] == "oracle"
    assert both.best().equals(results.best()) and list(ranked_trials(both)) == list(ranked_trials(results))
    assert np.array_equal(sx.ensemble(both).predictions(), sx.ensemble(results).predictions())
    for needs_model in (lambda: both.model("oracle"), lambda: both.model(both.outside[0])):
        with pytest.raises(sx.InputError, match="no model of 'oracle'"):
            needs_model()
    with pytest.raises(sx.InputError, match="no model of 'oracle'"):
        sx.plot.loss_curve(both, "oracle", "alpha")


def test_with_validation_predictions_they_join_the_pool_but_are_no_model(results):
    both = results.with_predictions("good", spoilt(results), spoilt(results, "validation", "B-NEW"))
    chosen = sx.ensemble(both)
    assert chosen.shares()["learner"][0] == "good" and chosen.loss() < sx.ensemble(results).loss()
    assert "good" in set(sx.leave_one_out(chosen)["learner"])
    assert "good" not in ranked_trials(both)
    assert np.isnan(sx.leaderboard(both).set_index("learner").loc["sle", "seconds"])
    with pytest.raises(sx.InputError, match="no model of 'good'"):
        chosen.to_learner()


@pytest.mark.parametrize("label", ["B-NEW", "PAD"])
def test_labels_that_the_data_lacks_are_wrong_and_change_nobody_else(results, label):
    found = spoilt(results, label=label)
    with pytest.warns(UserWarning, match=f"lacks count as wrong: '{label}'"):
        both = results.with_predictions("mine", found)
    scores = sx.all_measures(both).set_index("learner")
    assert scores.drop("mine").equals(sx.all_measures(results).set_index("learner"))
    alone = sx.score(results.sequences().y, found)
    assert scores.loc["mine"].drop("unseen_error").to_dict() == pytest.approx(alone[:-3].to_dict())
    assert sx.confusion(both, "mine").query("predicted == @label")["items"].sum() == len(found[::3])
    assert sx.ensemble(both).predict([["Hello"]]) == sx.ensemble(results).predict([["Hello"]])
    assert label not in both.with_predictions("mine", spoilt(results)).truth(0).names


def test_names(results):
    found = spoilt(results)
    for name in ["crf", "HMM", "SLE", "baseline", "true", "", None, "x" * 61]:
        with pytest.raises(sx.InputError, match="name"):
            results.with_predictions(name, found)
    both = results.with_predictions("<i>", found).with_predictions("=1+1", found)
    page = sx.Report("All", [sx.plot.ranking(both), sx.plot.differences(both)], [both]).to_html()
    assert "“&lt;i&gt;” is outside predictions" in page and "<i>" not in page
    assert [each.learner for each in both.with_predictions("<i>", found).outside] == ["=1+1", "<i>"]
    assert [each.learner for each in both.only("hmm", "<i>").outside] == ["<i>"]


def test_folds_each_take_their_own_predictions():
    results = sx.sweep("sample-entities", {"hmm": {}}, method="k-fold", k=2, progress=False)
    with pytest.raises(sx.InputError, match="2 different test sets"):
        results.with_predictions("mine", spoilt(results))
    for sample in (0, 1):
        results = results.with_predictions("mine", spoilt(results, sample=sample), sample=sample)
        assert sx.leaderboard(results).set_index("learner").loc["mine", "folds"] == sample + 1
        assert len(sx.fold_differences(results, "mine", "hmm")) == sample + 1
        assert ("that both cover" in ranking_verdict(results, results.samples[0].size)) == (sample == 0)
        assert ("1 of the 2 splits" in methods_of(results)) == (sample == 0)


def test_a_study_keeps_them_and_takes_more_without_its_data(results):
    both = results.with_predictions("mine", spoilt(results, label="PAD"), spoilt(results, "validation"))
    sx.save_study(both, file := io.BytesIO())
    study = sx.load_study(io.BytesIO(file.getvalue()))
    assert sx.leaderboard(study).equals(sx.leaderboard(both)) and methods_of(study) == methods_of(both)
    assert "joined SLE's pool" in methods_of(study) and "'PAD'" in methods_of(study)
    bare = replace(study, spec=replace(study.spec, data=sx.Source(name="gone")))
    assert "“more” is outside" in methods_of(bare.with_predictions("more", spoilt(results)))


def test_the_exported_program_adds_them_from_their_file(results, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "found.txt").write_text("\n".join(map(" ".join, spoilt(results))))
    both, names = results.with_predictions("mine", tmp_path / "found.txt"), {}
    exec(to_python(both.spec, outside_lines(both)), names)
    assert sx.leaderboard(names["results"]).equals(sx.leaderboard(both))


def test_bagged_selection_is_ranked_only_when_asked(results):
    both = results.with_bagged_selection()
    board = sx.leaderboard(both).set_index("learner")
    assert (
        board.loc["bagged-selection", "test_loss"] == sx.ensemble(results, variant="bagged-selection").loss()
    )
    assert board.drop("bagged-selection").equals(sx.leaderboard(results).set_index("learner"))
    sx.save_study(both, file := io.BytesIO())
    assert "votes of 20 selections" in methods_of(sx.load_study(io.BytesIO(file.getvalue())))

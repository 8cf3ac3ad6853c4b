"""The findings of the Compare page's views agree with the tables beside them."""

import pytest

import seqexplore as sx
from seqexplore.charts.comparison import title_of
from seqexplore.reports.result_tables import ranking_table
from seqexplore.reports.sentences import comparisons
from seqexplore.reports.tables import console_text

F1 = "span_f1_loss"


@pytest.fixture(scope="module")
def results():
    grids = {"hmm": {"alpha": 0.1}, "perceptron": {"iterations": 3}}
    return sx.sweep("sample-entities", grids, measure=F1, train_sizes=[40, 100], progress=False)


def test_size_and_time_speak_of_the_best_single_learner(results):
    board = sx.leaderboard(results).query("learner in ['hmm', 'perceptron']").set_index(["size", "learner"])
    best = board.loc[100, "span_f1"].idxmax()
    before, after = (board.loc[(size, best), "span_f1"] for size in (40, 100))
    assert f"F1 of {title_of(best)} goes from {before:.1%} to {after:.1%}" in comparisons.size_finding(
        results, F1
    )
    said = comparisons.time_finding(results, 100, F1)
    assert said.index(title_of(best)) < said.index(f"F1 of {after:.1%}")


def test_entities_and_measures_of_known_predictions(results):
    truth = results.sequences("test").y
    kind = next(label[2:] for labels in truth for label in labels if label != "O")
    blind = [["O" if label[2:] == kind else label for label in labels] for labels in truth]
    both = results.with_predictions("oracle", truth).with_predictions("blind", blind)
    starts = [label[2:] for labels in truth for label in labels if label[0] == "B"]
    scores, missed = sx.entity_scores(both), starts.count(kind)
    assert comparisons.entities_finding(scores, "blind") == (
        f"blind gets {len(starts) - missed} of the {len(starts)} test entities right. "
        f"Its commonest kind of mistake is “missed”: {missed}."
    )
    said = comparisons.breakdown_finding(scores, "blind", "recall")
    assert said.endswith(f"at 100.0%, and lowest on “{kind}”, at 0.0%.")
    assert comparisons.measures_finding(both, 100, F1) == "Nothing beats oracle by any of the 7 measures."


def test_the_ranking_table_has_the_best_first_with_its_interval(results):
    table = ranking_table(results)
    rows = table.data
    assert rows["Test F1"].is_monotonic_decreasing
    assert rows["Test F1"].between(rows["Interval from"], rows["Interval to"]).all()
    narrow = ranking_table(results, narrow=True)
    assert list(narrow.data) == ["Learner", "Test F1", "From", "To"] and r"\footnotesize" in narrow.to_latex()
    title, _, *lines, _, caption = console_text(table).splitlines()
    assert (title, caption) == (table.title, table.caption) and len(set(map(len, lines))) == 1


def test_a_rival_on_one_fold_of_two_is_pointed_out():
    folds = sx.sweep("sample-entities", {"hmm": {"alpha": 0.1}}, method="k-fold", k=2, progress=False)
    table = ranking_table(folds.with_predictions("mine", folds.sequences("test").y, sample=0))
    assert table.caption == "The means do not compare, since not all cover the 2 folds: mine has 1."

import pytest

import seqexplore as sx
from seqexplore.charts.ensemble import mends_chart, overlap_chart
from seqexplore.experiments.sle.diversity import mends


def test_the_counts_are_those_of_sets_of_wrong_items():
    grids = {"hmm": {}, "perceptron": {}, "window-naive-bayes": {}}
    results = sx.sweep("sample-sounds", grids, progress=False)
    chosen, labels = sx.ensemble(results, variant="bagged-selection"), results.truth(0).labels

    def mistakes(predicted):
        return {place for place, label in enumerate(labels) if predicted[place] != label}

    wrong = {trial.learner: mistakes(trial.predictions["test"]) for trial in results.trials}
    best, together = wrong[chosen.best_single.learner], mistakes(chosen.predictions())
    by_pool, by_members = (
        best - set.intersection(*(wrong[name] for name in names))
        for names in (wrong, chosen.members()["learner"])
    )
    assert mends(chosen) == tuple(map(len, [best, by_pool, by_members, best - together, together - best]))

    pairs = overlap_chart(chosen).data
    assert len(pairs) == 6
    for first, second, shared in pairs[["first", "second", "shared"]].itertuples(index=False):
        assert shared == len(wrong[first] & wrong[second]) / len(wrong[first] | wrong[second])

    others = {name: each for name, each in wrong.items() if each is not best} | {chosen.name: together}
    changes = mends_chart(chosen).data.set_index("learner")[["mended", "broken"]].T.to_dict("list")
    assert changes == {name: [len(best - each), len(each - best)] for name, each in others.items()}


def test_one_learner_has_no_pair():
    with pytest.raises(sx.InputError, match="one learner"):
        overlap_chart(sx.ensemble(sx.sweep("sample-sounds", "hmm", progress=False)))

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.analysis.measures import MEASURES, loss
from seqexplore.analysis.selection import Variant, select
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import item_indices
from tests.analysis.test_combination import enumerated
from tests.analysis.test_legal import reopened
from tests.analysis.test_selection import naive, pool


def written_out(predictions, truth, sequences):
    """A bootstrap as data of its own, with a copy of a sequence for each time that it was drawn."""
    items, offsets = item_indices(truth.offsets, sequences)
    return predictions[:, items], Truth(truth.labels[items], offsets, truth.names, truth.unseen[items])


@pytest.mark.parametrize("method", ["transition", "vote"])
@pytest.mark.parametrize("measure", MEASURES)
def test_it_is_the_naive_algorithm_on_each_bootstrap_with_every_vote_kept(measure, method):
    predictions, truth = pool(3, n_models=5, sequences=14)
    expected = []
    for bag, steps in enumerate([4, 3, 3]):
        drawn = np.random.default_rng(bag).integers(14, size=14)
        expected += naive(*written_out(predictions, truth, drawn), measure, Variant(method), steps)[0]
    found = select(predictions, truth, measure, Variant(method, bags=3), steps=10)
    assert found.voters().tolist() == expected
    assert found.loss == pytest.approx(loss(measure, truth, found.predict(predictions, truth.offsets)))


def test_it_answers_with_the_best_enumerated_path_of_all_its_votes():
    predictions, truth = pool(4, sequences=8)
    predictions %= 3
    found = select(predictions, truth, variant=Variant(bags=4), steps=12)
    answer = found.predict(predictions, truth.offsets)
    for start, end in pairwise(truth.offsets):
        members = predictions[found.picks, start:end].tolist()
        assert answer[start:end].tolist() == enumerated(members, [1] * 12, "transition")


def test_groups_are_drawn_whole():
    predictions, truth = pool(5, sequences=12)
    grouped = replace(truth, groups=np.repeat([7, 2, 9], 4))
    drawn = (4 * np.random.default_rng(0).integers(3, size=3)[:, None] + np.arange(4)).ravel()
    expected, _ = naive(*written_out(predictions, truth, drawn), "item_error", Variant(), 6)
    assert select(predictions, grouped, "item_error", Variant(bags=1), 6).picks.tolist() == expected


def test_poor_models_cannot_outvote_the_one_good_one():
    predictions, truth = pool(6)
    predictions[3] = truth.labels
    assert select(predictions, truth, variant=Variant(bags=20)).loss == 0


def test_a_bag_with_nothing_to_measure_gives_way_to_the_whole():
    labels, unseen = np.zeros(6, int), np.arange(6) == 0
    truth = Truth(labels, np.arange(7), ("a", "b"), unseen)
    found = select(np.stack([labels + 1, labels]), truth, "unseen_error", Variant(bags=20), steps=20)
    assert found.counts().tolist() == [0, 20]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Variant(bags=-1), "bags is -1"),
        (lambda: Variant(start=5, bags=20), "takes no start"),
        (lambda: sx.SLE([sx.HMM()], steps=5, bags=20).check_parameters(), "at most 5 bags"),
    ],
)
def test_what_cannot_be_bagged_is_refused(make, message):
    with pytest.raises(sx.InputError, match=message):
        make()


def test_it_saves_as_a_model_that_answers_as_the_stored_predictions_do():
    results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    chosen, sample = sx.ensemble(results, variant="bagged-selection"), results.samples[0]
    model = reopened(chosen)
    assert (model.bags, model.counts_.sum()) == (20, 200)
    labels = model.predict(results.corpus.X.take(sample.split.test))
    assert [label for each in labels for label in each] == [sample.names[n] for n in chosen.predictions()]

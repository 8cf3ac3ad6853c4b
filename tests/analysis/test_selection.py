import numpy as np
import pytest

from seqexplore.analysis import selection
from seqexplore.analysis.combination import combine_codes
from seqexplore.analysis.measures import MEASURES, loss
from seqexplore.analysis.selection import VARIANTS, Selection, Variant, select
from seqexplore.analysis.truth import Truth
from seqexplore.core.cancellation import cancellable
from seqexplore.core.disk.arrays import offsets_of
from seqexplore.core.errors import Cancelled, InputError


def pool(seed, n_models=7, sequences=25):
    """Models that share some of their mistakes, as real ones do."""
    random = np.random.default_rng(seed)
    offsets = offsets_of(random.integers(1, 9, sequences))
    labels, shared, *own = random.integers(4, size=(n_models + 2, offsets[-1]))
    draws = random.random((n_models, offsets[-1]))
    predictions = np.where(draws < 0.25, shared, np.where(draws < 0.5, own, labels))
    truth = Truth(labels, offsets, ("O", "B-X", "I-X", "B-Y"), random.random(offsets[-1]) < 0.4)
    return predictions, truth


def naive(predictions, truth, measure, variant, steps):
    """Algorithm 1 as written: every candidate ensemble is combined and scored from nothing."""
    voters = dict(enumerate(predictions))

    def scored(predicted):
        return round(loss(measure, truth, predicted), 12)

    def combined(picks):
        weights = [1 if variant.weighting == "uniform" else max(1 - alone[pick], 1e-6) for pick in picks]
        return combine_codes([voters[pick] for pick in picks], truth.offsets, variant.method, weights)

    alone = {number: scored(voter) for number, voter in voters.items()}
    picks, outputs = sorted(voters, key=alone.__getitem__)[: variant.start], []
    for step in range(steps):
        ranks = [(scored(combined([*picks, v])), picks.count(v), alone[v], v) for v in voters]
        picks.append(min(ranks)[-1])
        outputs.append(combined(picks))
        if variant.add_back and not any((outputs[-1] == voter).all() for voter in voters.values()):
            voters[len(predictions) + step] = outputs[-1]
            alone[len(predictions) + step] = scored(outputs[-1])
    return picks, outputs


def assert_same_as_naive(predictions, truth, measure, variant, steps):
    picks, outputs = naive(predictions, truth, measure, variant, steps)
    found = select(predictions, truth, measure, variant, steps)
    assert found.picks.tolist() == picks
    np.testing.assert_allclose(found.losses, [loss(measure, truth, each) for each in outputs], atol=1e-11)
    np.testing.assert_array_equal(
        found.predict_steps(predictions, truth.offsets, range(1, steps + 1)), outputs
    )
    np.testing.assert_array_equal(found.predict(predictions, truth.offsets), outputs[found.best_step - 1])


@pytest.mark.parametrize("number", range(16))
def test_every_variant_equals_the_naive_algorithm(number):
    assert len(set(VARIANTS)) == 16
    assert_same_as_naive(*pool(number), "average_loss", VARIANTS[number], steps=16)


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_can_drive_selection(measure, monkeypatch):
    monkeypatch.setattr(selection, "_BATCH", 400)
    assert_same_as_naive(*pool(20), measure, Variant("transition", 0, "validation", True), steps=10)


def test_a_long_run_stays_exact_when_most_items_are_settled():
    assert_same_as_naive(*pool(21, n_models=4), "item_error", Variant(), steps=60)


def test_models_that_are_always_wrong_still_get_weights():
    predictions, truth = pool(22)
    predictions[:, truth.offsets[:-1]] = (truth.labels[truth.offsets[:-1]] + 1) % 4
    assert_same_as_naive(predictions, truth, "sequence_error", Variant(weighting="validation"), steps=4)


def test_ties_go_to_the_least_used_and_the_earliest_best_step_wins():
    _, truth = pool(0)
    found = select([truth.labels] * 3, truth, steps=6)
    assert found.picks.tolist() == [0, 1, 2, 0, 1, 2]
    assert (found.best_step, found.loss, found.counts().tolist()) == (1, 0, [1, 0, 0])


@pytest.mark.parametrize("variant", VARIANTS)
def test_no_variant_sticks_on_the_best_model(variant):
    predictions, truth = pool(23)
    best_alone = min(loss("average_loss", truth, each) for each in predictions)
    assert select(predictions, truth, variant=variant, steps=10).loss < 0.8 * best_alone


def test_an_added_ensemble_is_unfolded_into_its_members():
    # Voter 4 is the ensemble of step 2, {0, 1}; voter 5 that of step 3, {0, 1, 4}.
    found = Selection(Variant(add_back=True), 3, np.array([0, 1, 4, 2, 5]), np.ones(8), np.arange(5, 0, -1))
    assert found.counts(3).tolist() == [1.5, 1.5, 0]
    assert found.counts().tolist() == [2, 2, 1]


def test_selection_can_be_cancelled_and_refuses_nonsense():
    predictions, truth = pool(0)
    with cancellable(lambda: True), pytest.raises(Cancelled):
        select(predictions, truth)
    with pytest.raises(InputError, match="Use another measure"):
        select(predictions, Truth(truth.labels, truth.offsets, truth.names), "unseen_error")
    with pytest.raises(InputError, match="Use 1 to 3"):
        select(predictions, truth, steps=3).predict(predictions, truth.offsets, step=0)


@pytest.mark.parametrize("start", [-1, 2.5, "5"])
def test_a_start_is_a_count_of_models(start):
    with pytest.raises(InputError, match="0 or more"):
        Variant(start=start)

import numpy as np
import pytest
from seqeval.metrics import f1_score as seqeval_f1
from sklearn import metrics

from seqexplore.analysis.measures import MEASURES, applicable, confusion, label_scores, loss
from seqexplore.analysis.spans import is_bio
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import offsets_of, unflatten
from seqexplore.core.errors import InputError

BIO = ("O", "B-PER", "I-PER", "B-LOC", "I-LOC")


def noisy(names, seed, sequences=60):
    random = np.random.default_rng(seed)
    offsets = offsets_of(random.integers(1, 9, sequences))
    labels, other = random.integers(len(names), size=(2, offsets[-1]))
    truth = Truth(labels, offsets, names, random.random(offsets[-1]) < 0.3)
    return truth, np.where(random.random(offsets[-1]) < 0.3, other, labels)


def test_the_plain_measures_on_a_worked_example():
    unseen = np.array([1, 0, 0, 1, 1, 0, 1], bool)
    truth = Truth(np.array([0, 1, 0, 0, 1, 1, 0]), offsets_of([2, 4, 1]), ("a", "b"), unseen)
    predicted = np.array([1, 1, 1, 0, 1, 1, 0])
    assert loss("average_loss", truth, predicted) == pytest.approx((1 / 2 + 1 / 4 + 0) / 3)
    assert loss("item_error", truth, predicted) == pytest.approx(2 / 7)
    assert loss("sequence_error", truth, predicted) == pytest.approx(2 / 3)
    assert loss("unseen_error", truth, predicted) == pytest.approx(1 / 4)


@pytest.mark.parametrize(
    "names", [BIO, (*BIO, "E-PER", "S-PER", "E-LOC", "S-LOC"), ("B", "I", "O"), ("O", "I-A", "I-A-B")]
)
@pytest.mark.parametrize("seed", range(5))
def test_span_f1_agrees_with_seqeval(names, seed):
    truth, predicted = noisy(names, seed)
    true, found = (unflatten([names[i] for i in each], truth.offsets) for each in (truth.labels, predicted))
    assert 1 - loss("span_f1_loss", truth, predicted) == pytest.approx(seqeval_f1(true, found))


def test_bilou_labels_mark_the_same_spans_as_bioes():
    bioes, predicted = noisy(("O", "B-X", "I-X", "E-X", "S-X"), 0)
    bilou = Truth(bioes.labels, bioes.offsets, ("O", "B-X", "I-X", "L-X", "U-X"))
    assert loss("span_f1_loss", bilou, predicted) == loss("span_f1_loss", bioes, predicted)


@pytest.mark.parametrize("names", [("NN", "O"), ("B", "E", "S"), ("O",), ("B-PER", "VB"), ("", "O")])
def test_other_labels_are_not_read_as_spans(names):
    assert not is_bio(names)
    assert "span_f1_loss" not in applicable([noisy(names, 0)[0]])


def test_unseen_error_needs_unseen_words():
    truth, predicted = noisy(BIO, 0)
    assert applicable([truth]) == list(MEASURES)
    textless = Truth(truth.labels, truth.offsets, BIO)
    assert "unseen_error" not in applicable([truth, textless])
    assert np.isnan(loss("unseen_error", textless, predicted))


def test_label_scores_agree_with_scikit_learn():
    truth, predicted = noisy(tuple("abcdefghijklmnopqrstuvwxyz"), 1, sequences=8)
    scores = label_scores(truth, predicted)
    expected = metrics.precision_recall_fscore_support(truth.labels, predicted, zero_division=np.nan)
    assert len(scores) < 26
    np.testing.assert_allclose(scores[["precision", "recall", "f1", "items"]].T, expected)
    macro = metrics.f1_score(truth.labels, predicted, average="macro")
    assert 1 - loss("macro_f1_loss", truth, predicted) == pytest.approx(macro)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int32])
def test_small_read_only_predictions_score_alike(dtype):
    truth, predicted = noisy(("O", *(f"{tag}-{kind}" for tag in "BI" for kind in range(100))), 2)
    small = predicted.astype(dtype)
    small.flags.writeable = False
    narrow = Truth(truth.labels.astype(dtype), truth.offsets, truth.names, truth.unseen)
    for name in MEASURES:
        assert loss(name, narrow, small) == loss(name, truth, predicted)
    expected = metrics.confusion_matrix(truth.labels, predicted, labels=range(201))
    np.testing.assert_array_equal(confusion(narrow, small), expected)


def test_bad_requests_name_the_remedy():
    truth, predicted = noisy(BIO, 0)
    with pytest.raises(InputError, match="Use one of: average_loss"):
        loss("accuracy", truth, predicted)
    with pytest.raises(InputError, match="one for each"):
        loss("item_error", truth, predicted[:1])


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("n_labels", [5, 300])
def test_balanced_error_is_one_minus_scikit_learn_s_balanced_accuracy(n_labels):
    random = np.random.default_rng(0)
    labels, predicted = random.choice(3, 60, p=[0.8, 0.15, 0.05]), random.choice(4, 60)
    truth = Truth(labels, offsets_of([10, 45, 5]), tuple(map(str, range(n_labels))))
    expected = 1 - metrics.balanced_accuracy_score(labels, predicted)
    assert loss("balanced_error", truth, predicted) == pytest.approx(expected)

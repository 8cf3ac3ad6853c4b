import numpy as np
import pytest

from seqexplore.charts.overview import label_chart, length_chart, transition_chart
from seqexplore.data import overview
from seqexplore.data.corpus import Corpus

CORPUS = Corpus.from_lists([list("abc"), [], list("ad"), list("e")], [list("XYY"), [], list("XY"), list("Z")])


def test_counts_by_part():
    frame = overview.part_counts(CORPUS, {"train": np.array([0]), "test": np.array([2, 3])})
    assert frame.to_numpy().tolist() == [["train", 1, 3, 2, 3, 3, 0], ["test", 2, 3, 3, 1.5, 3, 2 / 3]]


def test_frequencies_leave_out_labels_that_do_not_occur():
    assert overview.label_frequencies(CORPUS.take([0, 2])).to_numpy().tolist() == [
        ["Y", 3, 0.6],
        ["X", 2, 0.4],
    ]


def test_no_transition_crosses_sequences():
    assert overview.transitions(CORPUS).to_numpy().tolist() == [["Y", "Y", 1, 1], ["X", "Y", 2, 1]]


def test_the_previous_label_improves_the_guess():
    assert overview.guesses(Corpus.from_lists([list("aaaaa")], [list("XYXYX")])) == (0.5, 1)


def test_sequences_holding_a_label():
    assert overview.sequences_holding(CORPUS, "Y").tolist() == [0, 2]


@pytest.mark.parametrize("lengths", [[4, 4], [1, 2, 40], [1, 41, 42, 3_000]])
def test_every_sequence_is_in_one_bin(lengths):
    sequences = [["a"] * length for length in lengths]
    frame = length_chart(Corpus.from_lists(sequences, sequences)).data
    assert len(frame) <= 40
    assert frame["sequences"].tolist() == [
        sum(shortest <= length <= longest for length in lengths) for shortest, longest, _ in frame.to_numpy()
    ]
    assert frame["sequences"].sum() == len(lengths)


def test_two_thousand_labels_stay_legible():
    labels = np.arange(4_000).reshape(-1, 4) % 2_000
    corpus = Corpus.from_lists(labels[..., None] / 1, labels)
    chart = label_chart(corpus)
    assert len(chart.data) == 2_000 and "26 most frequent of 2,000" in chart.caption
    assert transition_chart(corpus).data["next"].nunique() <= 26


def test_single_items_have_no_transitions():
    assert transition_chart(CORPUS.take([3])) is None

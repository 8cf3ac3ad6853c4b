import numpy as np
import pytest

from seqexplore.analysis.propagation import propagation
from seqexplore.analysis.truth import Truth
from tests.analysis.mistakes import first_mistakes

TRUTH = Truth(np.zeros(10, int), np.array([0, 4, 7, 10]), ("right", "wrong"))
PREDICTED = np.array([0, 1, 1, 1, 0, 0, 0, 1, 1, 0])
GIVEN_HISTORY = np.array([0, 1, 0, 1, 0, 0, 0, 1, 0, 0])


def test_the_worked_case_pins_every_figure():
    assert propagation(TRUTH, PREDICTED, GIVEN_HISTORY)._asdict() == pytest.approx(
        {
            "item_error": 0.5,
            "error_given_history": 0.3,
            "propagation_cost": 0.2,
            "sequence_accuracy": 1 / 3,
            "independent_accuracy": (0.5**4 + 0.5**3 + 0.5**3) / 3,
            "errors_per_wrong_sequence": 2.5,
            "errors_per_wrong_sequence_given_history": 1.5,
        }
    )


def test_first_mistakes_count_from_where_decoding_starts():
    assert first_mistakes(TRUTH, PREDICTED).tolist() == [1, 3, 0]
    assert first_mistakes(TRUTH, PREDICTED, right_to_left=True).tolist() == [0, 3, 1]


def test_independent_errors_give_the_independent_accuracy():
    truth = Truth(np.zeros(20_000, int), np.arange(0, 20_001, 5), ("right", "wrong"))
    predicted = (np.random.default_rng(0).random((5, 20_000)) < 0.2).astype(int)
    split = propagation(truth, predicted, predicted)
    assert split.sequence_accuracy == pytest.approx(split.independent_accuracy, abs=0.01)
    assert split.propagation_cost == pytest.approx(0)


def test_without_a_wrong_sequence_there_are_no_errors_per_wrong_sequence():
    assert np.isnan(propagation(TRUTH, TRUTH.labels, TRUTH.labels).errors_per_wrong_sequence)

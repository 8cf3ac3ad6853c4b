import csv
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

from seqexplore.core.cancellation import cancellable
from seqexplore.core.errors import Cancelled, InputError
from seqexplore.data.conversion import as_inputs, as_labels
from seqexplore.data.corpus import Corpus
from seqexplore.data.datasets import load
from seqexplore.learners.solvers.trees import forest
from seqexplore.learners.windows import decoding
from seqexplore.learners.windows.c45 import C45, BaggedC45, BoostedC45
from seqexplore.learners.windows.classifier import Rule
from seqexplore.learners.windows.families import WINDOW_FAMILIES, canonical
from seqexplore.learners.windows.naive_bayes import NaiveBayes
from seqexplore.learners.windows.sliding_window import SlidingWindow

DIRECTIONS = ["left-to-right", "right-to-left"]


def chained(seed, count=60, longest=8, noise=0.25):
    """Each label follows from the letter and the label before it, with some noise."""
    random = np.random.default_rng(seed)
    X, y = [], []
    for length in random.integers(1, longest + 1, count):
        letters, labels = random.integers(3, size=length), [0]
        for letter in letters:
            labels.append(int(random.integers(3) if random.random() < noise else (labels[-1] + letter) % 3))
        X.append(["abc"[letter] for letter in letters])
        y.append(["XYZ"[label] for label in labels[1:]])
    return X, y


def in_form(X, kind):
    def number(letter):
        return ord(letter) - 96.0

    def table(word):
        gappy = [np.nan if letter == "a" else number(letter) for letter in word]
        return pd.DataFrame({"size": gappy, "case": "lower", "unknown": np.nan})

    forms = {
        "symbols": list,
        "words": lambda word: [letter * 3 for letter in word],
        "numbers": lambda word: np.array([[letter == each for each in "abc"] for letter in word], float),
        "table": table,
        "features": lambda word: [{"letter": letter, "bias": 1.0, "n": number(letter)} for letter in word],
    }
    return [forms[kind](word) for word in X]


def small(name, **params):
    family = WINDOW_FAMILIES[name]
    return family.build(**params, **({"n_trees": 3} if "n_trees" in family.parameters else {}))


@pytest.mark.parametrize("kind", ["symbols", "words", "numbers", "table", "features"])
@pytest.mark.parametrize("name", WINDOW_FAMILIES)
def test_every_family_learns_every_kind_of_input_and_restores_its_state(name, kind):
    words = chained(0, 30)[0]
    X, y = as_inputs(in_form(words, kind)), [[letter.upper() for letter in word] for word in words]
    assert X.kind == kind
    model = small(name, input_context=1, output_context=1).fit(X, y)
    assert model.score(X, y) > 0.95
    restored = small(name, input_context=1, output_context=1).set_state(model.get_state())
    assert restored.predict(X) == model.predict(X)


@pytest.mark.parametrize("name", WINDOW_FAMILIES)
@pytest.mark.parametrize("beam", [1, 3])
def test_long_windows_short_sequences_unseen_symbols_and_a_single_label(name, beam):
    model = small(name, input_context=9, output_context=9, beam=beam)
    assert model.fit([["a"]], [[7]]).predict([["?", "a"], [], ["a"]]) == [[7, 7], [], [7]]
    X, y = [["a"], ["b"]] * 20, [["A"], ["B"]] * 20
    first, second, unseen = model.fit(X, y).predict([["a"], ["b"], list("???")])
    assert (first, second) == (["A"], ["B"]) and len(unseen) == 3


def test_output_context_learns_what_the_inputs_cannot_show():
    train, test = chained(0, noise=0), chained(1, noise=0)
    scores = [SlidingWindow(C45(), 0, context).fit(*train).score(*test) for context in (0, 1)]
    assert scores[0] < 0.7 and scores[1] == 1


def test_left_and_right_input_context_are_separate():
    X = chained(0, 200)[0]
    y = [[*word[1:], "end"] for word in X]
    assert SlidingWindow(input_context=0, right_input_context=1).fit(X, y).score(X, y) == 1
    assert SlidingWindow(input_context=1, right_input_context=0).fit(X, y).score(X, y) < 0.7


@pytest.mark.parametrize("beam", [1, 4])
def test_right_to_left_is_left_to_right_on_reversed_sequences(beam):
    def backwards(sequences):
        return [each[::-1] for each in sequences]

    (X, y), (asked, _) = chained(0), chained(1)
    leftward = SlidingWindow(NaiveBayes(), 1, 2, "right-to-left", beam=beam).fit(X, y)
    rightward = SlidingWindow(NaiveBayes(), 1, 2, beam=beam).fit(backwards(X), backwards(y))
    assert leftward.predict(asked) == backwards(rightward.predict(backwards(asked)))


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_greedy_decoding_feeds_back_its_own_answers(direction):
    model = SlidingWindow(BaggedC45(3), 1, 2, direction).fit(*chained(0))
    X, y = chained(1)
    inputs = as_inputs(X)
    answers = model.predict_codes(inputs)
    assert (model.predict_given_history(inputs, answers) == answers).all()
    assert (
        model.predict_given_history(inputs, as_labels(y, inputs.offsets).codes_in(model.classes_)) != answers
    ).any()
    assert model.predict(X) == [model.predict([word])[0] for word in X]


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("classifier", [C45(), BaggedC45(5), NaiveBayes()], ids=repr)
@pytest.mark.parametrize(("outputs", "beam"), [(0, 1), (3, 1), (3, 2)])
def test_revising_its_own_answers_equals_predicting_from_the_true_history(
    classifier, outputs, beam, direction
):
    model = SlidingWindow(classifier, 1, outputs, direction, beam=beam).fit(*chained(0))
    X, y = chained(1)
    inputs = as_inputs([[], *X])
    labels, own = as_labels([[], *y], inputs.offsets).codes_in(model.classes_), model.predict_codes(inputs)
    labels[::11] = -1
    expected = model.predict_given_history(inputs, labels)
    assert (expected != own).any() == bool(outputs)
    assert model.revise_given_history(inputs, labels, own).tolist() == expected.tolist()


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("classifier", [C45(), BaggedC45(5), BoostedC45(5)], ids=repr)
def test_trees_decode_in_blocks_as_they_do_step_by_step(classifier, direction, monkeypatch):
    model, (X, _) = SlidingWindow(classifier, 1, 2, direction).fit(*chained(0)), chained(1)
    with monkeypatch.context() as patch:
        patch.setattr(forest.Forest, "decide_in_steps", Rule.decide_in_steps)
        expected = model.predict(X)
    monkeypatch.setattr(forest, "_VISITS_PER_BLOCK", 0)
    monkeypatch.setattr(forest, "_SMALLEST_BLOCK", 7)
    assert model.predict(X) == expected


def log_probabilities(model, word, paths):
    """Of whole labellings, each scored by reading its own labels as the history."""
    labels = np.concatenate(paths)
    found = model.rule_.probabilities(model.coder_.encode(as_inputs([word] * len(paths)), labels))
    chosen = np.maximum(found[np.arange(len(labels)), labels], decoding.LEAST_PROBABILITY)
    return np.log(chosen).reshape(len(paths), -1).sum(axis=1)


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize(
    ("classifier", "context"),
    [(NaiveBayes(), 1), (BaggedC45(5), 2), (NaiveBayes(), 3), (LogisticRegression(), 2)],
    ids=str,
)
def test_a_wide_beam_finds_the_best_of_all_labellings(classifier, context, direction, monkeypatch):
    monkeypatch.setattr(decoding, "_BEAM_CELLS", 300)  # several batches
    model = SlidingWindow(classifier, 1, context, direction, beam=3**context).fit(*chained(0))
    X = chained(1, 25, longest=5)[0]
    searched, greedy, gains = model.predict(X), model.set_params(beam=1).predict(X), []
    for word, *answers in zip(X, searched, greedy, strict=True):
        best = log_probabilities(model, word, list(product(range(3), repeat=len(word)))).max()
        by_beam, by_greed = log_probabilities(
            model, word, [list(map(model.classes_.index, a)) for a in answers]
        )
        assert by_beam == pytest.approx(best)
        gains.append(by_beam - by_greed)
    assert max(gains) > 1e-3


def test_a_beam_of_one_is_greedy():
    model, inputs = SlidingWindow(NaiveBayes(), 1, 2).fit(*chained(0)), as_inputs(chained(1)[0])
    searched = decoding.decode_with_beam(
        model.rule_, model.coder_.encode(inputs), inputs.offsets, model.window, 1
    )
    assert (searched == model.predict_codes(inputs)).all()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("window-c45", [0.5, None, 0.01, 0.25]),
        ("window-bagged-c45", [7, 1, 3]),
        ("window-boosted-c45", [7, 1, 3]),
        ("window-bagged-trees", [3, 1]),
    ],
)
def test_each_stage_equals_its_own_fit(name, values):
    family, data = WINDOW_FAMILIES[name], chained(0, 150, noise=0.5)
    window, sizes = {"input_context": 2, "output_context": 1}, {}
    for value, stage in family.build(**window).fit_stages(*data, values):
        alone = family.build(**window, **{family.staged: value}).fit(*data)
        np.testing.assert_equal(stage.get_state(), alone.get_state())
        assert stage.classifier.get_params() == alone.classifier.get_params()
        sizes[value] = len(stage.rule_.trees.nodes)
    assert set(sizes) == set(values) and len(set(sizes.values())) > 1


def test_settings_with_one_canonical_form_give_one_model():
    given = {
        "input_context": 1,
        "output_context": 0,
        "direction": "right-to-left",
        "beam": 4,
        "left_input_context": 1,
    }
    assert canonical(given) == given | {"direction": "left-to-right", "beam": 1, "left_input_context": None}
    assert canonical(given | {"output_context": 1})["direction"] == "right-to-left"
    X, y = chained(0)
    assert SlidingWindow(**given).fit(X, y).predict(X) == SlidingWindow(**canonical(given)).fit(X, y).predict(
        X
    )


def test_a_foreign_classifier_is_asked_once_per_position():
    asked = []

    class Counting(GaussianNB):
        def predict(self, X):
            asked.append(len(X))
            return super().predict(X)

    given = Counting()
    model = SlidingWindow(given, 1, 1).fit(*chained(0))
    model.predict([list("ab"), list("abc"), ["a"]])
    assert asked == [3, 2, 1]
    assert not hasattr(given, "classes_")
    with pytest.raises(InputError, match="scikit-learn classifier cannot be saved"):
        model.get_state()


@pytest.mark.parametrize("labels", ["A", "AB", "ABC"])
def test_a_foreign_classifier_with_only_a_decision_function_takes_a_beam(labels):
    X = chained(0)[0]
    y = [[labels["abc".index(letter) % len(labels)] for letter in word] for word in X]
    assert SlidingWindow(LinearSVC(), 1, 1, beam=2).fit(X, y).predict(X) == y


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SlidingWindow(C45), "Give a classifier"),
        (SlidingWindow(LinearRegression()), "Give a classifier"),
        (SlidingWindow(C45(confidence=2)), "confidence is 2"),
        (SlidingWindow(input_context=-1), "input_context is -1"),
        (SlidingWindow(direction="up"), "direction is 'up'"),
    ],
)
def test_bad_settings_are_refused(model, message):
    with pytest.raises(InputError, match=message):
        model.fit(*chained(0))


@pytest.mark.parametrize("column", [forest.ATTRIBUTE, forest.FIRST, forest.COUNT, forest.LABEL, forest.END])
def test_a_damaged_tree_is_refused(column):
    state = SlidingWindow(C45(), 0, 1).fit(*chained(0)).get_state()
    state["rule/nodes"][0, column] = 10**6
    with pytest.raises(InputError, match="damaged"):
        SlidingWindow(C45()).set_state(state)


def test_it_works_in_a_grid_search():
    grid = {"output_context": [0, 1], "classifier__confidence": [0.1, None]}
    search = GridSearchCV(clone(SlidingWindow(C45(), 0)), grid, cv=2).fit(*chained(0, noise=0))
    assert search.best_params_["output_context"] == 1


@pytest.mark.parametrize("name", ["window-bagged-c45", "window-bagged-trees", "window-logistic"])
def test_a_fit_can_be_cancelled(name, monkeypatch):
    monkeypatch.setattr("seqexplore.core.interruption._POLL_SECONDS", 0)  # these fits are over in a moment
    checks = iter(range(100))
    with cancellable(lambda: next(checks) > 5), pytest.raises(Cancelled):
        WINDOW_FAMILIES[name].build().fit(*chained(0))


def as_in_weka(name):
    kind, _, setting = name.partition("-")
    if kind == "j48":
        return C45(None if setting == "unpruned" else float(setting))
    return (
        NaiveBayes()
        if kind == "naive"
        else {"bagging": BaggedC45, "adaboost": BoostedC45}[kind](int(setting))
    )


def test_a_sample_of_wekas_results_is_matched(real_data):
    reference = real_data.parent / "reference"
    if not (reference / "weka.csv").exists():
        pytest.skip("needs WEKA's results: put weka.csv in a folder `reference` beside the datasets")

    def words(part):
        lines = [line.split("\t") for line in (reference / f"nettalk-split.{part}").read_text().splitlines()]
        return Corpus.from_lists([x.split() for x, _ in lines], [y.split() for _, y in lines])

    protein, parts = load("protein"), ("train", "test")
    data = {"nettalk": [*map(words, parts)], "protein": [protein.take(protein.parts[part]) for part in parts]}
    rows = pd.DataFrame(csv.DictReader((reference / "weka.csv").read_text().splitlines()))
    single = rows["classifier"].str.match("j48|naive")
    sample = pd.concat(
        [rows[single][::4], rows[~single].drop_duplicates(["data", "classifier"], keep="last")]
    )
    assert len(sample) > 70
    for row in sample.itertuples():
        (train, test), window = (
            data[row.data],
            (int(row.input_context), int(row.output_context), row.direction),
        )
        model = SlidingWindow(as_in_weka(row.classifier), *window).fit(train.X, train.labels)
        error = 100 * np.mean(model.predict_codes(test.X) != test.labels.codes_in(model.classes_))
        assert error == pytest.approx(float(row.item_error), abs=0.3 if single[row.Index] else 1.5), row

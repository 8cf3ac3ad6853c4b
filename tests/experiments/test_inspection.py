from itertools import product

import numpy as np
import pytest
from scipy.special import softmax

from seqexplore.charts import inspection as charts
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.datasets import load
from seqexplore.engine.runner import run
from seqexplore.engine.spec import Spec
from seqexplore.experiments.inspection import trials as chosen
from seqexplore.experiments.inspection.learnt_weights import strongest_features, transitions, weight_images
from seqexplore.experiments.inspection.prediction import Inspection
from seqexplore.learners.linear.crf import CRF
from seqexplore.learners.linear.perceptron import AveragedPerceptron
from seqexplore.learners.registry import PAPER_LEARNERS, family
from seqexplore.reports.sentences.findings import decoding_finding

WORDS = [["The", "dog", "runs"], ["Dogs", "run"], ["The", "run", "ends"], ["Run"]] * 3
TAGS = [["<b>D</b>", "N$", "=V"], ["N$", "=V"], ["<b>D</b>", "N$", "=V"], ["=V"]] * 3
SENTENCE = ["Run", "the", "dogs"]


@pytest.fixture(scope="module")
def results():
    grids = {
        "perceptron": {"iterations": [6]},
        "crf": {"sigma": [0.1, 1]},
        "hmm": {},
        "window-naive-bayes": {},
    }
    return run(Spec("digits", grids=grids), progress=False)


@pytest.mark.parametrize("name", [*PAPER_LEARNERS, "memm"])
def test_the_reasons_add_up_to_the_models_own_score(name):
    model = family(name).build().fit(WORDS, TAGS)
    seen = Inspection.of(model, SENTENCE)
    assert seen.predicted == seen.best_path() == model.predict([SENTENCE])[0]
    scores, links = model.item_scores(seen.inputs), model.link_scores()
    path = model.predict_codes(seen.inputs)
    for t, (code, label) in product(range(3), enumerate(seen.labels)):
        own = scores[t, code]
        if links is not None:
            own += links[path[t - 1] if t else -2, code] + (
                links[code, path[t + 1]] if t < 2 else links[-1, code]
            )
        why = seen.why(t + 1, [seen.predicted[t], label] if label != seen.predicted[t] else [label], most=3)
        totals = why.groupby("label")["score"].sum()
        assert totals[label] == pytest.approx(own, abs=1e-5)
        assert totals[seen.predicted[t]] == pytest.approx(totals.max(), abs=1e-5)


def test_the_trellis_holds_the_best_score_of_every_prefix():
    model = CRF().fit(WORDS, TAGS)
    seen = Inspection.of(model, SENTENCE, ["=V", "never seen", "N$"])
    scores, links = model.item_scores(seen.inputs), model.link_scores()
    trellis = seen.trellis().set_index(["position", "label"])
    for code, label in enumerate(seen.labels):
        ways = links[-2] + scores[0] + links[:3, code] + scores[1, code]
        assert trellis.loc[(2, label), "score"] == pytest.approx(ways.max(), abs=1e-5)
        assert trellis.loc[(2, label), "previous"] == seen.labels[ways.argmax()]
    best = max(map(seen.path_score, product(seen.labels, repeat=3)))
    assert trellis.loc[3, "score"].max() == pytest.approx(best) == seen.path_score(seen.predicted)
    assert np.isnan(seen.path_score(seen.truth))
    assert seen.marginals().groupby("position")["probability"].sum().tolist() == pytest.approx([1, 1, 1])


@pytest.mark.parametrize("name", ["crf", "perceptron", "hmm"])
def test_order_2_has_a_true_trellis_and_reasons_that_add_up(name):
    random = np.random.default_rng(0)
    X, y = ([list(random.choice(names, 5)) for _ in range(12)] for names in (SENTENCE, list("ABC")))
    model = family(name).build(order=2).fit(X[:6], y[:6])
    links, triples = model.link_scores().astype(float), model.triple_scores()
    for x in (*X[6:], X[6][:1], X[6][:2]):
        seen = Inspection.of(model, x)
        scores, trellis = model.item_scores(seen.inputs), seen.trellis().set_index(["position", "label"])

        def total(labels, scores=scores, seen=seen):
            path = [3, *map(seen.labels.index, labels)]
            ending = links[-1, path[-1]] if len(labels) == len(scores) else 0
            own = scores[range(len(labels)), path[1:]].sum() + links[path[:-1], path[1:]].sum()
            return own + ending + sum(map(triples.scores, path, path[1:], path[2:]))

        for position in range(1, len(x) + 1):
            totals = {path: total(path) for path in product(seen.labels, repeat=position)}
            assert total(seen.best_path(position)) == pytest.approx(max(totals.values()), abs=1e-4)
            why = seen.why(position, seen.labels).groupby("label")["score"].sum()
            for label in seen.labels:
                row = trellis.loc[position, label]
                ways = [score for path, score in totals.items() if path[-1] == label]
                via = [
                    score
                    for path, score in totals.items()
                    if ("(start)", *path)[-2:] == (row["previous"], label)
                ]
                assert [max(ways), max(via)] == pytest.approx([row["score"]] * 2, abs=1e-4)
                changed = [*seen.predicted[: position - 1], label, *seen.predicted[position:]]
                assert seen.path_score(changed) == pytest.approx(total(changed), abs=1e-4)
                rise = why[label] - why[seen.predicted[position - 1]]
                assert rise == pytest.approx(total(changed) - total(seen.predicted), abs=1e-4)
        assert seen.best_path() == seen.predicted
        if model.has("probabilities"):
            chances = softmax(list(totals.values()))
            ends = [chances[[path[-1] == label for path in totals]].sum() for label in seen.labels]
            assert seen.marginals()["probability"].tolist()[-3:] == pytest.approx(ends, abs=1e-5)


def test_a_memms_path_scores_are_log_probabilities():
    seen = Inspection.of(family("memm").build().fit(WORDS, TAGS), SENTENCE)
    assert sum(np.exp(seen.path_score(path)) for path in product(seen.labels, repeat=3)) == pytest.approx(
        1, 1e-5
    )


@pytest.mark.parametrize("name", ["crf", "hmm"])
def test_the_weights_tell_what_was_learnt(name):
    model = family(name).build().fit(WORDS, TAGS)
    table = transitions(model).set_index(["previous", "next"])["score"]
    assert table["N$", "=V"] > table["=V", "N$"]
    assert len(table) == 4 * 4 - 1
    top = strongest_features(model, 1).set_index("label")["feature"]
    assert top["<b>D</b>"].lower().endswith(("= the", "= th", "= t", "= he", "= e"))


def test_pixels_and_kernel_features_are_summed_and_drawn():
    data = load("digits").take(range(20))
    model = CRF().fit(data.X, data.y)
    seen = Inspection.of(model, data.X[0], data.y[0], (8, 8))
    label = seen.predicted[0]
    pixels = seen.why(1, [label]).set_index("term").loc["the pixels", "score"]
    assert seen.pixel_evidence(1, [label])["score"].sum() == pytest.approx(pixels, abs=1e-5)
    images = weight_images(model, data.X, (8, 8)).set_index(["label", "row", "column"])["weight"]
    assert images[str(model.classes_[2]), 3, 5] == model.weights_[3 * 8 + 5, 2]
    curved = Inspection.of(CRF(kernel="rbf", kernel_rank=30).fit(data.X, data.y), data.X[0], None, (8, 8))
    assert len(curved.why(1, [label])) == 4
    assert curved.pixel_evidence(1, [label]) is weight_images(curved.model, data.X, (8, 8)) is None


def test_charts_keep_labels_as_text_and_window_long_sequences():
    seen = Inspection.of(CRF().fit(WORDS, TAGS), SENTENCE * 20, ["=V", "<b>D</b>", "unseen"] * 20)
    trellis = charts.trellis_chart(seen, 30)
    assert trellis.data["position"].unique().tolist() == list(range(19, 31))
    why = charts.why_chart(seen, 2, ["<b>D</b>", "N$"])
    for chart in (trellis, why, charts.marginals_chart(seen), charts.transitions_chart(seen.model)):
        assert b"&lt;b&gt;D&lt;/b&gt;" in chart.export("svg")


def test_the_trellis_holds_the_best_path_of_every_position_for_its_slider():
    seen = Inspection.of(CRF().fit(WORDS, TAGS), SENTENCE)
    spec = charts.trellis_chart(seen, 2).spec
    rows = [row for rows in spec["datasets"].values() for row in rows if "until" in row]
    for until in (1, 2, 3):
        assert [row["label"] for row in rows if row["until"] == until] == seen.best_path(until)
    assert {each["name"]: each["value"] for each in spec["params"]}["step"] == 2


def test_columns_are_headed_by_tokens_or_places_and_true_labels_are_boxed(results):
    trial = chosen.chosen_trials(results)["hmm"]
    date = Inspection.of(results.model(trial), *chosen.typed_example(results, trial, "1975"), (8, 8))
    words = Inspection.of(CRF().fit(WORDS, TAGS), SENTENCE)
    assert '["1st", "2nd", "3rd", "4th"][' in str(charts.trellis_chart(date).spec)
    assert '["Run", "the", "dogs"][' in str(charts.trellis_chart(words).spec)
    (cells,) = charts.marginals_chart(date).spec["datasets"].values()
    assert "".join(cell["label"] for cell in cells if cell["_true"]) == "1975"


def test_the_decodings_finding_is_of_the_learner_that_is_open(results):
    hmm = chosen.chosen_trials(results)["hmm"]
    items, sequences = (results.loss(hmm, "test", name) for name in ("item_error", "sequence_error"))
    assert decoding_finding(charts.decodings_chart(results).data, "HMM").startswith(
        f"With Viterbi, HMM gets {items:.1%} of the test items wrong, and {sequences:.1%} of the sequences."
    )


def test_the_reasons_name_their_item_and_its_sequence(results):
    model = CRF().fit(WORDS, TAGS)
    svg = charts.why_chart(Inspection.of(model, SENTENCE), 3).export("svg").decode()
    assert "“dogs” at position 3 of “Run the dogs”" in svg
    long = charts.why_chart(Inspection.of(model, [f"w{n}" for n in range(1, 61)]), 30).title
    assert "“w30” at position 30 of “… w18 w19" in long and long.endswith("w42 …”")
    trial = chosen.chosen_trials(results)["hmm"]
    date = Inspection.of(results.model(trial), *chosen.typed_example(results, trial, "1975"), (8, 8))
    assert charts.why_chart(date, 2).title.endswith("at position 2 of “1975”, whose true label is “9”")
    assert charts.trellis_chart(date).export("pdf").startswith(b"%PDF")


def test_the_opening_sequence_has_one_mistake_that_as_many_others_avoid_as_can_be(results):
    trials = chosen.chosen_trials(results)

    def mistakes(number):
        truth = np.array(chosen.stored_example(results, trials["crf"], number).truth)
        return {
            name: sum(chosen.stored_labels(results, each, number) != truth) for name, each in trials.items()
        }

    rivals = [each for each in map(mistakes, range(1, 56)) if each["crf"] == 1]
    opening = mistakes(chosen.worth_seeing(results, trials, "crf"))
    assert opening["crf"] == 1
    assert np.count_nonzero([*opening.values()]) == min(np.count_nonzero([*each.values()]) for each in rivals)


def test_stored_labels_are_the_refitted_models(results):
    trials = chosen.chosen_trials(results)
    assert trials["crf"].params == {"sigma": 1.0}
    number = chosen.next_mistake(results, trials["perceptron"], 0)
    example = chosen.stored_example(results, trials["perceptron"], number)
    assert chosen.stored_labels(results, trials["perceptron"], number) != example.truth
    for trial in trials.values():
        assert chosen.stored_labels(results, trial, number) == results.model(trial).predict(example.inputs)[0]
    assert chosen.next_mistake(results, trials["perceptron"], 10**6) == number
    with pytest.raises(InputError, match="no scores"):
        Inspection.of(results.model(trials["window-naive-bayes"]), example.inputs)


def test_an_earlier_pass_is_the_model_that_stopped_there(results):
    trial = chosen.chosen_trials(results)["perceptron"]
    data = results.training_data(trial)
    assert chosen.watched_passes(results, trial) == [1, 2, 3, 4, 5, 6]
    stopped = AveragedPerceptron(2).fit(data.X, data.labels)
    np.testing.assert_array_equal(chosen.model_at(results, trial, 2).weights_, stopped.weights_)


def test_both_decodings_are_scored_under_both_measures(results):
    trials = chosen.chosen_trials(results)
    losses = chosen.compare_decodings(results, trials).set_index(["learner", "decoding", "measure"])["loss"]
    assert len(losses) == 8
    assert losses["hmm", "viterbi", "sequence_error"] == results.loss(trials["hmm"], "test", "sequence_error")
    assert results.model(trials["hmm"]).decoding == "viterbi"


def test_typed_text_is_cut_as_the_data_is(results):
    def typed(X, text):
        found = run(Spec(Corpus.from_lists(X * 9, X * 9), grids={"hmm": {}}), progress=False)
        return chosen.typed_example(found, found.trials[0], text).inputs[0]

    assert typed([["Mr.", "Li"]], " Mr. Wu runs, 3.5 km!") == ["Mr.", "Wu", "runs", ",", "3.5", "km", "!"]
    assert typed([list("ACD")], "ca D?") == ["C", "A", "D", "?"]
    trial = chosen.chosen_trials(results)["hmm"]
    date = chosen.typed_example(results, trial, "1999 0101")
    assert results.model(trial).score(date.inputs, [date.truth]) > 0.7
    with pytest.raises(InputError, match=r"no test image of 'x'.*0 1 2"):
        chosen.typed_example(results, trial, "19x")

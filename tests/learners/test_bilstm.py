import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest

import seqexplore as sx
from seqexplore.core.cancellation import cancellable
from seqexplore.core.disk.arrays import offsets_of
from seqexplore.core.errors import Cancelled
from seqexplore.data.conversion import as_inputs
from seqexplore.engine import results as results_module
from seqexplore.engine.storage.store import Store, default_store
from seqexplore.learners.neural.output import output_loss

torch = pytest.importorskip("torch")

SMALL = {"hidden_size": 8, "embedding_size": 6}


@pytest.fixture(scope="module")
def words():
    return sx.load("sample-entities").take(range(30))


@pytest.fixture(scope="module")
def model(words):
    return sx.BiLSTM(3, **SMALL).fit(words.X, words.y)


def same_weights(one, other):
    return one.weights_.keys() == other.weights_.keys() and all(
        np.array_equal(each, other.weights_[name]) for name, each in one.weights_.items()
    )


def random_chains(lengths, n_labels):
    random = np.random.default_rng(0)
    scores, links = (
        2 * random.standard_normal((n, n_labels), np.float32) for n in (sum(lengths), n_labels + 2)
    )
    return scores, links, random.integers(n_labels, size=sum(lengths)), offsets_of(lengths)


def path_score(scores, links, path):
    path = list(path)
    return scores[range(len(path)), path].sum() + links[[-2, *path[:-1]], path].sum() + links[-1, path[-1]]


def test_the_crf_layer_agrees_with_forward_backward():
    scores, links, labels, offsets = random_chains([40, 1, 7], 19)
    loss, value, by_transitions = output_loss(scores, links, labels, offsets), 0, 0
    for start, end in pairwise(offsets):
        own, path = scores[start:end], labels[start:end]
        found, true = sx.forward_backward(own, links[:-2], links[-2], links[-1]), np.eye(19)[path]
        value += found.log_partition - path_score(own, links, path)
        by_transitions += found.expected_transitions - true[:-1].T @ true[1:]
        np.testing.assert_allclose(loss.by_scores[start:end], found.marginals - true, atol=1e-5)
    assert loss.value == pytest.approx(value, rel=1e-5)
    np.testing.assert_allclose(loss.by_links[:-2], by_transitions, atol=1e-5)


@pytest.mark.parametrize("linked", [True, False])
def test_the_gradient_is_that_of_a_sum_over_every_path(linked):
    scores, links, labels, offsets = random_chains([3, 1, 2], 3)
    by_scores, by_links = (torch.tensor(each, requires_grad=True) for each in (scores, links * linked))
    value = 0
    for start, end in pairwise(offsets):
        own = by_scores[start:end]
        every = [path_score(own, by_links, path) for path in product(range(3), repeat=end - start)]
        value += torch.stack(every).logsumexp(0) - path_score(own, by_links, labels[start:end].tolist())
    value.backward()
    loss = output_loss(scores, links if linked else None, labels, offsets)
    assert loss.value == pytest.approx(value.item(), rel=1e-5)
    np.testing.assert_allclose(loss.by_scores, by_scores.grad, atol=1e-5)
    if linked:
        np.testing.assert_allclose(loss.by_links, by_links.grad, atol=1e-5)


def test_padded_batches_give_what_pytorchs_own_bilstm_gives_each_sequence_alone():
    X = [np.random.default_rng(length).random((length, 4), np.float32) for length in (5, 1, 9)]
    model = sx.BiLSTM(2, **SMALL).fit(X, [(each[:, 0] > 0.5).tolist() for each in X])
    weights = {name: torch.tensor(each) for name, each in model.weights_.items()}
    peer = torch.nn.LSTM(4, 8, bidirectional=True).requires_grad_(False)
    for direction, ending in (("forward", "l0"), ("backward", "l0_reverse")):
        for ours, theirs in (("input", "weight_ih"), ("state", "weight_hh"), ("bias", "bias_ih")):
            getattr(peer, f"{theirs}_{ending}").copy_(weights[f"{direction} {ours}"])
        getattr(peer, f"bias_hh_{ending}").zero_()
    states = torch.cat([peer(torch.tensor(each))[0] for each in X])
    expected = states @ weights["output"].T + weights["output bias"]
    np.testing.assert_allclose(model.item_scores(as_inputs(X)), expected, atol=1e-5)


FORMS = {
    "symbols": lambda bits: ["ab"[bit] for bit in bits],
    "words": lambda bits: [f"w{place % 7}" + ("ing", "ed")[bit] for place, bit in enumerate(bits)],
    "numbers": lambda bits: np.array(bits)[:, None] * 1e6 + 5e6,
    "features": lambda bits: [{"on": 1.0} if bit else {} for bit in bits],
    "table": lambda bits: pd.DataFrame({"kind": ["ab"[bit] for bit in bits], "gap": [np.nan, *[1.0] * 5]}),
}


@pytest.mark.parametrize(("form", "output"), [*product(FORMS, ["crf"]), ("symbols", "softmax")])
def test_it_learns_to_look_both_ways_in_any_form_of_input(form, output):
    bits = np.random.default_rng(0).integers(2, size=(140, 6)).tolist()
    X = [FORMS[form](each) for each in bits]
    y = [[f"{before}{after}" for before, after in zip([0, *b[:-1]], [*b[1:], 0], strict=True)] for b in bits]
    model = sx.BiLSTM(15, output=output, dropout=0, learning_rate=0.03, hidden_size=16).fit(X[:120], y[:120])
    assert model.score(X[120:], y[120:]) > 0.95
    assert (model.link_scores() is None) == (output == "softmax")
    np.testing.assert_allclose(model.item_marginals(as_inputs(X[:2])).sum(axis=1), 1)


def test_it_reads_the_spelling_of_words_that_it_never_saw():
    X = [[stem + ending] for stem in ("walk", "jump", "talk", "pull", "lift") for ending in ("ing", "ed")]
    model = sx.BiLSTM(25, **SMALL).fit(X, [["G"], ["D"]] * 5)
    assert model.predict([["füming"], [], ["fümed"]]) == [["G"], [], ["D"]]


def test_it_reads_a_dense_block(tmp_path):
    (tmp_path / "vectors.txt").write_text("a 1 0\nb 0 1\nc 1 0.1\nd 0.1 1\n", encoding="utf-8")
    model = sx.BiLSTM(25, embeddings=tmp_path / "vectors.txt", **SMALL).fit([["a"], ["b"]], [["A"], ["B"]])
    sx.save_model(model, tmp_path / "model")
    assert sx.load_model(tmp_path / "model").predict([["c"], ["d"]]) == [["A"], ["B"]]


def test_a_long_sequence_is_labelled_to_its_end():
    x, new = (np.random.default_rng(seed).choice(["a", "b"], 1000).tolist() for seed in (0, 1))
    assert sx.BiLSTM(10, dropout=0, learning_rate=0.05, **SMALL).fit([x], [x]).predict([new]) == [new]


def test_a_seed_fixes_the_weights_whatever_the_stage_or_the_thread(words, model):
    before = torch.get_rng_state(), torch.get_num_threads()
    stages = sx.BiLSTM(**SMALL).fit_stages(words.X, words.y, [1, 3, 4])
    assert [same_weights(stage, model) for _, stage in stages] == [False, True, False]
    with ThreadPoolExecutor(3) as pool:
        others = pool.map(
            lambda seed: sx.BiLSTM(3, random_state=seed, **SMALL).fit(words.X, words.y), [0, 1, 0]
        )
        assert [same_weights(each, model) for each in others] == [True, False, True]
    assert torch.equal(torch.get_rng_state(), before[0]) and torch.get_num_threads() == before[1]


def test_it_can_be_cancelled_inside_an_epoch(words, model):
    asked, stopped = iter(range(1000)), sx.BiLSTM(batch_size=1, **SMALL)
    with cancellable(lambda: next(asked) > 10), pytest.raises(Cancelled):
        stopped.fit(words.X, words.y)
    assert stopped.history_ == [] and not hasattr(stopped, "classes_")


def test_a_saved_model_scores_exactly_as_it_did(words, model):
    stream = io.BytesIO()
    sx.save_model(model, stream)
    stream.seek(0)
    assert np.array_equal(sx.load_model(stream).item_scores(words.X), model.item_scores(words.X))


@pytest.mark.parametrize("spoil", [lambda each: each[:-1], lambda each: each * np.nan])
def test_every_array_of_weights_is_checked(model, spoil):
    state = model.get_state()
    for name in [name for name in state if name.startswith("weights/")]:
        with pytest.raises(ValueError):
            sx.BiLSTM(**SMALL).set_state(state | {name: spoil(state[name])})


def test_empty_items_are_refused():
    with pytest.raises(sx.InputError, match="no features"):
        sx.BiLSTM().fit([[{"a": 0}]], [["A"]])


@pytest.mark.parametrize("output", ["crf", "softmax"])
def test_inspect_takes_its_scores_apart(words, output):
    model = sx.BiLSTM(1, output=output, **SMALL).fit(words.X, words.y)
    item = int(words.X.offsets[2]) + 1
    terms = model.item_terms(words.X, item)
    np.testing.assert_allclose(terms.scores.sum(axis=0), model.item_scores(words.X)[item], atol=1e-5)
    seen = sx.inspect(model, words.X[2], words.y[2])
    assert "the item and all after it" in set(seen.why(2, seen.contenders(2))["term"])
    assert len(seen.trellis()) and len(seen.marginals())


def grids(*names, **more):
    return {name: {"epochs": [1, 2], "hidden_size": [8], **more.get(name, {})} for name in names}


def test_a_trials_model_is_the_stored_one_and_joins_an_ensemble(words, empty_home, monkeypatch):
    chosen = grids("bilstm", "bagged-bilstm", **{"bagged-bilstm": {"n_members": [2], "epochs": [1]}})
    swept = sx.run(sx.Spec(words, grids=chosen | {"hmm": {}}), progress=False)
    results = Store(default_store().path).fill(swept)  # as another process would read it
    monkeypatch.setattr(sx.BiLSTM, "_fit_stages", None)
    test = results.corpus.X.take(results.samples[0].sequences("test"))
    for trial in results.trials:
        predicted = [label for each in results.model(trial).predict(test) for label in each]
        assert predicted == [results.samples[0].names[code] for code in trial.predictions["test"]]
        assert bool(trial.outcome.weights) == (trial.learner != "hmm")
    assert len(sx.label(results.model("bilstm"), io.StringIO("Anna lives in Oslo."))) == 5
    sx.save_model(sx.ensemble(results), io.BytesIO())


def test_a_replicate_is_trained_again_and_never_passed_off_as_the_stored_one(words, empty_home):
    results = sx.run(sx.Spec(words, grids=grids("bilstm"), replicates=2), progress=False)
    trial = next(each for each in results.trials if each.replicate is not None)
    assert not trial.outcome.weights and results.model(trial).epochs == trial.params["epochs"]
    results_module._models.clear()
    other = replace(trial.outcome, predictions={"test": trial.predictions["test"] + 1})
    with pytest.raises(sx.InputError, match="other predictions"):
        results.model(replace(trial, outcome=other))


def test_a_file_is_labelled_with_its_words_vectors_even_where_columns_leaves_the_words_out(tmp_path):
    (glove := tmp_path / "glove.txt").write_text("the 1 0\ndog 0 1\n")
    table = pd.DataFrame({"sentence": [1, 1, 2, 2], "word": ["the", "dog", "dog", "the"], "mark": ["x"] * 4})
    data = sx.read(table.assign(label=list("DNND")), features=["mark"])
    model = sx.BiLSTM(30, columns="mark", embeddings=glove, dropout=0, **SMALL).fit(data.X, data.y)
    assert sx.label(model, table)["predicted"].tolist() == list("DNND")

"""Constrained decoding against the enumerated legal paths."""

import numpy as np
import pytest
from scipy.special import softmax

import seqexplore as sx
from seqexplore.core.errors import InputError
from seqexplore.data.conversion import as_inputs
from seqexplore.learners.registry import family
from tests.analysis.test_spans import layouts, written

LENGTH = 4
NEW = list(np.random.default_rng(1).normal(size=(12, LENGTH, 6)) * 4)  # unlike the training data


def trained(name, scheme, **params):
    """A model, and all the legal paths as its codes. Each label has a number of its own that marks it."""
    y = [written(spans, LENGTH, scheme) for spans in layouts(LENGTH, ["X"])]
    names = sorted({label for each in y for label in each})
    noise = np.random.default_rng(0).normal(0, 0.3, size=(len(y), LENGTH, 6))
    X = list(noise + np.eye(6)[[list(map(names.index, each)) for each in y]])
    model = family(name).build(constrained=True, **params).fit(X, y)
    return model, np.array([list(map(model.classes_.index, each)) for each in y])


def path_scores(model, x, paths):
    scores, links = model.item_scores(as_inputs([x])), model.link_scores()
    totals = scores[range(LENGTH), paths].sum(axis=1)
    if links is None:
        return totals
    return (
        totals + links[paths[:, :-1], paths[:, 1:]].sum(1) + links[-2, paths[:, 0]] + links[-1, paths[:, -1]]
    )


def predicted(model):
    return model.predict_codes(as_inputs(NEW)).reshape(-1, LENGTH).tolist()


@pytest.mark.parametrize("scheme", ["IOB2", "IOB1", "IOE2", "BILOU"])
@pytest.mark.parametrize(
    "name", ["crf", "memm", "hmm", "perceptron", "structured-svm", "m3n", "multiclass-svm"]
)
def test_it_gives_the_best_legal_path(name, scheme):
    model, paths = trained(name, scheme)
    assert predicted(model) == [paths[path_scores(model, x, paths).argmax()].tolist() for x in NEW]
    assert any(path not in paths.tolist() for path in predicted(model.set_params(constrained=False)))


@pytest.mark.parametrize("name", ["crf", "hmm"])
def test_marginals_are_over_the_legal_paths_and_per_item_decoding_is_legal(name):
    model, paths = trained(name, "BILOU", decoding="per-item")
    for x, found in zip(NEW, predicted(model), strict=True):
        marginals = np.einsum("p,ptk->tk", softmax(path_scores(model, x, paths)), np.eye(5)[paths])
        np.testing.assert_allclose(model.item_marginals(as_inputs([x])), marginals, atol=1e-3)
        assert found in paths.tolist()
        best = marginals[range(LENGTH), paths].sum(axis=1).max()
        assert marginals[range(LENGTH), found].sum() == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("direction", ["left-to-right", "right-to-left"])
@pytest.mark.parametrize("output_context", [0, 1])
def test_a_window_with_a_full_beam_gives_the_best_legal_path(output_context, direction):
    model, paths = trained(
        "window-logistic", "BILOU", output_context=output_context, direction=direction, beam=5
    )
    for x, found in zip(NEW, predicted(model), strict=True):
        chances = model.rule_.probabilities(model.coder_.encode(as_inputs([x] * len(paths)), paths.ravel()))
        totals = np.log(np.fmax(chances, 1e-9))[range(paths.size), paths.ravel()].reshape(paths.shape).sum(1)
        assert totals[paths.tolist().index(found)] == pytest.approx(totals.max(), abs=1e-4)


@pytest.mark.parametrize("scheme", ["IOB2", "IOE1", "BILOU"])
@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("searn", {}),
        ("window-naive-bayes", {"output_context": 2}),
        ("window-naive-bayes", {"output_context": 1, "direction": "right-to-left"}),
    ],
)
def test_greedy_decoders_take_the_best_legal_label_at_each_step(name, params, scheme):
    model, paths = trained(name, scheme, **params)
    inputs = as_inputs([*NEW, NEW[0][:1], NEW[1][:2]])
    assert all(path in paths.tolist() for path in predicted(model))
    own = model.predict_codes(inputs)
    assert model.predict_given_history(inputs, own).tolist() == own.tolist()
    legal, free = predicted(model), predicted(model.set_params(constrained=False))
    assert legal != free
    assert all(ours == theirs for ours, theirs in zip(legal, free, strict=True) if theirs in paths.tolist())


@pytest.mark.parametrize("name", ["crf", "multiclass-svm", "searn"])
def test_inspection_follows_the_constraints(name):
    model, _ = trained(name, "BILOU")
    for x in NEW:
        seen = sx.inspect(model, x)
        assert seen.best_path() == seen.predicted
        assert np.isfinite(seen.trellis()[["score", "behind"]]).all(axis=None)
    assert "I-X is forbidden beside these neighbours" in seen.why(1, ["I-X"])["term"].tolist()
    assert "Infinity" not in sx.plot.trellis(seen).figure.to_json()


def test_the_scheme_is_saved_and_a_model_without_it_says_so(tmp_path):
    model, _ = trained("crf", "IOB1")
    sx.save_model(model, tmp_path / "model")
    assert predicted(sx.load_model(tmp_path / "model")) == predicted(model)
    model.set_state({name: array for name, array in model.get_state().items() if name != "legal"})
    with pytest.raises(InputError, match="Train it again"):
        predicted(model)


def test_other_labels_are_left_alone():
    model = sx.HMM(constrained=True).fit([["dogs", "run"]], [["NOUN", "VERB"]])
    assert model.predict([["run", "dogs"]]) == [["VERB", "NOUN"]]


def test_a_sweep_takes_constraints_class_weights_and_l1(tmp_path):
    grid = {"constrained": [True], "class_weight": [None, "balanced"], "l1": [0.5]}
    spec = sx.Spec("sample-entities", sx.Protocol(train_sizes=[20]), {"crf": grid})
    (tmp_path / "spec.toml").write_text(spec.to_toml())
    assert sx.Spec.load(tmp_path / "spec.toml").key == spec.key
    results = sx.run(spec, progress=False)
    assert len(results.best()) == 1
    survivors = {trial.outcome.history[-1]["nonzero_weights"] for trial in results.trials}
    assert len(survivors) == 2

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.data.conversion import as_inputs
from seqexplore.learners.solvers.roll_out import choose, mixture_weights

K = 3


def noisy_cycle(n_sequences=60, length=8, seed=0):
    """Labels mostly go round 0, 1, 2, and each item shows its label faintly."""
    rng = np.random.default_rng(seed)
    labels = np.cumsum(np.where(rng.random((n_sequences, length)) < 0.9, 1, 2), axis=1) % K
    labels[0, :K] = range(K)
    return list(np.eye(K)[labels] + rng.normal(0, 0.8, (*labels.shape, K))), labels.tolist()


def state(x, before, depth):
    """An item, the constant feature, and the last labels as one-hot blocks."""
    history = [K] * depth + list(before)
    return np.concatenate([x, [1], *(np.eye(K + 1)[history[-lag]] for lag in range(1, depth + 1))])


def greedy(weights, x, depth):
    path = []
    for row in x:
        path.append(int(np.argmax(state(row, path, depth) @ weights)))
    return path


def states(X, histories, depth):
    return [
        np.array([state(x[t], history[:t], depth) for t in range(len(x))])
        for x, history in zip(X, histories, strict=True)
    ]


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_one_iteration_is_a_recurrent_classifier_trained_on_true_histories(depth):
    (X, y), (new_X, new_y) = noisy_cycle(), noisy_cycle(seed=1)
    classifier = sx.MulticlassSVM(bias=False, tolerance=1e-6).fit(states(X, y, depth), y)
    model = sx.SEARN(iterations=1, output_context=depth, tolerance=1e-6).fit(X, y)
    weights = model.feature_weights()[1]
    np.testing.assert_allclose(weights, classifier.feature_weights()[1], atol=0.005)
    assert model.predict(new_X) == [greedy(weights, x, depth) for x in new_X]
    given = model.predict_given_history(as_inputs(new_X), np.ravel(new_y))
    np.testing.assert_array_equal(
        given, (np.concatenate(states(new_X, new_y, depth)) @ weights).argmax(axis=1)
    )


def test_with_beta_1_the_second_classifier_trains_on_the_firsts_histories():
    X, y = noisy_cycle()
    first = sx.SEARN(1, iterations=1, tolerance=1e-6).fit(X, y).predict(X)
    second = sx.SEARN(1, iterations=2, tolerance=1e-6).fit(X, y)
    classifier = sx.MulticlassSVM(bias=False, tolerance=1e-6).fit(states(X, first, 2), y)
    np.testing.assert_allclose(second.feature_weights()[1], classifier.feature_weights()[1], atol=0.005)
    assert second.history_[1]["wrong_history"] == np.mean(np.not_equal(first, y)) > 0.1


def test_histories_go_wrong_as_the_oracle_fades():
    X, y = noisy_cycle(300)
    wrong = [row["wrong_history"] for row in sx.SEARN(0.3).fit(X, y).history_]
    assert 0 == wrong[0] < wrong[1] < wrong[4]
    # With no history to spread a mistake, the oracle's share sets the rate.
    model = sx.SEARN(0.3, output_context=0).fit(X, y)
    rates = np.array([row["wrong_history"] for row in model.history_]) / (1 - model.score(X, y))
    np.testing.assert_allclose(rates, 1 - 0.7 ** np.arange(5), atol=0.06)


def test_the_mixture_is_the_repeated_interpolation():
    shares = np.ones(1)
    for n_policies in range(1, 6):
        shares = np.append(0.7 * shares, 0.3)
        np.testing.assert_allclose(mixture_weights(0.3, n_policies), shares)
    assert choose(mixture_weights(1, 3), np.array([0, 0.5, 0.999])).tolist() == [3, 3, 3]


def test_predictions_draw_the_policies_at_their_weights_without_the_oracle():
    model = sx.SEARN(0.5, iterations=3).fit(*noisy_cycle())
    # Make policy n always answer n.
    arrays = model.get_state()
    arrays["policies"][:] = 0
    arrays["policies"][model.n_features_ - 1] = np.eye(K)
    drawn = np.array(model.set_state(arrays).predict(noisy_cycle(2500, seed=1)[0]))
    shares = np.array([1, 2, 4]) / 7
    np.testing.assert_allclose(np.bincount(drawn.ravel()) / drawn.size, shares, atol=0.012)
    assert np.mean(drawn[:, 1:] == drawn[:, :-1]) == pytest.approx(shares @ shares, abs=0.015)


def test_a_sequence_is_labelled_alike_alone_or_in_any_batch():
    X, y = noisy_cycle()
    model = sx.SEARN().fit(X, y)
    together = model.predict(X)
    assert together == [model.predict([x])[0] for x in X] == model.predict(X[::-1])[::-1]
    # So many zeros make the batch sparse.
    assert model.predict([np.zeros((5000, K)), *X])[1:] == together


def test_each_stage_equals_its_own_fit():
    X, y = noisy_cycle()
    for iterations, stage in sx.SEARN().fit_stages(X, y, [1, 2, 4]):
        alone = sx.SEARN(iterations=iterations).fit(X, y)
        np.testing.assert_array_equal(stage.policies_, alone.policies_)
        assert stage.predict(X) == alone.predict(X) and stage.history_ == alone.history_


def test_an_unseen_label_in_the_history_has_no_feature():
    X, y = noisy_cycle()
    model, inputs = sx.SEARN(iterations=1, output_context=1).fit(X, y), as_inputs([[], *X])
    given = model.predict_given_history(inputs, np.full(inputs.n_items, -1)).reshape(len(X), -1)
    weights = model.feature_weights()[1]
    np.testing.assert_array_equal(
        given[:, 1:], (np.array(X) @ weights[:K] + weights[K]).argmax(axis=2)[:, 1:]
    )


def test_an_items_terms_add_up_to_the_scores_that_decided_it():
    X, y = noisy_cycle()
    model, inputs = sx.SEARN().fit(X, y), as_inputs(X[:2])
    scores = model.item_scores(inputs)
    np.testing.assert_array_equal(scores.argmax(axis=1), model.predict_codes(inputs))
    for item in range(inputs.n_items):
        np.testing.assert_allclose(model.item_terms(inputs, item).scores.sum(axis=0), scores[item], atol=1e-5)
    first = model.predict(inputs)[0][0]
    assert model.item_terms(inputs, 1).names[-2:] == [f"label[-1] = {first}", "label[-2] is before the start"]

"""The plain algorithms against enumeration, and the check against the slips that students make."""

from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp

import seqexplore as sx
from seqexplore.teaching.homework.tasks import perceptron_steps


def enumerated(scores, transitions, start=0, end=0):
    paths = np.array(list(product(range(scores.shape[1]), repeat=len(scores))))
    totals = scores[np.arange(len(scores)), paths].sum(axis=1)
    totals += transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    start, end = (np.broadcast_to(each, len(transitions)) for each in (start, end))
    return paths, totals + start[paths[:, 0]] + end[paths[:, -1]]


@pytest.mark.parametrize(("length", "n_labels"), list(product([1, 2, 5], [1, 2, 3])))
@pytest.mark.parametrize("size", [1, 1000])
def test_the_plain_algorithms_agree_with_enumeration(length, n_labels, size):
    random = np.random.default_rng(length)
    scores, links = (
        random.normal(0, size, (length, n_labels)),
        random.normal(0, size, (n_labels + 2, n_labels)),
    )
    links[0, 1:2] = -np.inf
    chain = (scores, links[:-2], *links[-2:])
    paths, totals = enumerated(*chain)
    best, found = sx.viterbi(*chain), sx.forward_backward(*chain)
    assert best.path.tolist() == paths[totals.argmax()].tolist()
    assert best.score == pytest.approx(totals.max())
    assert found.log_partition == pytest.approx(logsumexp(totals))
    chances, hot = np.exp(totals - logsumexp(totals)), np.eye(n_labels)[paths]
    assert found.marginals == pytest.approx(np.einsum("p,ptk->tk", chances, hot), abs=1e-9)
    pairs = np.einsum("p,pti,ptj->ij", chances, hot[:, :-1], hot[:, 1:])
    assert found.expected_transitions == pytest.approx(pairs, abs=1e-9)


@pytest.mark.parametrize("function", ["viterbi", "forward_backward"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [[0]]), r"item_scores has the shape \(2,\)"),
        (([[]], [[0]]), "at least one"),
        (([[1, 2]], [[0]]), r"Give it the shape \(2, 2\)"),
        (([[1], [1, 2]], [[0]]), "rows of one length"),
        (([[1, np.nan]], np.eye(2)), r"item_scores\[0, 1\] is NaN"),
        (([[1]], [[0]], [1, 2]), "start has the shape"),
        (([[1], [1]], [[-np.inf]]), "Every path"),
    ],
)
def test_bad_scores_are_named(function, arguments, message):
    with pytest.raises(sx.InputError, match=message):
        getattr(sx, function)(*arguments)


START = {"hot": 0.8, "cold": 0.2}
TRANSITIONS = {"hot": {"hot": 0.6, "cold": 0.4}, "cold": {"cold": 1.0}}
EMISSIONS = {"cold": {"3": 0.1, "2": 0.4, "1": 0.5}, "hot": {"2": 0.3, "3": 0.7}}


@pytest.mark.parametrize("as_frames", [False, True])
def test_a_given_hmm_has_the_posteriors_of_its_tables_also_when_saved(as_frames, tmp_path):
    tables = (pd.Series(START), pd.DataFrame(TRANSITIONS).T, pd.DataFrame(EMISSIONS).T)
    model = sx.HMM.from_probabilities(*(tables if as_frames else (START, TRANSITIONS, EMISSIONS)))
    sx.save_model(model, tmp_path / "given.seqmodel")
    seen = ["3", "new", "2", "1", "3"]
    joint = {}
    for path in product(START, repeat=len(seen)):
        steps = [TRANSITIONS[a].get(b, 0) for a, b in pairwise(path)]
        emitted = [
            EMISSIONS[label].get(each, 0) for label, each in zip(path, seen, strict=True) if each != "new"
        ]
        joint[path] = START[path[0]] * np.prod(steps + emitted)
    hot = [sum(p for path, p in joint.items() if path[t] == "hot") / sum(joint.values()) for t in range(5)]
    for each in (model, sx.load_model(tmp_path / "given.seqmodel")):
        assert each.predict([seen]) == [list(max(joint, key=joint.get))]
        assert [item["hot"] for item in each.predict_marginals([seen])[0]] == pytest.approx(hot, abs=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": {"hot": 0.5}}, "start sums to 0.5"),
        ({"start": [0.5, 0.5]}, "Give a dict"),
        ({"start": {"warm": 1}}, "'warm', which has no row"),
        ({"start": {"hot": 1.5, "cold": -0.5}}, r"start\['hot'\] is 1.5"),
        ({"emissions": {"hot": {"1": 1}}}, "a row for 'cold'"),
        ({"emissions": {"hot": {1: 1}, "cold": {1: 1}}}, "Write it as text: '1'"),
    ],
)
def test_a_slip_in_a_table_is_named(change, message):
    with pytest.raises(sx.InputError, match=message):
        sx.HMM.from_probabilities(
            **{"start": START, "transitions": TRANSITIONS, "emissions": EMISSIONS} | change
        )


def last_of_ties(scores, transitions):
    return len(transitions) - 1 - sx.viterbi(scores[:, ::-1], np.flip(transitions)).path


def unscaled(scores, transitions):
    alpha, beta = np.exp(scores), np.ones_like(scores)
    for t in range(1, len(scores)):
        alpha[t] *= alpha[t - 1] @ np.exp(transitions)
        beta[-t - 1] = np.exp(transitions) @ (beta[-t] * np.exp(scores[-t]))
    return alpha * beta / alpha[-1].sum()


def perceptron(X, y, weights, transitions, add=np.add.at):
    for x, truth in zip(X, y, strict=True):
        guess = last_of_ties(x @ weights, transitions)
        for path, step in ((truth, 1), (guess, -1)):
            weights += step * x.T @ np.eye(len(transitions))[path]
            add(transitions, (path[:-1], path[1:]), step)
    return weights, transitions


def add_once(array, places, step):
    array[places] += step


@pytest.mark.parametrize(
    ("task", "function"),
    [
        ("viterbi", sx.viterbi),
        ("viterbi", lambda *chain: tuple(last_of_ties(*chain))),
        ("forward-backward", sx.forward_backward),
        ("perceptron", perceptron),
    ],
)
def test_right_homework_passes_however_it_breaks_ties(task, function):
    check = sx.check_homework(task, function)
    assert check and check.tried > 300 and f"{check.tried}" in str(check)


def test_transposed_transitions_show_on_two_items_and_a_single_number():
    check = sx.check_homework("viterbi", lambda scores, transitions: sx.viterbi(scores, transitions.T).path)
    assert not check and check.arguments["item_scores"].shape == (2, 2)
    assert sum(np.count_nonzero(each) for each in check.arguments.values()) <= 2
    paths, totals = enumerated(*check.arguments.values())
    assert totals[(paths == check.yours).all(axis=1)] < totals.max()


@pytest.mark.parametrize(
    ("task", "function", "fault"),
    [
        ("viterbi", lambda scores, transitions: scores[1], "raised IndexError in <lambda>, line"),
        ("viterbi", lambda scores, transitions: None, "should return a label for each item"),
        ("viterbi", lambda scores, transitions: "best", "should return a label for each item"),
        ("viterbi", lambda scores, transitions: [-1], "not a whole number from 0 to 0"),
        ("forward-backward", unscaled, "use logarithms"),
        ("forward-backward", lambda *chain: unscaled(*chain).T, r"the shape (2, 1), and ours (1, 2)"),
        ("perceptron", lambda X, y, w, t: perceptron(X, y, w, t, add_once), "Your transitions["),
        ("averaged-perceptron", perceptron, "Your weights["),
    ],
)
def test_a_slip_is_found_and_explained(task, function, fault):
    check = sx.check_homework(task, function)
    assert not check and fault in check.fault and len(str(check)) < 700


@pytest.mark.parametrize(("task", "function"), [("vitrebi", len), ("viterbi", [0]), ("viterbi", lambda x: x)])
def test_a_wrong_call_is_refused(task, function):
    with pytest.raises(sx.InputError, match="homework"):
        sx.check_homework(task, function)


def test_the_homework_s_perceptron_is_the_library_s():
    random = np.random.default_rng(0)
    X = [random.integers(0, 3, (5, 4)).astype(float) for _ in range(12)]
    y = [np.array([0, 1, 2, *random.integers(0, 3, 2)]) for _ in X]
    model = sx.AveragedPerceptron(1, bias=False, boundaries=False, random_state=0).fit(
        X, [list(each) for each in y]
    )
    order = np.random.default_rng([0, 1]).permutation(len(X))
    steps = perceptron_steps([X[n] for n in order], [y[n] for n in order], np.zeros((4, 3)), np.zeros((3, 3)))
    assert model.feature_weights()[1] == pytest.approx(np.mean([step[0] for step in steps], axis=0), abs=1e-5)
    assert model.link_scores()[:3] == pytest.approx(np.mean([step[1] for step in steps], axis=0), abs=1e-5)

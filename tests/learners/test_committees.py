import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from sklearn.base import clone

from seqexplore.core.errors import InputError
from seqexplore.learners.base import Learner
from seqexplore.learners.ensembles.bagging import Bagged
from seqexplore.learners.ensembles.boosting import Boosted
from seqexplore.learners.ensembles.committee import committee_family
from seqexplore.learners.family import Family
from seqexplore.learners.linear.perceptron import AveragedPerceptron


class Stump(Learner):
    """The best threshold on the second column. It notes the first column, which numbers the sequences."""

    def _fit(self, inputs, labels):
        self.seen = inputs.numbers[inputs.offsets[:-1], 0].astype(int).tolist()
        self.n_items = inputs.n_items
        x = inputs.numbers[:, 1]
        rules = product(np.unique(x), *[range(len(self.classes_))] * 2)
        self.rule = min(rules, key=lambda rule: np.sum(np.where(x <= rule[0], *rule[1:]) != labels))

    def _predict(self, inputs):
        return np.where(inputs.numbers[:, 1] <= self.rule[0], *self.rule[1:])


def numbered(n, longest, noise=0.0, seed=0):
    """The label says whether x is in a band, which takes more than one stump."""
    rng = np.random.default_rng(seed)
    xs = [rng.integers(12, size=rng.integers(1, longest + 1)) for _ in range(n)]
    X = [np.column_stack([np.full(len(x), number), x]) for number, x in enumerate(xs)]
    return X, [["in" if (3 < value < 9) != (rng.random() < noise) else "out" for value in x] for x in xs]


def said_by(model, X):
    return [
        [[model.classes_[code] for code in codes] for codes in each.predict(X)] for each in model.members_
    ]


def test_bagging_draws_whole_sequences_uniformly_with_replacement():
    X, y = numbered(30, 4)
    members = Bagged(Stump(), 100).fit(X, y).members_
    assert all(len(each.seen) == 30 and each.n_items == sum(len(X[i]) for i in each.seen) for each in members)
    assert np.mean([len(set(each.seen)) / 30 for each in members]) == pytest.approx(
        1 - (29 / 30) ** 30, abs=0.02
    )
    draws = Counter(number for each in members for number in each.seen)
    assert sum((draws[number] - 100) ** 2 / 100 for number in range(30)) < 58  # chi-squared at 0.1%


@pytest.mark.parametrize("method", ["vote", "transition"])
def test_bagging_predicts_the_path_that_enumeration_finds_best(method):
    X, y = numbered(12, 4, noise=0.3)
    model = Bagged(Stump(), 7, method).fit(X, y)
    refitted = [Stump().fit([X[i] for i in each.seen], [y[i] for i in each.seen]) for each in model.members_]
    assert said_by(model, X) == [each.predict(X) for each in refitted]

    def score(path, answers):
        widths = (1, 2) if method == "transition" else (1,)
        spans = [slice(t, t + width) for width in widths for t in range(len(path) - width + 1)]
        return math.prod(sum(answer[span] == list(path[span]) for answer in answers) for span in spans)

    for predicted, *answers in zip(model.predict(X), *said_by(model, X), strict=True):
        paths = product(["in", "out"], repeat=len(predicted))
        assert score(predicted, answers) == max(score(path, answers) for path in paths)


def test_boosting_single_items_is_adaboost_and_meets_its_bound():
    X, y = numbered(80, 1)
    model = Boosted(Stump(), 25, "vote").fit(X, y)
    signs = np.where(np.ravel(y) == "in", 1, -1)
    margins, bound = np.zeros(80), 1.0
    for answers, weight in zip(said_by(model, X), model.member_weights_, strict=True):
        agrees = signs * np.where(np.ravel(answers) == "in", 1, -1)
        error = np.exp(-margins)[agrees < 0].sum() / np.exp(-margins).sum()
        assert weight == pytest.approx(math.log((1 - error) / error))
        margins += weight / 2 * agrees
        bound *= 2 * math.sqrt(error * (1 - error))
    assert 1 - model.score(X, y) == np.mean(margins < 0) == 0 < bound < 0.2
    assert Stump().fit(X, y).score(X, y) < 0.8


def test_boosting_resamples_sequences_by_their_average_loss():
    X, y = numbered(3000, 2)
    model = Boosted(Stump(), 2).fit(X, y)
    first, second = model.members_
    assert first.seen == list(range(3000))
    losses = np.array([np.mean(np.array(a) != b) for a, b in zip(said_by(model, X)[0], y, strict=True)])
    chances = ((1 - losses.mean()) / losses.mean()) ** losses
    for loss in (0, 0.5, 1):
        expected = chances[losses == loss].sum() / chances.sum()
        assert np.mean(losses[second.seen] == loss) == pytest.approx(expected, abs=0.025)


def test_boosting_keeps_only_a_first_member_that_is_perfect_or_hopeless():
    X = [np.array([[number, number]]) for number in range(6)]
    for y in ([[number < 3] for number in range(6)], [[number] for number in range(6)]):
        model = Boosted(Stump(), 5).fit(X, y)
        assert len(model.members_) == 1
        assert model.predict(X) == Stump().fit(X, y).predict(X)


@pytest.mark.parametrize("committee", [Bagged, Boosted])
def test_stages_and_saved_state_give_the_model_that_fit_gives(committee):
    rng = np.random.default_rng(0)
    X = [list(rng.choice(list("abcd"), 5)) for _ in range(30)]
    y = [[(letter, 1) if rng.random() < 0.8 else ("other", 2) for letter in x] for x in X]
    y[3][0] = ("rare", 3)  # which some members never see
    blank = committee(AveragedPerceptron(2, input_context=0), 5)
    staged = {
        n: (model.predict(X), list(model.member_weights_))
        for n, model in clone(blank).fit_stages(X, y, [5, 2])
    }
    for n, expected in staged.items():
        model = clone(blank).set_params(n_members=n).fit(X, y)
        assert (model.predict(X), model.member_weights_) == expected
        assert len({member.random_state for member in model.members_}) == n
        assert clone(model).set_state(model.get_state()).predict(X) == expected[0]


def test_a_family_passes_each_parameter_to_its_owner():
    family = committee_family(Bagged, Family.of("perceptron", AveragedPerceptron))
    model = family.build(n_members=3, iterations=2, random_state=7)
    assert (family.name, family.title) == ("bagged-perceptron", "Bagged averaged perceptron")
    assert (model.n_members, model.random_state, model.learner.iterations) == (3, 7, 2)
    assert list(family.default_grid("words")) == [family.staged] == ["n_members"]


@pytest.mark.parametrize(
    ("model", "message"),
    [(Bagged("crf"), "Give a sequence learner"), (Boosted(AveragedPerceptron(0)), "iterations is 0")],
)
def test_a_bad_learner_is_refused_by_name(model, message):
    with pytest.raises(InputError, match=message):
        model.fit([["a"]], [["b"]])

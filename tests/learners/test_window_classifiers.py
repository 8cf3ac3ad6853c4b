"""Each classifier against something independent: a plain recursive C4.5, or scikit-learn."""

import math
from statistics import NormalDist
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from seqexplore.learners.solvers.trees import growing
from seqexplore.learners.solvers.trees.pruning import estimated_errors
from seqexplore.learners.windows.c45 import C45, BaggedC45, BoostedC45
from seqexplore.learners.windows.naive_bayes import NaiveBayes
from seqexplore.learners.windows.scikit import BinaryTree, Logistic


def upper_limit(weight, errors, confidence):
    return estimated_errors(float(weight), float(errors), confidence, NormalDist().inv_cdf(1 - confidence))


class PlainC45:
    """C4.5 straight from its description, with a branch for every value. `arity` is 0 for a number."""

    def __init__(self, X, y, weights, arity, confidence):
        self.X, self.y, self.weights, self.arity, self.confidence = X, y, weights, arity, confidence
        self.raised = 0
        rows = np.arange(len(y))
        self.root = self.grow(rows)
        self.collapse(self.root, rows)
        if confidence:
            self.prune(self.root, rows)

    def counts(self, rows):
        return np.bincount(self.y[rows], self.weights[rows], self.y.max() + 1)

    def bits(self, weights):
        return -sum(w * math.log2(w / sum(weights)) for w in weights if w > 0)

    def parts(self, attribute, cut, rows, X=None):
        values = (self.X if X is None else X)[rows, attribute]
        if self.arity[attribute]:
            return [rows[values == value] for value in range(self.arity[attribute])]
        return [rows[values <= cut], rows[values > cut]]

    def merit(self, attribute, rows):
        """Gain, split information and cut, or None where there is no valid test."""
        total, levels = self.weights[rows].sum(), np.unique(self.X[rows, attribute])
        numeric = not self.arity[attribute]
        least = min(25, max(2, 0.1 * total / (self.y.max() + 1))) if numeric else 2
        valid = []
        for cut in (levels[1:] + levels[:-1]) / 2 if numeric else [None]:
            tallies = [self.counts(part) for part in self.parts(attribute, cut, rows)]
            if sum(each.sum() >= least for each in tallies) >= 2:
                gain = self.bits(self.counts(rows)) - sum(map(self.bits, tallies))
                valid.append((gain / total, self.bits([each.sum() for each in tallies]) / total, cut))
        if not valid or not numeric:
            return valid[0] if valid else None
        gain, information, cut = max(valid, key=lambda each: round(each[0], 9))
        gain -= math.log2(len(valid)) / total
        column = self.X[:, attribute]
        return (gain, information, column[column <= cut].max()) if gain > 1e-6 else None

    def grow(self, rows):
        node = SimpleNamespace(test=None, children=[])
        if self.weights[rows].sum() < 4 or len(set(self.y[rows])) < 2:
            return node
        merits = {a: merit for a in range(len(self.arity)) if (merit := self.merit(a, rows))}
        gains = [merit[0] for a, merit in merits.items() if self.arity[a] < 0.3 * len(self.y)]
        best = 0
        for attribute, (gain, information, cut) in merits.items() if gains else []:
            if gain >= np.mean(gains) - 1e-3 and gain / information > best + 1e-6:
                best, node.test = gain / information, (attribute, cut)
        if node.test:
            node.children = [self.grow(part) for part in self.parts(*node.test, rows)]
        return node

    def branches(self, node, rows):
        return list(zip(node.children, self.parts(*node.test, rows), strict=True)) if node.children else []

    def errors(self, node, rows, pessimistic):
        if node and node.children:
            return sum(self.errors(*branch, pessimistic) for branch in self.branches(node, rows))
        counts = self.counts(rows)
        wrong = counts.sum() - counts.max()
        return upper_limit(counts.sum(), wrong, self.confidence) if pessimistic and len(rows) else wrong

    def collapse(self, node, rows):
        if self.errors(node, rows, False) >= self.errors(None, rows, False) - 1e-3:
            node.children = []
        for branch in self.branches(node, rows):
            self.collapse(*branch)

    def prune(self, node, rows):
        if not node.children:
            return
        for branch in self.branches(node, rows):
            self.prune(*branch)
        largest = max(self.branches(node, rows)[::-1], key=lambda branch: self.weights[branch[1]].sum())[0]
        leaf, tree, branch = (self.errors(each, rows, True) for each in (None, node, largest))
        if leaf <= min(tree, branch) + 0.1:
            node.children = []
        elif branch <= tree + 0.1:
            node.test, node.children, self.raised = largest.test, largest.children, self.raised + 1
            self.prune(node, rows)

    def predict_proba(self, X):
        found = np.empty((len(X), self.y.max() + 1))

        def visit(node, rows, asked):
            if len(rows):
                found[asked] = self.counts(rows) / self.weights[rows].sum()
                for place, (child, part) in enumerate(self.branches(node, rows)):
                    visit(child, part, self.parts(*node.test, asked, X)[place])

        visit(self.root, np.arange(len(self.y)), np.arange(len(X)))
        return found


ARITY = [3, 0, 0, 0, 7, 60]


def mixed(seed, count=160):
    """Nominal columns, one of them many-valued, and numbers of many, two and five levels."""
    random = np.random.default_rng(seed)
    X = np.column_stack([random.integers(max(arity, 1), size=count) for arity in ARITY]).astype(float)
    X[:, 1:4] = np.c_[random.normal(size=count), random.integers([2, 5], size=(count, 2))]
    y = (X[:, 0] + (X[:, 1] > 0.3) + X[:, 2] * (X[:, 3] > 1)).astype(int) % 3
    return X, np.where(random.random(count) < 0.3, random.integers(3, size=count), y)


def as_frame(X):
    return pd.DataFrame({f"a{a}": X[:, a].astype(str) if arity else X[:, a] for a, arity in enumerate(ARITY)})


def test_the_estimate_of_errors_has_its_published_values():
    assert upper_limit(6, 0, 0.25) == pytest.approx(1.2378, abs=1e-4)
    assert upper_limit(16, 1, 0.25) == pytest.approx(2.4757, abs=1e-4)
    assert upper_limit(6, 0.5, 0.25) == pytest.approx((upper_limit(6, 0, 0.25) + upper_limit(6, 1, 0.25)) / 2)
    assert upper_limit(2.4, 2, 0.25) == 2.4
    assert upper_limit(16, 1, 0.75) == 1


def test_c45_equals_a_plain_recursive_one():
    raised = 0
    for seed, confidence in enumerate([None, 0.1, 0.25, 0.4, 0.25, 0.25, 0.25, 0.5]):
        (X, y), (asked, _) = mixed(seed), mixed(100 + seed)
        weights = np.random.default_rng(seed).uniform(0.3, 2, len(y))
        plain = PlainC45(X, y, weights, ARITY, confidence)
        compiled = C45(confidence).fit(as_frame(X), y, weights)
        np.testing.assert_allclose(compiled.predict_proba(as_frame(asked)), plain.predict_proba(asked))
        raised += plain.raised
    assert raised


def test_repeated_windows_grow_the_tree_that_they_would_one_by_one():
    (X, y), (asked, _) = mixed(0), mixed(100)
    drawn = np.random.default_rng(0).integers(len(y), size=2 * len(y))
    X, y = X[drawn], y[drawn]
    y[::7] = y[0]  # equal attributes with different labels are no repeat
    for confidence in (None, 0.25):
        plain = PlainC45(X, y, np.ones(len(y)), ARITY, confidence)
        found = C45(confidence).fit(as_frame(X), y).predict_proba(as_frame(asked))
        np.testing.assert_allclose(found, plain.predict_proba(asked))


@pytest.mark.parametrize("kind", [BaggedC45, BoostedC45])
def test_a_vote_that_stops_at_a_majority_ends_as_the_whole_vote_does(kind):
    (X, y), asked = mixed(0), as_frame(mixed(100)[0])
    model = kind(n_trees=10).fit(as_frame(X), y)
    probabilities = model.predict_proba(asked)
    assert probabilities.max(axis=1).min() < 0.5 and probabilities.max() > 0.9
    assert (model.predict(asked) == model.classes_[probabilities.argmax(axis=1)]).all()


def test_a_large_thinly_used_vocabulary_is_looked_up_rightly():
    words = np.repeat(np.arange(900), 4)
    group = words % 30
    X = pd.DataFrame({"group": group.astype(str), "word": words.astype(str), "coin": ["h", "t"] * 1800})
    y = 2 * group + (words // 30 % 3 == 0)
    model = C45(None).fit(X, y)
    assert len(model.rule_._router.records) < 200  # the words are searched for, and have no jumps
    assert (model.predict(X) == y).all()
    assert model.predict(pd.DataFrame({"group": ["7", "7"], "word": ["new", "1"], "coin": "h"})).tolist() == [
        14,
        14,
    ]


def test_bagging_averages_unpruned_trees_on_full_size_bootstraps(monkeypatch):
    X, y = mixed(0)
    drawn, grow = [], growing.Grower.grow
    with monkeypatch.context() as patch:
        patch.setattr(
            growing.Grower, "grow", lambda self, weights: drawn.append(weights) or grow(self, weights)
        )
        bagged = BaggedC45(5).fit(as_frame(X), y)
    assert [each.sum() for each in drawn] == [len(y)] * 5
    assert all(0.5 < np.mean(each > 0) < 0.75 for each in drawn)
    alone = [C45(None).fit(as_frame(X), y, weights).predict_proba(as_frame(X)) for weights in drawn]
    np.testing.assert_allclose(bagged.predict_proba(as_frame(X)), np.mean(alone, axis=0))


def test_boosting_is_adaboost_m1():
    (X, y), asked = mixed(1), as_frame(mixed(2)[0])
    weights, votes = np.ones(len(y)), np.zeros((len(asked), 3))
    for _ in range(6):
        tree = C45(None).fit(as_frame(X), y, weights)
        wrong = tree.predict(as_frame(X)) != y
        error = np.average(wrong, weights=weights)
        votes[np.arange(len(asked)), tree.predict(asked)] += math.log((1 - error) / error)
        weights = np.where(wrong, weights / (2 * error), weights / (2 - 2 * error))
    boosted = BoostedC45(6).fit(as_frame(X), y)
    assert boosted.n_trees_ == 6
    np.testing.assert_allclose(boosted.predict_proba(asked), votes / votes.sum(axis=1, keepdims=True))


@pytest.mark.parametrize(("y", "answers"), [("aaabbb", "aaabbb"), ("abcabc", "aaaaaa")])
def test_boosting_keeps_a_first_tree_that_is_perfect_or_hopeless_and_stops(y, answers):
    X = np.repeat([[0.0], [1.0]], 3, axis=0)
    boosted = BoostedC45(10).fit(X, list(y))
    assert boosted.n_trees_ == 1
    assert "".join(boosted.predict(X)) == answers


def test_naive_bayes_equals_scikit_learns():
    X, y = mixed(3)
    prior = (np.bincount(y) + 1) / (len(y) + 3)
    nominal, smooth = X[:, [0, 2, 4]].astype(int), X[:, [1]]
    np.testing.assert_allclose(
        NaiveBayes().fit(nominal.astype(str), y).predict_proba(nominal.astype(str)),
        CategoricalNB(alpha=1, class_prior=prior).fit(nominal, y).predict_proba(nominal),
    )
    np.testing.assert_allclose(
        NaiveBayes().fit(smooth, y).predict_proba(smooth),
        GaussianNB(priors=prior, var_smoothing=0).fit(smooth, y).predict_proba(smooth),
    )


def test_a_number_that_never_changes_does_not_outvote_the_rest():
    X, y = np.array([[0, 0, 0]] * 9 + [[1, 1, 0]] * 9, float), [0] * 9 + [1] * 9
    assert NaiveBayes().fit(X, y).predict([[0, 0, 1], [1, 1, 50]]).tolist() == [0, 1]


@pytest.mark.parametrize("n_labels", [2, 3])
def test_copies_of_scikit_learns_models_answer_as_the_originals(n_labels):
    (X, y), asked = mixed(4), mixed(5)[0]
    pairs = [
        (BinaryTree(), DecisionTreeClassifier(random_state=0)),
        (Logistic(), LogisticRegression(max_iter=300)),
    ]
    for ours, theirs in pairs:
        ours.fit(as_frame(X), y % n_labels)
        train, test = (
            ours._windows(ours._inputs(as_frame(each), False)).one_hot(True) for each in (X, asked)
        )
        expected = theirs.fit(train, y % n_labels).predict_proba(test)
        np.testing.assert_allclose(ours.predict_proba(as_frame(asked)), expected, atol=1e-9)


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
@pytest.mark.parametrize("classifier", [NaiveBayes(), BoostedC45(2)], ids=repr)
def test_they_are_ordinary_scikit_learn_classifiers(classifier):
    unlike_copies = {
        "check_sample_weight_equivalence_on_dense_data": "Weightless rows still offer thresholds."
    }
    outcomes = check_estimator(classifier, expected_failed_checks=unlike_copies, on_skip=None, on_fail=None)
    assert len(outcomes) > 40
    assert {each["check_name"]: each["exception"] for each in outcomes if each["status"] == "failed"} == {}

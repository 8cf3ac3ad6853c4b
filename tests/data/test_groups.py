from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.groups import groups_of_pieces
from seqexplore.data.splits import PROTOCOLS, Protocol, Sizes, groups_sentence, most_training, split
from seqexplore.data.warnings import warnings_about
from seqexplore.engine.plan import plan

LEAVE_ONE_OUT = "leave-one-group-out"


def grouped(groups, **more):
    """Each sequence spells its own number, so that it can be told wherever it turns up."""
    words = [[str(number), "x"] for number in range(len(groups))]
    return sx.Corpus.from_lists(words, [["a", "b"]] * len(groups), groups=groups, **more)


def one_recording(pieces):
    corpus = grouped([0] * pieces)
    groups = groups_of_pieces(Column.of("recording", ["walk"] * pieces))
    return replace(corpus, X=replace(corpus.X, groups=groups))


def numbers_in(inputs):
    return [int(sequence[0]) for sequence in inputs]


def assert_apart(groups, *sides):
    assert all(len(side) for side in sides)
    for first, second in combinations(sides, 2):
        assert not set(groups[first]) & set(groups[second])


@pytest.mark.parametrize("method", PROTOCOLS)
def test_no_group_is_ever_on_two_sides(method):
    random = np.random.default_rng(0)
    for seed in range(40):
        sizes = random.geometric(0.15, random.integers(8, 20))
        corpus = grouped(random.permutation(np.repeat(np.arange(len(sizes)), sizes)))
        usual = Sizes(separate_validation=3 if seed % 4 == 0 and method != "one-fold-trains" else None)
        counts = {"repeats": {"repeats": 2}, "k": {"k": 3}, "groups": {}}[PROTOCOLS[method].count]
        protocol = Protocol(method, seed=seed, **counts)
        most = most_training(corpus, protocol, usual)
        wanted = [most] if method == "cross-validation" else [2, random.integers(2, most + 1), most]
        for drawn in split(corpus, replace(protocol, train_sizes=wanted), usual):
            assert_apart(corpus.groups, drawn.train, drawn.validation, drawn.test)


def test_groups_and_equal_label_sequences_are_both_kept_whole():
    random = np.random.default_rng(0)
    groups, words = np.repeat(np.arange(40), 2), random.integers(150, size=80)
    corpus = sx.Corpus.from_lists([["x"]] * 80, [[word] for word in words], groups=groups)
    for drawn in split(corpus, Protocol("k-fold", group_equal=True), Sizes()):
        assert_apart(groups, *drawn[2:])
        assert_apart(words, *drawn[2:])


def test_three_groups_of_any_sizes_are_enough():
    corpus = grouped([0] + [1] * 4 + [2] * 30)
    for drawn in split(corpus, Protocol(repeats=20), Sizes()):
        assert_apart(corpus.groups, *drawn[2:])


def test_own_folds_are_kept_only_where_they_divide_no_group():
    corpus = grouped(np.arange(36) // 3)
    for folds, kept in ((np.arange(36) // 12, True), (np.arange(36) % 3, False)):
        first = split(replace(corpus, folds=folds), Protocol("k-fold", k=3), Sizes())[0]
        assert np.array_equal(first.test, np.flatnonzero(folds == 0)) == kept
        assert_apart(corpus.groups, *first[2:])


def test_leaving_one_out_tests_on_each_group_and_says_how_many_there_were():
    corpus = grouped(list("abcdefg") * 3)
    results = sx.sweep(corpus, {"hmm": {}}, method=LEAVE_ONE_OUT, progress=False)
    assert [set(corpus.groups[each.split.test]) for each in results.samples] == [
        {*name} for name in "abcdefg"
    ]
    assert len(results.spec.protocol.folds) == 7
    assert plan(results.spec).keys == [slot.key for slot in results.slots]


@pytest.mark.parametrize(
    ("groups", "protocol", "message"),
    [
        ([0, 1] * 9, Protocol(), "too few groups.*It has 2 groups.*group=False"),
        ([0, 1, 2, 3] * 9, Protocol("k-fold"), "4 would have to make 5 parts.*fewer folds"),
        ([0, 1] * 9, Protocol(LEAVE_ONE_OUT), "has 2 groups.*Add groups"),
        (range(101), Protocol(LEAVE_ONE_OUT), "has 101 groups.*Use k-fold"),
        (range(9), Protocol(LEAVE_ONE_OUT, k=3), "Leave k out"),
    ],
)
def test_the_wrong_number_of_groups_is_refused_with_a_remedy(groups, protocol, message):
    with pytest.raises(InputError, match=message):
        split(grouped(groups), protocol, Sizes())


def test_without_groups_none_can_be_left_out():
    with pytest.raises(InputError, match="no groups to leave out"):
        sx.sweep("sample-sounds", "hmm", method=LEAVE_ONE_OUT)


@pytest.mark.parametrize(("method", "k"), [("standard", 5), ("k-fold", 20), ("one-fold-trains", 10)])
def test_one_recording_is_split_in_unbroken_stretches_and_warned_of(method, k):
    corpus = one_recording(200)
    for drawn in split(corpus, Protocol(method, k=k), Sizes()):
        sides = np.zeros(200)
        sides[drawn.validation], sides[drawn.test] = 1, 2
        assert set(sides) == {0, 1, 2}
        assert np.count_nonzero(np.diff(sides)) <= 6
    assert any("unbroken stretches" in warning for warning in warnings_about(corpus))


def test_a_source_s_own_parts_that_share_a_group_are_warned_of():
    parts = ["train"] * 4 + ["test"] * 2
    assert any(
        "more than one part: 'b'" in each for each in warnings_about(grouped([*"aabbbc"], parts=parts))
    )
    assert not any("group" in each for each in warnings_about(grouped([*"aabbcc"], parts=parts)))


def test_the_sentence_on_groups_says_what_the_split_did():
    def said(corpus, method="standard"):
        return groups_sentence(corpus, split(corpus, Protocol(method), Sizes()))

    assert said(grouped(np.arange(30) // 3)).endswith("7 for training, 1 for validation and 2 for test.")
    divided = grouped([*"abcdefaa"], parts={"test": [6, 7]})
    assert "on two sides" in said(divided)
    assert "one side of every split" in said(divided, "k-fold")


def assert_whole_groups(groups, drawn):
    times = np.bincount(drawn, minlength=len(groups))
    each = [set(times[groups == group]) for group in set(groups)]
    assert all(len(counts) == 1 for counts in each)
    return sum(map(max, each))


def test_replicates_draw_whole_groups():
    corpus = grouped(np.random.default_rng(0).integers(12, size=60))
    results = sx.run(sx.Spec(corpus, grids={"hmm": {}}, replicates=5), progress=False)
    n_groups = len(set(corpus.groups[results.samples[0].split.train]))
    for trial in results.trials:
        assert assert_whole_groups(corpus.groups, numbers_in(results.training_data(trial).X)) == n_groups


def test_sle_holds_out_whole_groups_and_bagging_draws_them(monkeypatch):
    corpus, seen, fit = grouped(np.random.default_rng(0).integers(8, size=40)), [], sx.HMM.fit
    monkeypatch.setattr(sx.HMM, "fit", lambda model, X, y: seen.append(numbers_in(X)) or fit(model, X, y))
    for seed in range(10):
        sx.SLE([sx.HMM()], steps=1, random_state=seed).fit(corpus.X, corpus.y)
        assert_apart(corpus.groups, seen[-1], np.setdiff1d(np.arange(40), seen[-1]))
        sx.Bagged(sx.HMM(), 1, random_state=seed).fit(corpus.X, corpus.y)
        assert assert_whole_groups(corpus.groups, seen[-1]) == 8
    alone = grouped([0] * 5)
    with pytest.raises(InputError, match="SLE needs two groups"):
        sx.SLE([sx.HMM()]).fit(alone.X, alone.y)


def test_groups_change_the_trials_keys_but_not_the_fingerprint():
    parts = ["train"] * 6 + ["validation", "test"]
    first, second = grouped([*"aabbccde"], parts=parts), grouped([*"aaabbcde"], parts=parts)
    assert first.fingerprint == second.fingerprint == sx.Corpus.from_lists(list(first.X), first.y).fingerprint
    keys = [plan(sx.Spec(each, grids={"hmm": {}}, replicates=1)).keys for each in (first, second)]
    assert keys[0] != keys[1]


def test_a_study_keeps_the_groups(tmp_path):
    results = sx.sweep(grouped(np.arange(30) // 3), {"hmm": {}}, progress=False)
    sx.save_study(results, tmp_path / "a.seqstudy")
    groups = sx.load_study(tmp_path / "a.seqstudy").truth(0).groups
    assert groups.tolist() == (results.samples[0].split.test // 3).tolist()


def test_scattering_people_over_the_sides_flatters_a_learner():
    """Each person wears the sensor in their own way, which a flexible learner can learn by heart."""
    random, X, y = np.random.default_rng(0), [], []
    for _ in range(15):
        offset = random.normal(0, 2, 3)
        for _ in range(12):
            activity = np.repeat(random.integers(3, size=2), 10)
            X.append(np.eye(3)[activity] * 1.5 + offset + random.normal(0, 0.3, (20, 3)))
            y.append(activity.tolist())
    scattered, honest = (
        sx.sweep(
            sx.Corpus.from_lists(X, y, groups=groups),
            {"window-tree": {"input_context": 1, "output_context": 0}},
            method="k-fold",
            progress=False,
        )
        .best()["test_loss"]
        .mean()
        for groups in (None, np.arange(180) // 12)
    )
    assert honest > scattered + 0.2


def test_from_lists_takes_parts_in_either_form():
    for parts in (["test", "train", "train"], {"test": [0]}, {"train": range(1, 3), "test": np.array([0])}):
        found = grouped([1, 2, 3], parts=parts).parts
        assert {name: part.tolist() for name, part in found.items()} == {"train": [1, 2], "test": [0]}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"groups": ["a"]}, "2 sequences and groups has 1"),
        ({"groups": "ab"}, "Give a list"),
        ({"groups": ["a", None]}, r"groups\[1\] is None"),
        ({"groups": [["a"], ["b"]]}, r"groups\[0\]"),
        ({"parts": ["train", "dev"]}, "parts has 'dev'"),
        ({"parts": ["train"]}, "parts has 1"),
        ({"parts": {"test": [2]}}, "from 0 to 1"),
        ({"parts": {"train": [0], "test": [0]}}, "sequence 0 twice"),
        ({"parts": ["test", "test"]}, "nothing to train on"),
    ],
)
def test_from_lists_refuses_bad_groups_and_parts(given, message):
    with pytest.raises(InputError, match=message):
        sx.Corpus.from_lists([["x"], ["y"]], [["a"], ["b"]], **given)


def test_a_study_from_before_its_file_had_groups_refits_as_it_was(tmp_path):
    random, file = np.random.default_rng(0), tmp_path / "sensor.csv"
    rows = [f"p{row // 60},{random.normal():.3f},{random.choice(['sit', 'walk'])}\n" for row in range(360)]
    file.write_text("".join(["subject,x,activity\n", *rows]))
    now = sx.Source(file=file, options={"cut": 10})
    assert len(set(now.load().groups)) == 6
    old = sx.run(sx.Spec(now.without_groups(), grids={"hmm": {}}, replicates=2), progress=False)
    sx.save_study(replace(old, spec=replace(old.spec, data=now)), tmp_path / "old.seqstudy")
    opened = sx.load_study(tmp_path / "old.seqstudy")
    for before, after in zip(old.trials, opened.trials, strict=True):
        assert opened.training_data(after).fingerprint == old.training_data(before).fingerprint

"""What fuzzing has found, and a short seeded run of each target."""

import random
from contextlib import suppress

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.core.disk.arrays import pack_json, unpack_json
from tests.fuzz import targets
from tests.fuzz.targets import INPUTS, TAGS, TARGETS, members_of, packed

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")


@pytest.mark.parametrize(("name", "runs"), [("model", 200), ("study", 30), ("spec", 200), ("reader", 50)])
def test_damage_gives_an_input_error_or_does_no_harm(name, runs):
    for seed in range(runs):
        with suppress(sx.InputError):
            TARGETS[name](random.Random(seed).randrange)


def test_undamaged_files_pass_every_check():
    for X, members in targets.models():
        assert len(sx.load_model(packed(members)).predict(X)) == len(X)
    for members in targets.studies():
        assert sx.load_study(packed(members)).complete


def first(value):
    def change(array):
        array = array.astype(np.result_type(array, np.array(value)))
        array.flat[0] = value
        return array

    return change


def entry(*path, to):
    def change(array):
        holder = whole = unpack_json(array)
        for key in path[:-1]:
            holder = holder[key]
        holder[path[-1]] = to
        return pack_json(whole)

    return change


def changed(members, ending, change):
    name = next(name for name in members if name.endswith(ending))
    return packed(members | {name: change(members[name].copy())})


RBF = sx.AveragedPerceptron(1, kernel="rbf")
TREE = sx.SlidingWindow(sx.C45(None, min_leaf=1))
SLE = sx.SLE([sx.HMM(), sx.HMM(1)], steps=2, add_back=True)


@pytest.mark.parametrize(
    ("model", "ending", "change"),
    [
        (sx.HMM(), "symbols/attributes", first(-(10**9))),
        (sx.HMM(), "symbols/features", first(-1)),
        (sx.HMM(), "transitions", first(-0.5)),
        (sx.HMM(), "log_unknown", lambda array: array[:0]),
        (sx.HMM(unknown="suffix"), "suffixes/counts", np.zeros_like),
        (sx.HMM(), "summary", entry("classes_", 0, to="O")),
        (sx.HMM(), "features/encoder", entry(1, "context", to=10**9)),
        (sx.HMM(), "features/encoder", entry(1, "schema", "number_names", to=["x"])),
        (TREE, "layout", entry("window", 0, to=10**9)),
        (RBF, "kernel/indices", first(10**9)),
        (RBF, "kernel/indptr", lambda array: array[::-1]),
        (RBF, "weights", first(np.nan)),
        (RBF, "weights", first(1e300)),
        (RBF, "weights", lambda array: array[:, 1:]),
        (RBF, "weights", lambda array: array.astype(complex)),
        (sx.SEARN(iterations=1), "policies", lambda array: array[:1]),
        (TREE, "rule/nodes", lambda nodes: nodes * (np.arange(8) != 2)),  # the root is its own child
        (TREE, "rule/roots", lambda array: array[None]),
        (sx.Bagged(sx.HMM(), 2), "member_weights", lambda array: array[:0]),
        (sx.Bagged(sx.HMM(), 2), "0/summary", entry("classes_", 0, to=99)),
        (SLE, "picks", first(2)),  # the first step picks its own result
        (SLE, "picks", first(-1)),
    ],
)
def test_a_well_formed_model_with_a_wrong_array_is_refused(model, ending, change):
    members = members_of(sx.save_model, model.fit(INPUTS["words"], TAGS))
    with pytest.raises(sx.InputError, match="damaged"):
        sx.load_model(changed(members, ending, change))


@pytest.mark.parametrize(
    ("ending", "change"),
    [
        ("test/lengths", lambda lengths: np.r_[lengths, 0]),
        ("test/lengths", lambda lengths: lengths + np.r_[99, -99, np.zeros(len(lengths) - 2, int)]),
        ("test/labels", first(200)),
        ("test/unseen", lambda array: array[1:]),
        ("test/sequences", lambda array: array[1:]),
        ("manifest/about", entry("slots", 0, 1, to=-1)),
        ("manifest/about", entry("slots", 0, 3, to={"alpha": [1]})),
        ("header", entry("outside", to=10**12)),
        ("facts", entry("seconds", to="long")),
        ("facts", entry("history", to=[3])),
    ],
)
def test_a_well_formed_study_with_a_wrong_array_is_refused(ending, change):
    with pytest.raises(sx.InputError, match="damaged"):
        sx.load_study(changed(targets.studies()[0], ending, change))


@pytest.mark.parametrize("change", [("roles",), ("columns",), ("roles", "features"), ("layout", "encoding")])
def test_what_a_model_remembers_of_its_reading_is_checked(change):
    with pytest.raises(sx.InputError, match="damaged"):
        sx.load_model(changed(targets.models()[-1][1], "header", entry("form", "reading", *change, to=7)))


def test_a_model_of_any_readable_file_loads():
    loaded = 0
    for path in (targets.TESTS / "inputs").iterdir():
        try:
            data = sx.read(path)
        except sx.InputError:
            continue
        loaded += bool(sx.load_model(packed(members_of(sx.save_model, sx.HMM().fit(data.X, data.y)))).form_)
    assert loaded > 30


def test_a_study_whose_sequences_are_not_in_its_data_says_so():
    results = sx.sweep("sample-sounds", ["hmm"], progress=False)
    study = sx.load_study(changed(members_of(sx.save_study, results), "test/sequences", first(10**6)))
    with pytest.raises(sx.InputError, match="do not fit its data"):
        assert study.corpus


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sigma = " + "9" * 400, "sigma has a number of more than 100 digits"),
        ("sigma = " + "9" * 5000, "more than 100 digits"),
        ("sigma = 0x" + "f" * 5000, "more than 100 digits"),
        ("sigma = " + "[" * 5000 + "]" * 5000, "Remove the extra brackets"),
        ("sigma" + ".a" * 500 + " = 1", "more than 20 deep"),
    ],
    ids=range(5),
)
def test_an_outsize_spec_gets_a_clear_error(line, message):
    with pytest.raises(sx.InputError, match=message):
        sx.Spec.from_toml(f'[data]\ndataset = "digits"\n[learners.crf]\n{line}')


def test_an_outsize_parameter_gets_a_clear_error():
    with pytest.raises(sx.InputError, match="must be a number from"):
        sx.CRF(sigma=10**400).check_parameters()

import io
import json
import zipfile

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier

from seqexplore.core.disk.arrays import pack_json, unpack_json
from seqexplore.core.disk.bundle import Bundle
from seqexplore.core.errors import InputError
from seqexplore.data.datasets import load
from seqexplore.learners.ensembles.sle import SLE
from seqexplore.learners.generative.hmm import HMM
from seqexplore.learners.linear.crf import CRF
from seqexplore.learners.linear.multiclass_svm import MulticlassSVM
from seqexplore.learners.linear.searn import SEARN
from seqexplore.learners.registry import FAMILIES
from seqexplore.learners.saving import load_model, recipe, save_model
from seqexplore.learners.windows.sliding_window import SlidingWindow

X = [["the", "dog", "runs"], ["a", "cat"], ["dogs", "run"]]
Y = [["DT", "NN", "VB"], ["DT", "NN"], ["NN", "VB"]]


def saved(model):
    stream = io.BytesIO()
    save_model(model, stream)
    return stream.getvalue()


def rewritten(change, learner=HMM):
    """A saved model whose members `change` has altered."""
    members = dict(np.load(io.BytesIO(saved(learner().fit(X, Y)))))
    header = unpack_json(members["header"])
    change(header, members)
    stream = io.BytesIO()
    np.savez(stream, **members | {"header": pack_json(header)})
    return stream


@pytest.mark.parametrize("dataset", ["digits", "sample-tagging"])
@pytest.mark.parametrize(
    "name", [name for name, each in FAMILIES.items() if each.group in ("chain", "window")]
)
def test_a_loaded_model_is_the_same_model(name, dataset):
    data = load(dataset)
    small = {"n_trees": 2} if "n_trees" in FAMILIES[name].parameters else {}
    model = FAMILIES[name].build(**small).fit(data.X[:6], data.y[:6])
    loaded = load_model(io.BytesIO(saved(model)))
    assert loaded.predict(data.X[6:30]) == model.predict(data.X[6:30])
    assert recipe(loaded) == recipe(model)
    assert (loaded.history_, loaded.objective_) == (model.history_, model.objective_)


def test_nested_learners_come_back(tmp_path):
    data = load("sample-tagging")
    members = [FAMILIES[name].build() for name in ("window-c45", "hmm", "bagged-hmm", "boosted-perceptron")]
    model = SLE(members).fit(data.X[:20], data.y[:20])
    save_model(model, tmp_path / "ensemble")
    assert load_model(tmp_path / "ensemble").predict(data.X[20:60]) == model.predict(data.X[20:60])


@pytest.mark.parametrize("labels", [(0, 1, 2), ("1", 1, 2.5), (("a", 1), ("a", 2), "nul\0")])
def test_labels_keep_their_types(labels):
    y = [[labels[["DT", "NN", "VB"].index(tag)] for tag in tags] for tags in Y]
    model = HMM().fit(X, y)
    assert repr(load_model(io.BytesIO(saved(model))).predict(X)) == repr(model.predict(X))


def test_what_cannot_be_saved_is_refused_before_anything_is_written(tmp_path):
    class Mine(HMM):
        pass

    for model in [SlidingWindow(KNeighborsClassifier(1)), Mine()]:
        with pytest.raises(InputError, match="cannot be saved"):
            save_model(model.fit(X, Y), tmp_path / "model")
    with pytest.raises(NotFittedError):
        save_model(HMM(), tmp_path / "model")
    with pytest.raises(InputError, match="and then a path"):
        save_model(tmp_path / "model", HMM())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header, _: header.update(format=2, seqexplore="9.0"), "seqexplore 9.0 in format 2.*Upgrade"),
        (lambda header, _: header.update(kind="study"), "a saved study, not a model"),
        (lambda header, _: header["model"].update({"class": "pathlib.Path"}), "unknown to this version"),
        (lambda header, _: header["model"]["arguments"].update(novelty=1), "unknown to this version"),
        (lambda header, _: header["model"]["arguments"].update(alpha=-1), "alpha is -1"),
        (lambda _, members: members.pop("arrays/summary"), "damaged"),
        (lambda _, members: members.update(extra=np.array([{}], object)), "damaged"),
    ],
)
def test_a_strange_file_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        load_model(rewritten(change))


def test_damage_anywhere_is_noticed_or_harmless():
    model = HMM().fit(X, Y)
    content = saved(model)
    for place in range(0, len(content), 19):
        flipped = content[:place] + bytes([content[place] ^ 0xFF]) + content[place + 1 :]
        for damaged in (content[:place], flipped):
            try:
                loaded = load_model(io.BytesIO(damaged))
            except InputError:
                continue
            assert json.dumps(loaded.predict(X)) == json.dumps(model.predict(X))


def test_other_files_are_named_in_the_message(tmp_path):
    with pytest.raises(InputError, match="absent cannot be read"):
        load_model(tmp_path / "absent")
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    with pytest.raises(InputError, match=r"empty\.zip is damaged, or is not a seqexplore model"):
        load_model(tmp_path / "empty.zip")


def test_a_list_of_members_that_is_cut_short_is_noticed():
    content = bytearray(saved(MulticlassSVM(kernel="rbf").fit(X, Y)))
    # The entry's comment then swallows those of the kernel's arrays, and every checksum still holds.
    content[content.rindex(b"arrays/features/encoder.npy") - 13] = 0xFF
    with pytest.raises(InputError, match="damaged"), Bundle("model", 1).reading(io.BytesIO(content)):
        pass


@pytest.mark.parametrize("learner", [CRF, MulticlassSVM, SEARN])
@pytest.mark.parametrize("array", ["features/encoder", "summary"])
def test_parts_of_two_models_are_refused(learner, array):
    other = learner().fit([[*"abcdefghijklmnopqrst"]], [[*"ABCDEFGHIJKLMNOPQRST"]]).get_state()
    mixed = rewritten(lambda _, members: members.update({f"arrays/{array}": other[array]}), learner)
    with pytest.raises(InputError, match="damaged"):
        load_model(mixed)


def test_a_path_may_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    save_model(HMM().fit(X, Y), "~/model")
    assert load_model("~/model").predict(X) == Y

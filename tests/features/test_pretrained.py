"""A real small encoder, and copies of it that are spoilt in one way each."""

import io
import json
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqexplore as sx
from seqexplore.core.cancellation import cancellable
from seqexplore.core.disk.arrays import pack_json, unpack_json
from seqexplore.core.errors import Cancelled
from seqexplore.data.conversion import as_inputs
from seqexplore.features.blocks import offers
from seqexplore.features.blocks.vectors import find_vectors
from seqexplore.features.pretrained import choices, sources
from seqexplore.features.pretrained.batching import windows_of
from seqexplore.features.pretrained.encoder import Pretrained, find_encoder
from seqexplore.features.pretrained.progress import underway
from seqexplore.features.pretrained.vector_cache import VectorCache

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = [each.split() for each in ("dogs bark", "cats purr", "Unbelievably , it rained", "go", "we go")]


@pytest.fixture(scope="module")
def encoder():
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    try:
        found = find_encoder(SMALL)
        found.source.fetch()
    except sx.InputError as error:
        pytest.skip(str(error))
    return found


@pytest.fixture
def network(encoder, empty_home):
    return encoder._network()


@pytest.fixture
def batches(network, monkeypatch):
    """The shapes of the batches that are run."""
    shapes, run = [], network.run
    monkeypatch.setattr(network, "run", lambda windows: shapes.append(windows.shape) or run(windows))
    return shapes


@pytest.fixture
def folder(encoder, tmp_path):
    return shutil.copytree(encoder.source.folder, tmp_path / "encoder")


def vectors(encoder, sentences):
    inputs = as_inputs(sentences)
    return encoder.vectors(inputs.text, inputs.offsets)


def test_a_vector_is_the_mean_over_the_layers_and_the_words_pieces(encoder, empty_home):
    import torch
    import transformers

    words = SENTENCES[2]
    pieces = transformers.AutoTokenizer.from_pretrained(encoder.source.folder)(
        " ".join(words), return_tensors="pt"
    )
    with torch.no_grad():
        model = transformers.AutoModel.from_pretrained(encoder.source.folder)
        layers = torch.cat(model(**pieces, output_hidden_states=True).hidden_states[1:]).numpy()
    owners = np.array(pieces.word_ids())
    assert (owners == 0).sum() > 1
    expected = [layers[:, owners == place].mean(axis=(0, 1)) for place in range(len(words))]
    np.testing.assert_allclose(vectors(encoder, [words]), expected, rtol=1e-3, atol=1e-4)


def test_vectors_depend_on_neither_the_batch_nor_the_cache(encoder, batches, monkeypatch, tmp_path):
    together = vectors(encoder, SENTENCES)
    assert max(count for count, _ in batches) > 1
    batches.clear()
    assert np.array_equal(vectors(encoder, SENTENCES), together) and not batches
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path / "another"))
    alone = np.vstack([vectors(encoder, [each]) for each in SENTENCES])
    assert len(batches) == len(SENTENCES)
    # Some BLAS round a row by its place in the matrix. That may move half precision's last digit, no more.
    np.testing.assert_allclose(alone, together, rtol=2**-10, atol=1e-6)


def test_threads_and_repeats_encode_each_sentence_once(encoder, batches):
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda _: vectors(encoder, [*SENTENCES, [], *SENTENCES]), range(3)))
    assert sum(count for count, _ in batches) == len(SENTENCES)
    assert all(np.array_equal(each, np.vstack([vectors(encoder, SENTENCES)] * 2)) for each in found)


@given(st.integers(1, 300), st.integers(1, 40))
def test_windows_keep_every_piece_once_and_with_context(n_pieces, size):
    windows = windows_of(n_pieces, size)
    assert [piece for _, kept in windows for piece in kept] == list(range(n_pieces))
    for read, kept in windows:
        assert len(read) == min(size, n_pieces) and kept
        assert kept.start - read.start >= (size // 8 if kept.start else 0)
        assert read.stop - kept.stop >= (size // 8 if kept.stop < n_pieces else 0)


def test_a_long_sequence_is_read_to_its_end(encoder, network, monkeypatch):
    monkeypatch.setattr(network, "window", 16)
    words = ("one two three four five six seven eight nine ten " * 4).split()
    whole = vectors(encoder, [words])
    np.testing.assert_allclose(whole[:14], vectors(encoder, [words[:16]])[:14], atol=4e-3)
    np.testing.assert_allclose(whole[-14:], vectors(encoder, [words[-16:]])[-14:], atol=4e-3)


def test_the_longest_window_fits_the_model_and_any_string_gets_a_vector(encoder, network):
    odd = ["", " ", "\u200b", "\ud800", "[SEP]", "a-" * 5000, "😀"]
    found = vectors(encoder, [odd, ["a"] * network.window])
    assert found.shape == (len(odd) + network.window, 384) and np.abs(found).sum(axis=1).all()
    assert len(network.pieces(["[SEP]"])[0]) > 1  # it is the user's text, not the separator


def test_encoding_says_how_far_it_is_and_a_cancel_keeps_what_is_done(encoder, batches):
    sentences = [["word"] * length for length in range(1, 13)]
    with cancellable(lambda: underway() == "Encoding: 3 of 78 items"), pytest.raises(Cancelled):
        vectors(encoder, sentences)
    assert underway() == ""
    vectors(encoder, sentences[:2])
    assert batches.count((1, 1)) == batches.count((1, 2)) == 1


def test_a_folder_gives_the_same_vectors_under_a_revision_of_its_content(encoder, folder, empty_home):
    copy = find_encoder(str(folder))
    assert np.array_equal(vectors(copy, SENTENCES), vectors(encoder, SENTENCES))
    with (folder / "config.json").open("a", encoding="utf-8") as stream:
        stream.write("\n")
    assert find_encoder(str(folder)).revision != copy.revision
    with pytest.raises(sx.InputError, match="does not hold the vectors that this model was trained with"):
        find_vectors(str(folder), copy.revision)


OFFERED, OTHER = "a" * 40, "b" * 40


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in for the hub, with every commit of one encoder. It lists the commits that were asked for."""
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    asked = []

    def config(name, revision):
        asked.append(revision or OFFERED)
        (folder := tmp_path / asked[-1]).mkdir(exist_ok=True)
        (folder / "config.json").write_text('{"hidden_size": 2}', encoding="utf-8")
        return folder / "config.json"

    def made_up(self, words, offsets):
        return np.array([[len(word), ord(word[0])] for word in words.tolist()], np.float32)

    monkeypatch.setattr(sources, "_hub_config", config)
    monkeypatch.setattr(Pretrained, "vectors", made_up)
    return asked


@pytest.mark.parametrize("commit", [OFFERED, OTHER])
def test_a_study_cannot_make_a_server_fetch_a_commit_that_is_not_offered(commit, hub, monkeypatch):
    grid = {"embeddings": ["some/encoder"], "epochs": [1], "hidden_size": [2]}
    results = sx.run(
        sx.Spec("sample-tagging", sx.Protocol(train_sizes=[5]), {"bilstm": grid}), progress=False
    )
    ((key, outcome),) = results.outcomes.items()
    _, words = unpack_json(outcome.weights["reader/vectors/about"])
    weights = outcome.weights | {"reader/vectors/about": pack_json([commit, words])}
    sx.save_study(replace(results, outcomes={key: replace(outcome, weights=weights)}), file := io.BytesIO())
    study = sx.load_study(file)

    monkeypatch.setenv(offers.VARIABLES["embeddings"], "some/encoder")
    monkeypatch.setattr(offers.serving, "is_set", lambda: True)
    if commit == OFFERED:
        assert study.model("bilstm").reader_.vectors.source.revision == OFFERED
    else:
        with pytest.raises(sx.InputError, match="does not hold the vectors"):
            study.model("bilstm")
    assert set(hub) == {OFFERED}

    monkeypatch.setattr(offers.serving, "is_set", lambda: False)  # the user's own machine
    assert study.model("bilstm").reader_.vectors.source.revision == commit


def test_weights_that_could_not_be_fetched_are_not_blamed_on_their_format_alone(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *arguments, **options: None)
    with pytest.raises(sx.InputError, match="try again when it is online"):
        find_encoder("some/encoder").source.fetch()


def configure(**changes):
    def spoil(folder):
        config = json.loads((folder / "config.json").read_bytes())
        (folder / "config.json").write_text(json.dumps(config | changes), encoding="utf-8")

    return spoil


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda at: (at / "model.safetensors").rename(at / "pytorch_model.bin"), "no model.safetensors"),
        (lambda at: (at / "model.safetensors").write_bytes(b"half"), "could not be loaded"),
        (lambda at: (at / "config.json").unlink(), "no readable config.json"),
        (
            lambda at: [each.unlink() for each in [*at.glob("token*"), at / "vocab.txt"]],
            "could not be loaded",
        ),
        (configure(auto_map={"AutoModel": "mine.Model"}), "never run"),
        (configure(is_encoder_decoder=True), "not a text encoder"),
        (configure(num_hidden_layers=7), "its weights lack"),
    ],
)
def test_an_unfit_folder_is_refused(folder, spoil, message):
    spoil(folder)
    with pytest.raises(sx.InputError, match=message):
        vectors(find_encoder(str(folder)), SENTENCES)


def test_offline_it_uses_what_is_here_and_says_what_to_fetch(encoder, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert find_encoder(SMALL, encoder.revision).source.fetch() == encoder.source.folder
    with pytest.raises(sx.InputError, match="hf download nobody/nothing"):
        find_encoder("nobody/nothing")
    with pytest.raises(sx.InputError, match="no encoder's folder"):
        find_encoder("./not/here")


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(choices, "find_spec", lambda name: None)
    for model in (sx.BiLSTM(), sx.CRF(embeddings="english")):
        with pytest.raises(sx.InputError, match=r'pip install "\.\[neural\]"'):
            model.fit(SENTENCES, SENTENCES)


def test_listing_and_planning_import_no_pytorch():
    script = """
import sys, seqexplore as sx
from seqexplore.learners.registry import FAMILIES, default_learners
import seqexplore.features.pretrained.encoder
FAMILIES["bilstm"].build().check_parameters(), sx.Spec("sample-tagging", grids={"bilstm": {}})
assert "bilstm" not in default_learners("words")
assert not {"torch", "transformers", "huggingface_hub"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_learner_on_the_encoder_knows_new_words_even_once_saved(encoder, tmp_path):
    X = [["I", "saw", word] for word in ("Paris", "London", "Berlin", "dogs", "cats", "cows")]
    y = [["O", "O", label] for label in ["CITY"] * 3 + ["ANIMAL"] * 3]
    sx.save_model(sx.CRF(embeddings=SMALL, blocks="embeddings").fit(X, y), tmp_path / "model")
    predicted = sx.load_model(tmp_path / "model").predict([["I", "saw", "Madrid"], ["I", "saw", "horses"]])
    assert [each[-1] for each in predicted] == ["CITY", "ANIMAL"]


def test_the_cache_drops_the_least_recently_used(tmp_path, monkeypatch):
    clock = iter(range(100))
    monkeypatch.setattr(
        "seqexplore.features.pretrained.vector_cache.time", type("", (), {"time": clock.__next__})
    )
    cache = VectorCache(tmp_path / "cache", 300_000)
    for key in "abc":
        cache.put({key: key.encode() * 100_000})
    cache.get("a")
    cache.put({"d": b"d" * 100_000})
    assert cache.get("abcd") == {key: key.encode() * 100_000 for key in "acd"}
    assert cache.path.stat().st_size < 350_000


def test_a_damaged_or_unusable_cache_costs_only_time(tmp_path):
    cache = VectorCache(tmp_path / "cache", 1000)
    cache.put({"a": b"right", "b": b"right"})
    with closing(sqlite3.connect(cache.path)) as database, database:
        database.execute("UPDATE vectors SET content = 'wrong' WHERE key = 'a'")
    assert cache.get("ab") == {"b": b"right"}
    cache.path.write_bytes(b"no database" * 100)
    with pytest.warns(UserWarning, match="A new cache"):
        assert cache.get("b") == {}
    cache.put({"a": b"again"})
    assert cache.get("a") == {"a": b"again"}
    with pytest.warns(UserWarning, match="SEQEXPLORE_HOME"):
        VectorCache(cache.path / "under a file", 1000).put({"a": b"lost"})

"""Feature sets as a sweep's axis: their keys, their files, what a server opens, and what each block adds."""

import io
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest
from typer.testing import CliRunner

import seqexplore as sx
from seqexplore.cli import commands
from seqexplore.engine.grids import parse_values
from seqexplore.engine.plan import plan
from seqexplore.features.blocks import offers
from seqexplore.features.pretrained.choices import missing_extra
from seqexplore.learners.registry import family
from seqexplore.reports.methods import methods_paragraph

SMALL = sx.Protocol(train_sizes=[40])


def spec_of(learner="perceptron", **grid):
    return sx.Spec("sample-tagging", SMALL, {learner: grid})


def keys(learner="perceptron", **grid):
    return plan(spec_of(learner, **grid)).keys


def endings(words):
    return [word[-2:] for word in words]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "small.txt").write_text("the\na\n")
    (tmp_path / "glove.txt").write_text("the 1 0\na 0 1\n")
    return {"word_lists": tmp_path / "small.txt", "embeddings": tmp_path / "glove.txt"}


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setattr(offers, "_file", lambda: tmp_path / "offered.json")
    offers.serving.set()
    yield
    offers.serving.clear()


@pytest.mark.parametrize("learner", ["perceptron", "window-naive-bayes", "bagged-crf"])
@pytest.mark.parametrize("parameter", ["word_lists", "embeddings"])
def test_a_key_follows_a_file_s_content_and_not_its_name(learner, parameter, files):
    path = files[parameter]
    before = keys(learner, **{parameter: path})
    moved = path.rename(path.with_name("moved.txt"))
    assert keys(learner, **{parameter: moved}) == before != keys(learner)
    moved.write_text(moved.read_text().replace("the", "thy"))
    assert keys(learner, **{parameter: moved}) != before


@pytest.mark.parametrize("learner", ["crf", "window-logistic", "bilstm"])
def test_a_key_follows_an_encoder_s_revision(learner, tmp_path):
    if remedy := missing_extra():
        pytest.skip(remedy)
    (tmp_path / "config.json").write_text('{"hidden_size": 8}')
    (tmp_path / "model.safetensors").write_bytes(b"first")
    before = keys(learner, embeddings=tmp_path)
    assert keys(learner, embeddings=tmp_path) == before
    (tmp_path / "model.safetensors").write_bytes(b"second")
    assert keys(learner, embeddings=tmp_path) != before


def test_a_source_that_is_not_used_is_not_in_the_key(files):
    assert keys(blocks="word", **files) == keys(blocks="word")
    assert keys(blocks="auto", embeddings="none") == keys()


def test_a_file_that_changes_during_a_sweep_stores_nothing_under_the_old_key(files):
    (fit,) = plan(spec_of(word_lists=files["word_lists"])).fits
    files["word_lists"].write_text("dog\n")
    with pytest.raises(sx.InputError, match="has changed since"):
        fit.family.build(**fit.params).fit([["dog"]], [["NOUN"]])


def test_a_function_s_trials_follow_what_it_returns():
    letters = [0]

    def ending(words):
        return [word[len(word) - letters[0] :] for word in words]

    spec = spec_of(blocks="function", function=ending, iterations=2)
    blind = sx.run(spec, progress=False)
    letters[0] = 3
    seeing = sx.run(spec, progress=False)
    assert seeing.table()["test_loss"].item() < blind.table()["test_loss"].item() - 0.1
    assert seeing.table()["function"].item() == "ending"
    with pytest.raises(sx.InputError, match="'ending' is needed"):
        plan(sx.Spec.from_toml(spec.to_toml()))
    with pytest.raises(sx.InputError, match="Two feature functions are called <lambda>"):
        keys(function=[lambda words: words, lambda words: words])


def test_a_saved_model_asks_for_its_function_and_labels_plain_text(files, tmp_path):
    spec = spec_of(blocks="function+lists+embeddings", function=endings, iterations=2, **files)
    model, saved = sx.run(spec, progress=False).model("perceptron"), tmp_path / "tagger.seqmodel"
    sx.save_model(model, saved)
    (text := tmp_path / "new.txt").write_text("the dogs barked loudly\n")
    moved = files["embeddings"].rename(tmp_path / "moved.txt")
    with pytest.raises(sx.InputError, match="'endings' is needed"):
        sx.load_model(saved, embeddings=moved)
    expected = model.predict([["the", "dogs", "barked", "loudly"]])[0]
    loaded = sx.load_model(saved, function=endings, embeddings=moved)
    assert sx.label(loaded, text)["predicted"].tolist() == expected

    (tmp_path / "mine.py").write_text("def endings(words):\n    return [word[-2:] for word in words]\n")
    flags = ["--function", f"{tmp_path / 'mine.py'}:endings", "--embeddings", str(moved)]
    printed = CliRunner().invoke(commands(), ["label", str(saved), str(text), *flags]).stdout
    assert [line.split(",")[-1] for line in printed.splitlines()[1:]] == expected


def test_a_spec_finds_its_files_beside_it(files, tmp_path):
    spec = spec_of(**files)
    assert spec.portable().grids == {"perceptron": {"word_lists": ["small.txt"], "embeddings": ["glove.txt"]}}
    spec.portable().save(tmp_path / "spec.toml")
    assert plan(sx.Spec.load(tmp_path / "spec.toml")).keys == plan(spec).keys


def test_a_study_has_no_folders_and_finds_its_files_beside_it(files, tmp_path):
    (other := tmp_path / "new" / "glove.txt").parent.mkdir()
    other.write_text("the 1\ndog 2\n")
    grid = {"blocks": ["word", "word+lists+embeddings"], "word_lists": files["word_lists"], "iterations": 1}
    results = sx.run(spec_of(**grid, embeddings=[files["embeddings"], other]), progress=False)
    added = ["", f"small.txt + {tmp_path.name}/glove.txt", "small.txt + new/glove.txt"]
    assert sx.feature_gains(results)["added"].tolist() == added
    sx.save_study(results, path := tmp_path / "blocks.seqstudy")
    shared = sx.load_study(io.BytesIO(path.read_bytes()))
    assert str(tmp_path) not in f"{shared.trials} {shared.spec.grids} {shared.methods}"
    assert sx.feature_gains(shared)["added"].tolist() == added
    study = sx.load_study(path)
    assert study.model(study.trials[2]).embeddings == str(other)


def test_a_study_opens_where_a_setting_did_nothing(tmp_path):
    spec = spec_of("window-naive-bayes", output_context=[0, 1], direction="right-to-left")
    sx.save_study(sx.run(spec, progress=False), tmp_path / "window.seqstudy")
    assert sx.load_study(tmp_path / "window.seqstudy").table()["direction"].nunique() == 2


def test_typed_values_keep_their_case_and_their_spaces():
    crf = family("crf")
    assert parse_values(crf, "blocks", "word, affixes + word,") == ["word", "word+affixes"]
    assert parse_values(crf, "embeddings", "none,My Files/GloVe.txt") == [None, "My Files/GloVe.txt"]


def test_a_learner_without_blocks_says_so():
    with pytest.raises(sx.InputError, match="hmm has no parameter 'blocks'"):
        keys("hmm", blocks="word")


@pytest.mark.parametrize("parameter", ["word_lists", "embeddings"])
def test_a_server_opens_only_what_its_owner_offers(parameter, files, server, monkeypatch):
    path = files[parameter]
    for name in (str(path), path.name, "english"):
        with pytest.raises(sx.InputError, match="does not offer"):
            keys(**{parameter: name})
        with pytest.raises(sx.InputError, match="does not offer"):  # as when a study's model is refitted
            sx.CRF(**{parameter: name}).fit([["the"]], [["DET"]])
    offers.set_offer(parameter, *offers.name_and_place(str(path)))
    offered = keys(**{parameter: path.name})
    with pytest.raises(sx.InputError, match=f"Choose among: {path.name}"):
        keys(**{parameter: str(path)})
    offers.set_offer(parameter, path.name, None)
    assert offers.offered(parameter) == {}
    monkeypatch.setenv(offers.VARIABLES[parameter], f" {path},")
    assert keys(**{parameter: path.name}) == offered


@pytest.fixture(scope="module")
def results():
    blocks = ["word", "word+shape", "word+affixes", "word+shape+affixes"]
    return sx.run(spec_of(blocks=blocks, iterations=[1, 4]), progress=False)


def test_each_gain_is_between_two_sets_that_validation_tuned_apart(results):
    table, gains = results.table(), sx.feature_gains(results)
    chosen = table.loc[table.groupby("blocks")["validation_loss"].idxmin()].set_index("blocks")
    assert gains["added"].tolist() == ["", "shape", "affixes", "affixes", "shape"]
    for row in gains.iloc[1:].itertuples():
        larger, smaller = (chosen.loc[each.replace(" ", "")] for each in (row.features, row.base))
        assert row.test_loss == pytest.approx(larger["test_loss"])
        assert row.setting == f"iterations={larger['iterations']}"
        assert row.difference == pytest.approx(larger["test_loss"] - smaller["test_loss"])
        assert row.low <= row.difference <= row.high
    assert "“affixes” was its first and last letters" in methods_paragraph(results)


def test_an_unfinished_set_is_left_out(results):
    outcomes = {slot.key: results.outcomes[slot.key] for slot in results.slots[:3]}
    assert sx.feature_gains(replace(results, outcomes=outcomes))["features"].tolist() == ["word"]
    assert sx.plot.feature_sets(replace(results, outcomes={})).data.empty


def test_the_app_s_controls_make_the_grid_and_a_link_adds_nothing_to_the_offer(files, server):
    offers.set_offer("word_lists", *offers.name_and_place(str(files["word_lists"])))
    app = AppTest.from_string(
        "import streamlit as st\n"
        "from seqexplore.ui.widgets import grids, sidebar\n"
        "st.session_state['grids'] = grids.choose_grids(sidebar.choose_data())",
        default_timeout=60,
    )
    link = {"data": "sample-tagging", "learners": "crf,hmm", "blocks.try": "adding", "blocks.own": "word"}
    link |= {"blocks.word_lists": "small.txt", "blocks.embeddings": str(files["embeddings"])}
    app.session_state["controls-chosen"] = link
    grids = app.run().session_state["grids"]
    assert (grids["crf"]["blocks"], grids["crf"]["word_lists"]) == (["word", "word+lists"], ["small.txt"])
    assert "embeddings" not in grids["crf"] and "is not offered" in app.warning[0].value
    assert any("HMM takes no blocks" in each.value for each in app.caption) and not app.button

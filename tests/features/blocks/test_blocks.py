"""Each block against features that are worked out here by other means."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import seqexplore as sx
from seqexplore.data.conversion import as_inputs
from seqexplore.features.blocks.names import feature_set

X = [["Ann", "left", "New", "York"], ["Bob", "left"], ["York", "is", "new"]]
Y = [["NAME", "O", "PLACE", "PLACE"], ["NAME", "O"], ["PLACE", "O", "O"]]
VECTORS = {"ann": [1, 0, 5], "bob": [2, 0.5, 5], "left": [-3, 1, 5], "york": [0, -4, 5], "New": [1, 1, 5]}
LISTS = {"places": ["New York", "York"]}


@pytest.fixture
def glove(tmp_path):
    path = tmp_path / "tiny.txt"
    path.write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in VECTORS.items()))
    return path


def lengths(words):
    return [{"length": len(word), "even": str(len(word) % 2 == 0)} for word in words]


def matrix_of(X=X, y=Y, **blocks):
    encoder = sx.AveragedPerceptron(iterations=1, **blocks).fit(X, y).encoder_
    return pd.DataFrame(encoder.transform(as_inputs(X)).matrix().toarray(), columns=encoder.names())


def active(matrix, item):
    return set(matrix.columns[matrix.iloc[item] != 0]) - {"constant"}


def window_of(X=X, y=Y, **blocks):
    coder = sx.SlidingWindow(sx.NaiveBayes(), **blocks).fit(X, y).coder_
    rows = coder.encode(as_inputs(X)).rows()
    cells = {
        (each.name, each.shift): [each.values[int(code)] for code in row] if each.values else row
        for each, row in zip(coder.attributes, rows.T, strict=True)
    }
    return pd.DataFrame(cells)


def test_a_feature_set_has_one_spelling():
    assert feature_set("lists + Word") == feature_set(["word", "lists", "word"]) == "word+lists"
    assert feature_set("neighbors+affixes+embeddings+shape+word") == "template+embeddings"
    for wrong in ("", "word+glove", "auto+lists"):
        with pytest.raises(sx.InputError, match="join any of these with"):
            feature_set(wrong)


def test_the_template_s_parts_share_out_its_features():
    parts = {
        name: active(matrix_of(blocks=name, affixes=1, input_context=1), 2)
        for name in ("word", "shape", "affixes", "neighbours")
    }
    assert parts == {
        "word": {"token = New", "token.lower = new"},
        "shape": {"token.shape = Xx"},
        "affixes": {"token.prefix1 = n", "token.suffix1 = w"},
        "neighbours": {"token.lower[-1] = left", "token.lower[+1] = york"},
    }
    assert set().union(*parts.values()) == active(matrix_of(affixes=1, input_context=1), 2)
    assert matrix_of(blocks="template").equals(matrix_of())


def test_a_run_of_symbols_needs_all_its_places():
    runs = matrix_of([list("abcde")], [list("vwxyz")], blocks="neighbours", input_context=2, ngrams=2)
    assert {name for name in active(runs, 2) if ".." in name} == {
        "token[-2..-1] = a b",
        "token[+1..+2] = d e",
    }


def test_columns_are_a_block_apart_from_the_text():
    table = pd.DataFrame({"word": ["Ann", "left"], "case": ["up", "low"], "size": [3.0, 5.0]})
    table.attrs["text"] = ["word"]
    data = {"X": [table], "y": [["NAME", "O"]], "input_context": 0}
    assert active(matrix_of(**data, blocks="columns"), 0) == {"case = up", "size"}
    assert active(matrix_of(**data, blocks="word"), 0) == {"word = Ann", "word.lower = ann"}
    assert list(window_of(**data, blocks="columns")) == [("case", 0), ("size", 0)]


def test_vectors_are_standardised_and_scaled_and_an_unknown_word_gets_the_mean(glove):
    raw = np.array([VECTORS.get(w, VECTORS.get(w.lower(), [np.nan] * 3)) for words in X for w in words])
    expected = np.nan_to_num((raw - np.nanmean(raw, axis=0)) / (np.nanstd(raw, axis=0) + 1e-30)) * 4 / 3**0.5
    alone = matrix_of(blocks="embeddings", embeddings=glove)
    np.testing.assert_allclose(alone, np.column_stack([expected, np.ones(9)]), atol=1e-6)
    windows = window_of(blocks="embeddings", embeddings=glove, input_context=0)
    np.testing.assert_allclose(windows, expected, atol=1e-6)


def test_blocks_stand_side_by_side_unchanged(glove):
    sources = {"embeddings": glove, "word_lists": LISTS, "function": lengths}
    together = matrix_of(**sources)
    apart = [matrix_of(blocks=each, **sources) for each in ("embeddings", "template", "function")]
    for part in apart:
        pd.testing.assert_frame_equal(together[part.columns], part)
    assert {"in places = first", "in places[+1] = last", "lengths: even:False"} <= active(together, 2)
    assert together["lengths: length"].tolist() == [len(word) for words in X for word in words]


def test_a_window_slides_over_every_block_but_spelling():
    seen = window_of(blocks="shape+neighbours+lists+function", word_lists=LISTS, function=lengths).iloc[2]
    assert (seen["token", -1], seen["token.shape", 0], seen["in places", 1]) == ("left", "Xx", "last")
    assert (seen["lengths: length", 1], seen["lengths: even", 0]) == (4, "False")
    assert ("token", 0) not in seen and ("token.shape", 1) not in seen


@pytest.mark.parametrize(
    "form", [lambda word: {"n": len(word)}, lambda word: f"{len(word)} long", lambda word: [len(word), 1.0]]
)
def test_a_function_equals_giving_its_features_as_the_data(form):
    given = [[form(word) for word in words] for words in X]
    direct = sx.CRF(features="symbols", input_context=0).fit(given, Y)
    through = sx.CRF(blocks="function", function=lambda words: map(form, words)).fit(X, Y)
    assert through.objective_ == pytest.approx(direct.objective_, rel=1e-3)
    assert through.predict(X) == direct.predict(given)


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ({"blocks": "template+embeddings"}, "embeddings is not set"),
        ({"blocks": "columns"}, "text alone"),
        ({"word_lists": "nowhere.txt"}, "no word list nowhere.txt"),
        ({"embeddings": "nowhere.txt"}, "no file of vectors"),
        ({"function": "os.system"}, "'os.system' is needed"),
        ({"function": lambda words: [{}]}, "1 entries for the 4 items of sequence 0"),
        ({"function": lambda words, at: {}}, "failed on sequence 0"),
        ({"function": lambda words: None}, "returned a NoneType"),
    ],
)
@pytest.mark.parametrize("learner", [sx.AveragedPerceptron, sx.SlidingWindow])
def test_a_block_that_cannot_be_used_says_why(learner, blocks, message):
    with pytest.raises(sx.InputError, match=message):
        learner(**blocks).fit(X, Y)


@pytest.mark.parametrize("form", [list, dict.fromkeys, set])
@pytest.mark.parametrize("learner", [sx.CRF, sx.SlidingWindow])
def test_a_function_may_have_nothing_to_say_of_a_sequence(learner, form):
    def capitals(words):
        names = [["capital"] * word.istitle() for word in words]
        return [dict.fromkeys(each, "yes") if form == dict.fromkeys else form(each) for each in names]

    X, y = [["Ann", "ran"], ["it", "ran"], ["saw", "Bob"]] * 3, [["N", "O"], ["O", "O"], ["O", "N"]] * 3
    model = learner(blocks="function", function=capitals).fit(X, y)
    assert model.predict([["so", "what"]]) == [["O", "O"]]
    assert model.predict([[], ["so", "Eve"]]) == [[], ["O", "N"]]


def test_blocks_of_text_refuse_other_data(glove):
    for blocks in ({"blocks": "word"}, {"embeddings": glove}, {"word_lists": LISTS}):
        with pytest.raises(sx.InputError, match="column of text"):
            sx.AveragedPerceptron(**blocks).fit([np.eye(2)], [["a", "b"]])
    with pytest.raises(sx.InputError, match="needs words, not symbols"):
        sx.AveragedPerceptron(blocks="word+affixes").fit([["a", "b"]], [["a", "b"]])


@pytest.mark.parametrize(
    "build",
    [
        sx.AveragedPerceptron,
        lambda **blocks: sx.AveragedPerceptron(kernel="rbf", **blocks),
        lambda **blocks: sx.Bagged(sx.AveragedPerceptron(**blocks), 2),
        lambda **blocks: sx.SlidingWindow(sx.NaiveBayes(), **blocks),
    ],
)
def test_a_saved_model_keeps_its_lists_and_finds_its_vectors(build, glove, tmp_path):
    (places := tmp_path / "places.txt").write_text("New York\nYork\nSan Remo\n")
    model = clone(build(blocks="shape+lists+embeddings", embeddings=glove, word_lists=places)).fit(X, Y)
    new = [["Bob", "left", "San", "Remo"], ["york", "is", "Ann"]]
    expected = model.predict(new)
    sx.save_model(model, tmp_path / "model.seqmodel")
    places.unlink()
    assert sx.load_model(tmp_path / "model.seqmodel").predict(new) == expected
    glove.write_text(glove.read_text().replace("-3", "-30"))
    with pytest.raises(sx.InputError, match="does not hold the vectors"):
        sx.load_model(tmp_path / "model.seqmodel")


@pytest.mark.parametrize("learner", [sx.CRF, sx.MEMM, sx.SEARN])
def test_vectors_are_one_term_and_the_terms_add_up(learner, glove):
    model, inputs = learner(embeddings=glove, blocks="word+embeddings").fit(X, Y), as_inputs(X)
    terms = model.item_terms(inputs, 0)
    assert terms.names[:4] == ["embeddings (3 numbers)", "token = Ann", "token.lower = ann", "constant"]
    np.testing.assert_allclose(terms.scores.sum(axis=0), model.item_scores(inputs)[0], atol=1e-5)
    strongest = sx.plot.features(model, Y[0][0], 50).data["feature"]
    assert "token = Ann" in set(strongest) and not strongest.str.startswith("embedding").any()

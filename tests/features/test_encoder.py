import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel

import seqexplore as sx
from seqexplore.core.errors import InputError
from seqexplore.data.conversion import as_inputs
from seqexplore.features.encoder import Encoder, encode, estimate_size
from seqexplore.features.schema import FeatureName
from seqexplore.features.template import OUTSIDE, Template, shape_of
from seqexplore.features.window_items import ItemCoder

WORDS = [["The", "McCoy-22", "runs"], ["the", "end"]]
TABLE = [pd.DataFrame({"sky": ["sun", "rain", "sun"], "heat": [10.0, np.nan, 30.0], "flat": [0.1] * 3})]
ARRAYS = [np.array([[1.0, 2.0], [3.0, np.nan]]), np.array([[5.0, 6.0]])]
DICTS = [[{"w": "a", "size": 2.5}, {"w": "b"}]]


def features(train, given=None, **choices):
    """Each item's features, by name."""
    encoder, items = encode(as_inputs(train), Template(**choices))
    rows = (items if given is None else encoder.transform(as_inputs(given))).matrix().toarray()
    return [{name: value for name, value in zip(encoder.names(), row, strict=True) if value} for row in rows]


def test_words_get_the_text_template():
    assert set(features(WORDS)[1]) == {
        "constant",
        "token = McCoy-22",
        "token.lower = mccoy-22",
        "token.shape = XxXx-d",
        *(f"token.prefix{size} = {'mccoy'[:size]}" for size in (1, 2, 3, 4)),
        *(f"token.suffix{size} = {'y-22'[-size:]}" for size in (1, 2, 3, 4)),
        f"token.lower[-2] = {OUTSIDE}",
        "token.lower[-1] = the",
        "token.lower[+1] = runs",
        f"token.lower[+2] = {OUTSIDE}",
    }
    assert [shape_of(word) for word in ("", "Émile", "3.50")] == ["", "Xx", "d.d"]


def test_the_template_can_be_chosen():
    bare = features(WORDS, affixes=0, word_shape=False, input_context=0, bias=False)
    assert set(bare[0]) == {"token = The", "token.lower = the"}
    assert set(features(WORDS, features="symbols", input_context=0)[0]) == {"token = The", "constant"}
    assert set(features(TABLE, columns="sky")[0]) == {"sky = sun", "constant"}
    with pytest.raises(InputError, match=r"'wind'.*'sky', 'heat'"):
        features(TABLE, columns="sky, wind")


def test_letters_get_a_window_and_runs_that_stop_at_the_ends():
    letters = [list("ab"), list("cd")]
    assert len(features(letters)[0]) == 7 + 1
    assert set(features(letters, input_context=1, ngrams=2, bias=False)[1]) == {
        "token[-1] = a",
        "token = b",
        f"token[+1] = {OUTSIDE}",
        "token[-1..+0] = a b",
        f"token[+0..+1] = b {OUTSIDE}",
    }


def test_single_characters_are_still_words_to_a_model_of_words():
    assert "token.shape = x" in features(WORDS, [["a"]])[0]


def test_named_numbers_are_standardised_by_training_data_alone():
    later = [pd.DataFrame({"heat": [50.0, np.nan], "flat": [0.1, 0.1], "sky": ["fog", "rain"]})]
    first, second = features(TABLE, later, bias=False)
    assert first.pop("flat", 0) == second.pop("flat", 0) == pytest.approx(0)
    assert (first, second) == ({"heat": 3.0}, {"sky = rain": 1.0})


def test_arrays_are_used_as_given_with_gaps_filled_and_neighbours_flagged():
    assert features(ARRAYS, input_context=1, bias=False)[1:] == [
        {"x0": 3, "x1": 4, "x0[-1]": 1, "x1[-1]": 2, "outside[+1]": 1},
        {"x0": 5, "x1": 6, "outside[-1]": 1, "outside[+1]": 1},
    ]


def test_mostly_zero_numbers_mean_the_same_when_stored_sparsely():
    assert features([np.eye(4)], input_context=1)[0] == {
        "x0": 1,
        "x1[+1]": 1,
        "outside[-1]": 1,
        "constant": 1,
    }


def test_dicts_are_used_as_given_and_matched_by_name():
    assert features(DICTS, [[{"new": 1, "size": -1, "w": "b"}]], bias=False) == [{"size": -1, "w:b": 1}]
    assert features(DICTS, input_context=1, bias=False)[0] == {
        "w:a": 1,
        "size": 2.5,
        "w:b[+1]": 1,
        "outside[-1]": 1,
    }


def test_a_slice_of_a_corpus_knows_nothing_of_the_rest():
    for whole in (as_inputs(WORDS), as_inputs([*DICTS, [{"w": "end"}]])):
        assert not any("end" in name for name in encode(whole[:1], Template())[0].names())


@pytest.mark.parametrize("trained", range(4))
def test_another_kind_of_input_is_refused(trained):
    kinds = [WORDS, TABLE, ARRAYS, DICTS, [np.ones((2, 3))]]
    for other in kinds[:trained] + kinds[trained + 1 :]:
        if not (kinds[trained] is WORDS and other is TABLE):
            with pytest.raises(InputError, match="but the model was trained on"):
                features(kinds[trained], other)


def test_named_numbers_of_any_size_are_standardised():
    assert features([pd.DataFrame({"far": [1e200, -1e200]})], bias=False) == [{"far": 1}, {"far": -1}]


def test_a_kernel_needs_features():
    with pytest.raises(InputError, match="no features"):
        features([[{}, {}]], kernel="rbf")


def test_numbers_too_large_for_single_precision_are_refused():
    with pytest.raises(InputError, match="Scale the features down"):
        features([np.array([[1e30]])])


@pytest.mark.parametrize("X", [WORDS, TABLE, ARRAYS, DICTS])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_an_encoder_is_cached_and_survives_as_plain_arrays(X, kernel):
    template = Template(kernel=kernel, input_context=1)
    encoder, items = encode(as_inputs(X), template)
    assert encode(as_inputs(X), template)[1] is items
    restored = Encoder.restore(encoder.state())
    assert restored.names() == encoder.names()
    again = restored.transform(as_inputs([*X, *X])).matrix(0, items.n_items)
    np.testing.assert_allclose(again.toarray(), items.matrix().toarray(), atol=1e-5)
    assert items.n_features / 3 < estimate_size(as_inputs(X), template).n_features < 3 * items.n_features


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_a_kernel_map_of_full_rank_gives_the_exact_kernel(kernel):
    numbers = np.random.default_rng(0).normal(size=(30, 3)).astype(np.float32).astype(float)
    numbers[5] = numbers[6]  # as in a bootstrap sample
    encoder, items = encode(as_inputs([numbers]), Template(kernel=kernel, bias=False))
    gamma = encoder.kernel_map.gamma
    exact = rbf_kernel(numbers, gamma=gamma) if kernel == "rbf" else polynomial_kernel(numbers, gamma=gamma)
    products = items.dense @ items.dense.T
    np.testing.assert_allclose(products / products.max(), exact / exact.max(), atol=1e-5)


def test_a_kernel_sees_only_the_leading_components():
    numbers = np.random.default_rng(0).normal(size=(200, 3)) * [10, 5, 0.1]
    encoder, _ = encode(as_inputs([numbers]), Template(kernel="rbf", kernel_rank=20, kernel_components=2))
    centre, minor, major = encoder.transform(as_inputs([np.array([[0, 0, 0], [0, 0, 5], [5, 0, 0]])])).dense
    assert np.linalg.norm(minor - centre) < 0.01 * np.linalg.norm(major - centre)


@pytest.mark.parametrize("unit", [1, 1e-300, 1e300])
def test_chains_and_windows_standardise_alike_at_any_magnitude(unit):
    inputs = as_inputs([pd.DataFrame({"speed": [unit, np.nan, 3 * unit], "fixed": [5.0, 5.0, 5.0]})])
    expected = [[-1, 0], [0, 0], [1, 0]]
    for_chains = encode(inputs, Template(bias=False))[1].matrix().toarray()
    for_windows = ItemCoder.fit(inputs, standardise=True).encode(inputs)[:, 1:]  # after the gap's flag
    np.testing.assert_allclose([for_chains, for_windows], [expected, expected], atol=1e-12)


@pytest.mark.parametrize(
    "parts",
    [
        ("-1:", "word", "=", "a:b"),
        ("", "word", ":", "two\nlines"),
        ("", "-1", ":", "capital"),
        ("", "bias", "", ""),
        ("", "", "=", "x"),
        ("", "", "", ""),
    ],
)
def test_a_feature_name_is_split_at_its_first_separator_after_any_position(parts):
    assert FeatureName.of("".join(parts)) == parts


def badly_scaled():
    random = np.random.default_rng(0)
    y = random.integers(2, size=(40, 6))
    X = [np.column_stack([(row + random.normal(0, 0.2, 6)) / 1000, random.normal(size=6)]) for row in y]
    return X, y.tolist()


def test_scaled_arrays_learn_what_a_table_learns(tmp_path):
    X, y = badly_scaled()
    tables = [pd.DataFrame(each, columns=["a", "b"]) for each in X]
    scaled = sx.CRF(scale=True).fit(X, y)
    assert scaled.predict(X) == sx.CRF().fit(tables, y).predict(tables)
    with pytest.warns(UserWarning, match="scales far apart.*scale=True"):
        as_given = sx.CRF().fit(X, y)
    assert as_given.predict(X) == sx.CRF(scale=False).fit(tables, y).predict(tables)
    assert scaled.score(X, y) > 0.95 and as_given.score(X, y) < 0.7
    sx.save_model(scaled, tmp_path / "scaled.seqmodel")
    assert sx.load_model(tmp_path / "scaled.seqmodel").predict(X) == scaled.predict(X)


@pytest.mark.filterwarnings("error::UserWarning")
def test_no_warning_of_scales_for_pixels_or_once_the_user_has_chosen():
    digits = sx.load("digits").take(range(30))
    sx.AveragedPerceptron(iterations=1).fit(digits.X, digits.y)
    sx.AveragedPerceptron(iterations=1, scale=False).fit(*badly_scaled())


def test_a_constant_column_keeps_the_mean_that_stored_trials_had():
    table = pd.DataFrame({"a": np.arange(280.0), "c": 0.1})
    model = sx.AveragedPerceptron(iterations=1).fit([table], [[0, 1] * 140])
    assert model.encoder_.linear.schema.means[1] == sum([0.1 / 280] * 280)

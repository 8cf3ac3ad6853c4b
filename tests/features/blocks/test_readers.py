"""Word lists and files of vectors, however they were saved."""

import gzip
import random

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.data.conversion import as_inputs
from seqexplore.features.blocks.vectors import find_vectors
from seqexplore.features.blocks.word_lists import WordList, read_word_lists

GLOVE = "the 0.5 -1\ncafé 1e-2 2\n2024 3 4\n"


def places(entries, *sequences):
    inputs = as_inputs(sequences)
    return WordList.of("list", entries).places(inputs.text, inputs.offsets).tolist()


def vectors(tmp_path, content, words):
    (path := tmp_path / "vectors.txt").write_bytes(content)
    inputs = as_inputs([words])
    return find_vectors(str(path)).vectors(inputs.text, inputs.offsets)


def test_matching_equals_trying_every_span():
    draw = random.Random(0)
    for _ in range(200):
        entries = {tuple(draw.choices("abc", k=draw.randint(1, 4))) for _ in range(4)}
        words, expected = draw.choices("abc", k=10), []
        while (start := len(expected)) < len(words):
            n = max(
                (n for n in range(1, 11 - start) if tuple(words[start : start + n]) in entries), default=0
            )
            expected += {0: ["no"], 1: ["whole"]}.get(n) or ["first", *["inside"] * (n - 2), "last"]
        assert places(map(" ".join, entries), words) == expected


def test_an_entry_matches_whatever_the_case_and_tokens_but_only_whole_words_of_one_sequence():
    assert places(["St. Louis"], ["ST.", "louis"], ["st", ".", "Louis"]) == [
        *("first", "last"),
        *("first", "inside", "last"),
    ]
    assert places(["Cafe\u0301", "O’Hare"], ["café", "O'Hare"]) == ["whole", "whole"]
    assert set(places(["Iran", "New York"], ["I", "ran", "Iranian", "New"], ["York"])) == {"no"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_word_list_is_read_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "places.txt").write_bytes(' São  Paulo\r\n\r\n"Washington, D.C."\r\n#nyc\t'.encode(encoding))
    (found,) = read_word_lists(str(tmp_path))
    assert (found.name, found.entries) == ("places", ["# nyc", "são paulo", "washington , d . c ."])


@pytest.mark.parametrize(
    ("text", "message"), [("\n \n", "is empty"), ("Rome\nOslo\tLOC\n", "line 2.*columns")]
)
def test_a_file_that_is_no_word_list_is_refused(tmp_path, text, message):
    (tmp_path / "places.txt").write_text(text)
    with pytest.raises(sx.InputError, match=message):
        read_word_lists(str(tmp_path / "places.txt"))


@pytest.mark.parametrize(
    "content",
    [
        GLOVE.encode(),
        ("3 2\n" + GLOVE.replace("\n", " \n")).encode(),  # as word2vec and fastText write it
        GLOVE.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        GLOVE.replace(" ", "\t").strip().encode(),
        (GLOVE + ". . . 7 7\nthe 9 9\n").encode(),
        gzip.compress(GLOVE.encode(), mtime=0),
    ],
)
def test_vectors_are_read_however_they_were_saved(tmp_path, content):
    found = vectors(tmp_path, content, ["2024", "The", "café", "dog", "the"])
    np.testing.assert_allclose(found, [[3, 4], [0.5, -1], [0.01, 2], [np.nan, np.nan], [0.5, -1]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no vectors"),
        (b"the cat sat\n", "line 1: this is no word with"),
        (b"the 1 2\ncat 1\n", "line 2: a word should have 2 numbers.* has 1"),
        (b"the 1 2\ncat 1 2 3\n", "line 2: a word should have 2 numbers.* has 3"),
        (b"the 1 2\ncat 1 nan\n", "'cat' is not 2 ordinary numbers"),
        (b"the 1 2\ncat 1 0,5\n", "'cat' is not 2 ordinary numbers"),
        (b"1 2\ncat " + np.ones(2, "<f4").tobytes(), "binary"),
        (gzip.compress(GLOVE.encode(), mtime=0)[:-9], "cannot be read"),
    ],
)
def test_a_damaged_file_of_vectors_says_where(tmp_path, content, message):
    with pytest.raises(sx.InputError, match=message):
        vectors(tmp_path, content, ["cat"])

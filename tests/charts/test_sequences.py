import re

import numpy as np
import pandas as pd
import pytest

from seqexplore.charts.sequences import LabelledSequence
from seqexplore.data.corpus import Corpus
from seqexplore.data.datasets import load


def cells(sequence):
    return re.findall(r"<td([^>]*)>(.*?)</td>", sequence._repr_html_(), re.DOTALL)


def test_only_mistakes_are_marked():
    drawn = cells(LabelledSequence(["a", "b"], [1, 2], {"CRF": ["1", "3"]}))
    assert [text for marks, text in drawn if "wrong" in marks] == ["3"]
    assert not any(marks for marks, _ in cells(LabelledSequence(["a"], None, {"CRF": ["X"]})))


def test_users_text_stays_text():
    long = '"><b>' + "x" * 40
    drawn = LabelledSequence(["<b>", long], ["<b>end</b>", "&lt;"], {"<b>": ["PRP$", "<b>"]})._repr_html_()
    assert "<b>" not in drawn
    assert "&lt;b&gt;end&lt;/b&gt;" in drawn and "&amp;lt;" in drawn


def test_a_long_sequence_wraps_and_says_where_it_stops():
    sequence = LabelledSequence(["word"] * 5_000, ["X"] * 5_000)
    assert len(cells(sequence)) == 2 * 300
    assert sequence._repr_html_().count("<table>") > 10
    assert "first 300 of 5,000" in sequence._repr_html_()


def test_pixels_are_drawn_as_images():
    assert LabelledSequence.of(load("digits"), 3)._repr_html_().count("<img") == 8


@pytest.mark.parametrize(
    ("sequence", "shown"),
    [
        (np.array([[0.12345, np.nan, 3, 4, 5, 6]]), "0.123\n–\n3\n4\n…"),
        (pd.DataFrame({"sky": ["grey"], "wind": [2.5]}), "grey\n2.5"),
        ([{"word": "a", "size": 2}], "word:a\nsize: 2"),
    ],
)
def test_items_without_tokens_show_their_values(sequence, shown):
    assert cells(LabelledSequence.of(Corpus.from_lists([sequence], [["X"]]), 0))[0][1] == shown


def highlights(sequence):
    found = re.findall(r"<mark([^>]*)>(.*?)</mark>", sequence._repr_html_())
    return [(re.sub("<.*?>", "", text.replace("<small>", "/")), "wrong" in marks) for marks, text in found]


def test_entities_are_highlighted_whole():
    corpus = Corpus.from_lists([["Ann", "left", "New", "York"]], [["B-PER", "O", "B-LOC", "I-LOC"]])
    sequence = LabelledSequence.of(corpus, 0, {"CRF": ["B-PER", "PAD", "O", "I-LOC"]})
    true, found = [("Ann/PER", False), ("New York/LOC", False)], [("Ann/PER", False), ("York/LOC", True)]
    assert highlights(sequence) == true + found
    assert re.findall(r'class="missed"[^>]*>(\w+)', sequence._repr_html_()) == ["New"]
    assert len(cells(LabelledSequence.of(corpus, 0, highlight=False))) == 8


def test_highlighted_text_stays_text():
    corpus = Corpus.from_lists([["<b>", "&lt;"]], [['B-"><b>', "O"]])
    drawn = LabelledSequence.of(corpus, 0, {"<b>": ["O", "B-<b>"]})._repr_html_()
    assert "<b>" not in drawn and "&amp;lt;" in drawn and "<mark" in drawn


def test_a_long_text_is_highlighted_up_to_where_it_stops():
    sequence = LabelledSequence.of(Corpus.from_lists([["a", "b", "c"] * 200], [["B", "I", "O"] * 200]), 0)
    assert highlights(sequence) == [("a b", False)] * 100
    assert "first 300 of 600" in sequence._repr_html_()

import base64
import re

import numpy as np
import pandas as pd

import seqexplore as sx

LABELS = ["sit"] * 30 + ["<b>walk</b>"] * 10


def drawn(signals, labels=LABELS, predictions=None):
    return sx.plot.sequence(sx.Corpus.from_lists([signals], [labels]), 0, predictions)._repr_html_()


def images(page, description):
    found = re.findall(f'alt="{description}" src="[^,]+,([^"]+)"', page)
    return [base64.b64decode(each).decode() for each in found]


def test_a_recording_shows_signals_bands_and_where_the_mistakes_are():
    page = drawn(pd.DataFrame({"<x>": np.arange(40.0), "y": 1.0}), predictions={"<CRF>": ["sit"] * 40})
    assert len(images(page, "signal")) == 2 and "0 to 39" in page and "10 of 40 wrong" in page
    true, predicted = (re.findall(r"M(\d+) 0h(\d+)", each) for each in images(page, "labels"))
    assert (true, predicted) == ([("0", "30"), ("30", "10")], [("0", "40")])
    assert re.findall(r"M(\d+) 0h(\d+)", images(page, "mistakes")[0]) == [("30", "10")]
    assert not re.search("<x>|<b>|<CRF>", page)


def test_a_short_sequence_of_numbers_keeps_its_cells():
    assert "<table>" in drawn(np.ones((5, 2)), LABELS[:5])


def test_a_very_long_signal_keeps_its_spike_and_its_gap_in_a_small_drawing():
    signal = np.zeros((5_000, 1))
    signal[1_234], signal[3_000:3_500] = 9, np.nan
    [line] = images(drawn(signal, ["sit"] * 5_000), "signal")
    assert len(line) < 20_000 and line.count(" 5V95") == 1
    assert len(re.findall(r"M\d", line)) == 2


def test_a_label_has_one_colour_in_all_of_a_corpus_s_recordings():
    corpus = sx.Corpus.from_lists([np.ones((40, 1))] * 2, [LABELS, ["sit"] * 40])
    pages = [sx.plot.sequence(corpus, number)._repr_html_() for number in (0, 1)]
    first, second = (re.findall(r'background: (#\w+)"></i>sit', page) for page in pages)
    assert first == second != []

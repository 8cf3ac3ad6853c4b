import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from seqexplore.data.corpus import Corpus
from seqexplore.data.splits import Protocol
from seqexplore.engine.source import Source
from seqexplore.reports.sentences.findings import data_finding
from seqexplore.ui.pages import data as data_page
from seqexplore.ui.widgets.sidebar import Data

CORPORA = {
    "markup": ([["<b>", "$a$"]] * 9, [["PRP$", "<b>end</b>"]] * 9),
    "single items, one label": ([["a"]] * 9, [[7]] * 9),
    "table": ([pd.DataFrame({"sky": ["grey", "blue"], "wind": [np.nan, 1]})] * 9, [["X", "Y"]] * 9),
    "features": ([[{"word": "a"}, {}]] * 9, [["X", "Y"]] * 9),
    "2,000 labels": (np.zeros((10, 400, 1)), np.arange(4_000).reshape(10, 400) % 2_000),
}


@pytest.mark.parametrize("kind", CORPORA)
def test_every_view_serves_any_corpus(kind, monkeypatch):
    corpus = Corpus.from_lists(*CORPORA[kind])
    data = Data("upload", Source.of(corpus), corpus, Protocol(), {})
    monkeypatch.setattr(data_page, "choose_data", lambda: data)
    monkeypatch.setattr(data_page.st, "page_link", lambda *_, **__: None)
    app = AppTest.from_string("from seqexplore.ui.pages.data import render; render()", default_timeout=60)
    for view in ("examples", "counts", "labels", "lengths", "transitions"):
        app.session_state["controls-chosen"] = {"view": view}
        app.run()
        assert not app.exception, view
        assert app.get("html") or app.dataframe or app.get("vega_lite_chart") or app.info, view
    for scope, shown in {"train": data.sample.sequences("train"), "all": range(len(corpus))}.items():
        app.session_state["controls-chosen"] = {"view": "lengths", "scope": scope}
        said = " ".join(each.value for each in app.run().markdown).replace("\\", "")
        assert f"data: {len(shown)} sequences, {corpus.take(np.array(shown)).X.n_items:,} items" in said


@pytest.mark.parametrize(
    ("labels", "ending"),
    [
        ("AABA", "covers 75% of the items. Knowing the label before hardly improves on that guess."),
        ("ABAB", "covers 50% of the items. A guess from the label before is right 100% of the time."),
    ],
)
def test_the_finding_counts_the_most_frequent_label_over_every_item(labels, ending):
    assert data_finding(Corpus.from_lists([list("word")], [list(labels)])).endswith(ending)

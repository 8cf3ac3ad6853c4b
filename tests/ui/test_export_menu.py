from streamlit.testing.v1 import AppTest

from seqexplore.charts.toolkit import export
from seqexplore.core.errors import DrawingError


def menu():
    import pandas as pd

    from seqexplore.charts.toolkit.chart import Chart
    from seqexplore.ui.widgets.show import _export_buttons

    _export_buttons(Chart("Dot", pd.DataFrame({"a": [1]}), {"mark": "point"}), "dot", [])


def test_a_picture_that_cannot_be_downloaded_says_why(monkeypatch):
    def refuse(*_):
        raise DrawingError("Raise the limit")

    monkeypatch.setattr(export, "to_picture", refuse)
    app = AppTest.from_function(menu, default_timeout=60).run()
    assert not app.error
    assert app.download_button(key="dot-pdf").click().run().error[0].value == "Raise the limit"
    assert not app.download_button(key="dot-csv").click().run().error

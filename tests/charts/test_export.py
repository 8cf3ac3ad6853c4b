import csv
import io
import json
import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import altair as alt
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from seqexplore.charts.toolkit import fonts, layout
from seqexplore.charts.toolkit.builders import Field, bars, heatmap, lines, panels
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.core.errors import InputError

AWKWARD = [
    "PRP$",
    "<b>end</b>",
    "=SYM",
    "**x**",
    "</script>",
    'a"b\\',
    "10",
    "2",
    "NA",
    "é & ü",
    "constructor",
]
LOSS = Field("loss", "Average loss", percent=True)
C = Field("C", "C", log=True)


def curves(learners=("crf", "hmm", "perceptron")):
    rows = [(name, c, 0.2 + 0.01 * (place + c)) for place, name in enumerate(learners) for c in (0.1, 1, 10)]
    return pd.DataFrame(rows, columns=["learner", "C", "loss"])


def line_chart():
    return Chart("Loss & C", curves(), lines(curves(), C, LOSS, Field("learner")), "A <caption>")


def label_chart():
    frame = pd.DataFrame({"label": AWKWARD, "count": range(len(AWKWARD))})
    return Chart("</title>", frame, bars(frame, Field("count", "Items"), Field("label", "Label")))


def drawn(chart, size="page"):
    return ElementTree.fromstring(chart.export("svg", size))


def texts(svg):
    return ["".join(each.itertext()) for each in svg.iterfind(".//{*}text")]


def marks(svg, kind):
    groups = [each for each in svg.iterfind(".//{*}g") if f"mark-{kind} role-mark" in each.get("class", "")]
    return [mark for group in groups for mark in group]


def test_an_svg_is_white_titled_and_readable_without_colour():
    svg = drawn(line_chart())
    assert svg.find("{*}rect").get("fill") == "white"
    assert {"Loss & C", "Average loss (%)", "C", "CRF", "HMM", "Averaged perceptron", "24"} <= set(texts(svg))
    assert len({each.get("d") for each in marks(svg, "symbol")}) == 3
    assert len({each.get("stroke-dasharray") for each in marks(svg, "line")}) > 1
    assert b"currentColor" not in ElementTree.tostring(svg)


@pytest.mark.parametrize(("size", "inches"), [("column", 3.4), ("page", 7), ("slide", 40 / 3)])
def test_every_layout_fills_its_size_with_text_unshrunk(size, inches):
    frame = curves(["crf", "hmm", "m3n", "searn", "memm"])
    faceted = panels(lines(frame, C, LOSS), frame, Field("learner"), ["x"])
    for figure in [line_chart().figure, faceted, alt.hconcat(line_chart().figure, label_chart().figure)]:
        svg = drawn(Chart("Title", frame, figure), size)
        assert float(svg.get("width").removesuffix("in")) == pytest.approx(inches, rel=0.03)
        assert float(svg.get("viewBox").split()[2]) == pytest.approx(layout.SIZES[size].width, rel=0.03)


def test_on_a_phone_each_panel_has_its_axis_and_the_legend_comes_first():
    figure = panels(lines(curves(), C, LOSS, Field("learner")), curves(), Field("learner"))
    spec = Chart("Panels", curves(), figure).spec
    phone, screen = (json.dumps(layout.fit(spec, size)) for size in (layout.PHONE, layout.SCREEN))
    for mark in ('"axis": {"x": "independent"}', '"orient": "top"'):
        assert mark in phone and mark not in screen


def test_a_picture_of_its_own_width_is_scaled_down_only():
    frame = curves()
    figure = alt.Chart(records(frame)).mark_point().encode(x="C:Q")
    assert drawn(Chart("", frame, figure.properties(width=900)), "column").get("width") == "3.4in"
    assert float(drawn(Chart("", frame, figure.properties(width=100))).get("width")[:-2]) < 1.5


def test_png_and_pdf_have_the_printed_size(tmp_path):
    picture = Image.open(line_chart().save(tmp_path / "new" / "a.PNG", "column"))
    assert picture.width == 1020
    assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.1)
    assert picture.convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255)
    pdf = line_chart().export("pdf", "column")
    assert float(re.search(rb"/MediaBox ?\[0 0 ([\d.]+)", pdf)[1]) == pytest.approx(3.4 * 72)
    assert b"/Subtype /Image" not in pdf


@pytest.mark.parametrize("inches", [(5, 2.5), (3.2, 4), (12, 6)])
def test_a_size_in_inches_is_exact_and_the_chart_fills_it(inches):
    for chart in (line_chart(), label_chart()):
        svg = drawn(chart, inches)
        assert (svg.get("width"), svg.get("height")) == tuple(f"{each:g}in" for each in inches)
        left, top, scale = map(float, re.findall(r"[\d.]+(?:e-\d+)?", svg.find("{*}g").get("transform")))
        assert scale > 0.97
        assert max(left, top) < 8


def test_a_width_alone_leaves_the_height_to_the_chart():
    assert Image.open(io.BytesIO(line_chart().export("png", 4.5))).width == 1350


def test_a_title_can_be_given_and_unfinished_results_still_say_so():
    chart = replace(line_chart(), provisional="provisional")
    shown = texts(ElementTree.fromstring(chart.export("svg", title="Mine")))
    assert "Mine (provisional)" in shown
    assert not any("Loss & C" in each for each in shown)
    assert b"<h1>Mine (provisional)</h1>" in chart.export("html", title="Mine")


def test_a_font_can_be_given_or_configured():
    chart = line_chart()
    configured = replace(chart, figure=chart.figure.configure(font="Source Serif 4"))
    for svg in (configured.export("svg"), chart.export("svg", font="Source Serif 4")):
        found = {each.get("font-family") for each in ElementTree.fromstring(svg).iterfind(".//{*}text")}
        assert {each.split(",")[0] for each in found} == {"'Source Serif 4'"}
    assert b"</style><script>" not in chart.export("html", font="</style><script>")


def test_a_pdf_has_the_font_or_a_warning_says_that_it_is_missing():
    with pytest.warns(UserWarning, match="'No Such Font' is not installed"):
        assert b"LiberationSans" in line_chart().export("pdf", font="No Such Font")
    if fonts.lacking("serif"):
        pytest.skip("needs a serif font")
    assert b"LiberationSans" not in line_chart().export("pdf", font="serif")


@pytest.mark.parametrize("count", [20, 30, 47])
@pytest.mark.parametrize("angle", [0, -25, -90])
def test_many_tags_do_not_overprint_in_a_column(count, angle):
    frame = pd.DataFrame({"tag": [f"VB{place}" for place in range(count)], "row": "a", "loss": 0.5})
    x = alt.X(**Field("tag").category(frame, labelAngle=angle))
    figure = alt.Chart(records(frame)).mark_rect().encode(x=x, y="row:N", fill="loss:Q")
    labels = drawn(Chart("", frame, figure), "column").iterfind(".//{*}text")
    labels = [each for each in labels if (each.text or "").startswith("VB")]
    places = [re.findall(r"-?[\d.]+", each.get("transform"))[:3] for each in labels]
    size = float(labels[0].get("font-size").removesuffix("px"))
    assert len(labels) == count
    assert size >= 7  # 5 points
    for one, other in combinations(np.array(places, float), 2):
        assert one[2] == 270  # on end, so each is as wide as its font and under 3 times as long
        assert abs(one[0] - other[0]) >= 0.99 * size or abs(one[1] - other[1]) >= 2.6 * size


def test_labels_stay_text_and_in_order():
    chart = label_chart()
    shown = texts(drawn(chart))
    start = shown.index(AWKWARD[0])
    assert shown[start : start + len(AWKWARD)] == AWKWARD
    page = chart.export("html").decode()
    assert page.count("</script>") == 2
    assert page.count("</title>") == 1
    assert "<script src" not in page


def test_no_character_breaks_the_picture():
    labels = [
        "a\x01b",
        "\x0c",
        "\\b",
        "\uffff",
        "語",
        "🙂",
        "שלום",
        "",
        " ",
        "a\nb",
        "\u2028",
        "\u200d",
        "\x85",
    ]
    frame = pd.DataFrame({"label": labels, "count": 1})
    chart = Chart("\x00", frame, bars(frame, Field("count"), Field("label"), Field("label")))
    assert {"a␁b", "␌", "\\b", "語", "␀"} <= set(texts(drawn(chart)))
    legend = Chart("", frame, lines(frame, Field("count"), Field("count"), Field("label")))
    assert {"a␁b", "␌", "\\b", "語"} <= set(texts(drawn(legend)))
    assert legend.export("pdf").startswith(b"%PDF")


def test_the_csv_has_every_digit():
    rows = list(csv.DictReader(io.StringIO(line_chart().export("csv").decode())))
    assert [float(row["loss"]) for row in rows] == curves()["loss"].tolist()


def test_a_heatmap_leaves_unmeasured_cells_blank():
    frame = pd.DataFrame({"ic": [1, 1, 3, 3], "oc": [0, 1, 0, 1], "loss": [0.1, 0.25, np.nan, 0.3]})
    svg = drawn(Chart("", frame, heatmap(frame, Field("oc"), Field("ic"), LOSS)))
    assert len(marks(svg, "rect")) == 3
    labels = {each.text: each.get("fill") for each in marks(svg, "text")}
    assert labels == {"10.0": "white", "25.0": "black", "30.0": "black"}


@pytest.mark.parametrize("rows", [0, 1])
def test_builders_draw_with_hardly_any_data(rows):
    frame = curves().head(rows)
    by = Field("learner")
    for figure in [lines(frame, C, LOSS, by), bars(frame, LOSS, by), heatmap(frame, C, by, LOSS)]:
        assert "Average loss (%)" in texts(drawn(Chart("", frame, figure)))


def test_builders_write_valid_vega_lite():
    frame = curves().assign(low=0.1, high=0.4, chosen=True, part="test")
    banded = Field("loss", "Loss", percent=True, interval=("low", "high"))
    figures = [
        panels(lines(frame, C, banded, Field("learner"), marked="chosen"), frame, Field("part")),
        bars(frame, banded, Field("C"), Field("learner"), dots=True),
        heatmap(frame, C, Field("learner"), LOSS, pick=["C"]),
    ]
    for figure in figures:
        assert figure.to_dict(validate=True)["datasets"]


def test_new_numbers_leave_the_rest_of_the_spec_alone():
    """Streamlit redraws a chart from nothing, with a flicker, when more than its rows change."""

    def outline(frame):
        spec = Chart("", frame, heatmap(frame, C, Field("learner"), LOSS, pick=["C"])).spec
        return re.sub(r"data-[0-9a-f]+", "", json.dumps(layout.fit(spec, layout.SCREEN) | {"datasets": 0}))

    assert outline(curves()) == outline(curves().assign(loss=np.linspace(0, 1, 9)))


def test_records_are_strict_json():
    frame = pd.DataFrame(
        {"a": [np.nan, np.inf, 1e-17], "b": pd.array([1, None, 3], "Int64"), "c": list("xyz")}
    )
    rows = json.loads(records(frame)["values"], parse_constant=pytest.fail)
    assert [list(row.values()) for row in rows] == [[None, 1, "x"], [None, None, "y"], [1e-17, 3, "z"]]


def test_a_notebook_gets_a_picture():
    assert line_chart()._repr_svg_().startswith("<svg")


def test_unknown_formats_and_sizes_are_refused(tmp_path):
    with pytest.raises(InputError, match="svg, pdf, png, html, csv"):
        line_chart().save(tmp_path / "a.jpg")
    for size in ("poster", 0, 700, float("nan"), (5, None), (1, 2, 3)):
        with pytest.raises(InputError, match="column, page, slide"):
            line_chart().save(tmp_path / "a.svg", size)
    assert not list(tmp_path.iterdir())

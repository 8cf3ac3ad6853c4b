import altair as alt
import pandas as pd

from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.charts.toolkit.stepper import STEP, stepped

WORDS = pd.DataFrame({"place": [1, 2, 3], "word": ["first", "second", "third"]})


def chart(**steps):
    text = alt.Chart(records(WORDS)).mark_text().encode(text="word:N")
    text = text.transform_filter(f"datum.place == {STEP}")
    return Chart("Words", WORDS, stepped(alt.hconcat(text, text), "Place", **steps))


def test_a_picture_shows_the_starting_step_alone():
    picture = chart(first=1, last=3, start=2).export("svg").decode()
    assert [word for word in WORDS["word"] if f">{word}<" in picture] == ["second"]


def test_a_single_step_has_no_controls():
    assert chart(first=1, last=1).spec["params"] == [{"name": STEP, "value": 1}]

import io

import numpy as np
import pandas as pd
import pytest

from seqexplore.data.reading.reader import read
from seqexplore.data.warnings import warnings_about


@pytest.fixture
def frame():
    chance = np.random.default_rng(0)
    labels = chance.integers(0, 3, 400)
    return pd.DataFrame(
        {
            "sentence": np.arange(400) // 8,
            "word": [f"w{label}{chance.integers(9)}" for label in labels],
            "mode": chance.choice(["a", "b"], 400),
            "speed": labels + chance.normal(size=400),
            "label": np.array(["sit", "walk", "run"])[labels],
        }
    )


def only_warning(source, **options):
    (warning,) = warnings_about(read(source, **options))
    return warning


def test_informative_columns_are_not_leaks(frame):
    assert warnings_about(read(frame)) == []


def test_a_column_that_gives_the_label_away(frame):
    codes = pd.factorize(frame["label"])[0]
    for leak in (frame["label"].str.upper(), codes, codes + frame["speed"] / 100):
        assert "'status' gives the label away" in only_warning(frame.assign(status=leak))


def test_a_rare_label_does_not_make_every_column_a_leak(frame):
    assert warnings_about(read(frame.assign(label=["rare", *["O"] * 398, "rare"]))) == []


def test_features_that_give_the_label_away(frame):
    lines = [
        f"{label}\tw={word}\ty={label}\n" + "\n" * (at % 8 == 7)
        for at, _, word, *_, label in frame.itertuples()
    ]
    assert "'y=run'" in only_warning(io.StringIO("".join(lines)))


def test_repeats_across_and_within_files(frame):
    assert "2 of the 12 test sequences also stand in the train" in only_warning(frame[:320], test=frame[304:])
    doubled = pd.concat([frame, frame[:40].assign(sentence=frame["sentence"] + 100)])
    assert "5 of the 55 sequences repeat" in only_warning(doubled)


def test_too_little_to_compare(frame):
    assert "only 5 sequences" in only_warning(frame[:40])
    assert "Cut the recordings" in only_warning(frame, sequence=[])
    assert "one item" in only_warning(frame, cut=1)
    assert "Every item has the label 'x'" in only_warning(frame.assign(label="x"))


def test_suspect_labels(frame):
    assert "400 labels for 400 items" in only_warning(frame, label="speed")
    assert "'jog'" in only_warning(frame[:320], test=frame[320:].replace("run", "jog"))
    frame.loc[399, "label"] = "Walk."
    walks = (frame["label"] == "walk").sum()
    assert f"different: 'walk' ({walks}) and 'Walk.' (1). If they mean" in only_warning(frame)


def test_numbers_with_units_are_pointed_out(frame):
    assert "'speed' is read as names" in only_warning(
        frame.assign(speed=frame["speed"].map("{:.3f} m/s".format))
    )

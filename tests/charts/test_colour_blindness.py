"""The learners as readers see them who lack one of the three kinds of cone."""

from itertools import combinations

import numpy as np
import pytest

from seqexplore.charts.toolkit import theme
from seqexplore.learners.registry import FAMILIES, PAPER_LEARNERS

# Machado, Oliveira and Fernandes's matrices (2009) at full severity. They act on linear RGB.
VISIONS = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
APART = 10  # in CIELAB, where about 2 is the least that can be noticed
BUILT_IN = [name for name, each in FAMILIES.items() if each.group != "custom"]
PAPERS = [PAPER_LEARNERS, ["window-naive-bayes", "window-c45", "window-bagged-c45", "window-boosted-c45"]]


def seen(colour, vision):
    channels = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    xyz = TO_XYZ @ np.clip(VISIONS[vision] @ linear, 0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def confused(styles, vision):
    """The pairs whose colours are too alike."""
    colours = {style: seen(style.colour, vision) for style in styles}
    return [(a, b) for a, b in combinations(styles, 2) if np.linalg.norm(colours[a] - colours[b]) < APART]


@pytest.mark.parametrize(
    ("vision", "pair"),
    [
        ("protanopia", ["#ff7f0e", "#2ca02c"]),  # orange and green
        ("deuteranopia", ["#d62728", "#2ca02c"]),  # red and green
        ("tritanopia", ["#1f77b4", "#008080"]),  # blue and teal
    ],
)
def test_the_simulation_merges_colours_that_such_readers_confuse(vision, pair):
    styles = [theme.Style(colour, colour) for colour in pair]
    assert confused(styles, vision) and not confused(styles, "usual")


@pytest.mark.parametrize("vision", VISIONS)
def test_each_papers_learners_are_apart_by_colour_alone(vision):
    for names in PAPERS:
        assert not confused(list(map(theme.learner_style, names)), vision)


@pytest.mark.parametrize("vision", VISIONS)
def test_any_two_learners_whose_colours_merge_have_different_markers(vision):
    """Not dashes, since a chart of dots or bars has none."""
    pairs = confused(list(map(theme.learner_style, [*BUILT_IN, "baseline"])), vision)
    assert not [(a.title, b.title) for a, b in pairs if a.marker == b.marker]

import tomllib
from itertools import combinations

import numpy as np
import pytest

from seqexplore.charts.toolkit import theme
from seqexplore.core.disk.folders import app_folder
from seqexplore.core.limits import MAX_FILE_BYTES
from seqexplore.learners.registry import FAMILIES

CONFIG = tomllib.loads((app_folder() / ".streamlit" / "config.toml").read_text())
BUILT_IN = {name: each for name, each in FAMILIES.items() if each.group != "custom"}


def luminance(colour):
    channels = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def test_learners_differ_in_colour_and_without_it():
    styles = {name: theme.learner_style(name) for name in [*BUILT_IN, "sle", "baseline"]}
    assert len({style.colour for style in styles.values()}) == len(styles)
    for first, second in combinations(styles, 2):
        assert styles[first][2:] != styles[second][2:], (first, second)


@pytest.mark.parametrize("mode", ["light", "dark"])
def test_colours_stand_out_from_the_page(mode):
    page = luminance(CONFIG["theme"][mode]["backgroundColor"])
    for name in BUILT_IN:
        darker, lighter = sorted([page, luminance(theme.learner_style(name).colour)])
        assert (lighter + 0.05) / (darker + 0.05) > 2, name


def test_a_style_does_not_depend_on_its_company():
    assert theme.styles("learner", ["mine", "hmm"])["hmm"] == theme.styles("learner", ["hmm"])["hmm"]
    assert theme.styles("learner", ["crf", "mine"])["mine"] == theme.styles("learner", ["mine"])["mine"]
    assert theme.styles("part", ["test"])["test"] == theme.styles("part", ["train", "test"])["test"]


def test_the_server_is_private_by_default():
    assert CONFIG["server"]["address"] == "127.0.0.1"
    assert not CONFIG["browser"]["gatherUsageStats"]
    assert not CONFIG["server"]["showEmailPrompt"]
    assert CONFIG["server"]["maxUploadSize"] * 2**20 == MAX_FILE_BYTES

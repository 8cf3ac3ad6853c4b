"""Start's live example. The model's weights go to the browser, which relabels at every key and stroke."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from seqexplore.core.disk.arrays import Array
from seqexplore.experiments.first_look import FirstLook
from seqexplore.learners.looks import GREEN, VERMILION

_EXAMPLES = 40  # of each kind: mended, and as they come
_HANDS = 4  # images of each label, for typing with
_DARKEST = 16


def _file(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


_component = st.components.v2.component(
    "first_look",
    html=_file("look.html"),
    css=f".look {{--wrong: {VERMILION}; --mended: {GREEN}}}\n{_file('look.css')}",
    js=_file("model.js") + _file("look.js"),
)


def show_first_look(look: FirstLook, heading: str) -> None:
    """`heading` says what the images are."""
    _component(key=f"first-look-{look.test.about.title}", data={**_content(look), "heading": heading})


@cache
def _content(look: FirstLook) -> dict[str, Any]:
    test, about = look.test, look.test.about
    images, codes = np.asarray(test.X.numbers), test.labels.codes

    def example(number: int) -> list[dict[str, Any]]:
        items = range(*test.X.offsets[number : number + 2])
        return [{"ink": _text(images[item]), "truth": int(codes[item])} for item in items]

    return {
        "model": {name: each.round(5).tolist() for name, each in look.model._asdict().items()},
        "labels": list(map(str, test.labels.values)),
        "shape": about.image_shape,
        "darkest": _DARKEST,
        "hasGreys": bool((images % 1).any()),
        "nouns": {"item": about.item_noun, "sequence": about.sequence_noun},
        "mended": list(map(example, look.mended[:_EXAMPLES])),
        "any": list(map(example, range(min(len(test), _EXAMPLES)))),  # they are in random order already
        "hands": [
            list(map(_text, images[codes == code][:_HANDS])) for code in range(len(test.labels.values))
        ],
        "overall": look.overall(),
    }


def _text(image: Array) -> str:
    """A letter for each pixel, from a for none to q for full ink."""
    return (ord("a") + (image * _DARKEST).round()).astype(np.uint8).tobytes().decode()

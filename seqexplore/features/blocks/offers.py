"""The encoders and files that a server's owner offers. On a server, no other name is fetched or opened.

The rule holds for the whole process, so it does not matter whether a name came in a link, a spec or a
study, nor which thread meets it.
"""

import json
import os
import re
import threading
from contextlib import suppress
from pathlib import Path

from seqexplore.core.disk.files import write_file
from seqexplore.core.disk.folders import home
from seqexplore.core.errors import InputError

VARIABLES = {"embeddings": "SEQEXPLORE_EMBEDDINGS", "word_lists": "SEQEXPLORE_WORD_LISTS"}

serving = threading.Event()  # set as the app's server starts
in_lessons: set[str] = set()  # what the owner's lesson files name, which needs no offer
_writing = threading.Lock()


def located(parameter: str, name: str) -> str:
    """The path or the hub name that a value of `embeddings` or `word_lists` stands for."""
    offers = offered(parameter)
    if name in offers and (serving.is_set() or not os.path.exists(name)):
        return offers[name]
    if serving.is_set() and name not in in_lessons:
        remedy = f"Choose among: {', '.join(offers)}. The" if offers else "The"
        raise InputError(
            f"This server does not offer “{name}” as {parameter.replace('_', ' ')}. {remedy} server's owner "
            "can offer more, on the Sweep page under “Feature blocks”."
        )
    return os.path.expanduser(name)


def offered(parameter: str) -> dict[str, str]:
    """Each name that visitors see, with what it stands for. A name shows no folder."""
    listed = filter(None, map(str.strip, os.environ.get(VARIABLES[parameter], "").split(",")))
    return withdrawable(parameter) | dict(map(name_and_place, listed))


def name_and_place(source: str) -> tuple[str, str]:
    path = os.path.abspath(os.path.expanduser(source))
    name = re.sub("[,+]", "_", Path(path).name)  # those two part the names in a link
    return (name, path) if os.path.exists(path) else (source, source)


def withdrawable(parameter: str) -> dict[str, str]:
    """What was offered in the app, and not by a variable."""
    return _kept().get(parameter, {})


def set_offer(parameter: str, name: str, place: str | None) -> None:
    """Offer something from now on, or with None withdraw it."""
    with _writing:
        kept = _kept()
        offers = kept.get(parameter, {}) | {name: place}
        kept[parameter] = {name: place for name, place in offers.items() if place}
        write_file(_file(), json.dumps(kept, indent=1).encode())


def _file() -> Path:
    return home() / "offered.json"


def _kept() -> dict[str, dict[str, str]]:
    with suppress(OSError, ValueError, AttributeError):  # a damaged file offers nothing
        kept = json.loads(_file().read_bytes())
        return {key: {name: str(place) for name, place in each.items()} for key, each in kept.items()}
    return {}

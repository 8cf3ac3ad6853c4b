"""The library's messages, as a page shows them.

A message names a fault and then its remedies. Some of those are for a programmer, or for whoever has
the server's files. Someone at a browser can use neither, and should not learn where the files are.
"""

import re

from seqexplore.core.disk.folders import home, without_folders
from seqexplore.core.wording import upper_first
from seqexplore.ui.session.owner import is_owner

_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_EXAMPLE_IN_PYTHON = re.compile(r", as in \w+[(.].*(?=\.$)")
_CALL = re.compile(r"\w\((\)|results\)|Spec\()")  # narrow, since a column may be called weight(kg)
_SETTING = re.compile(r"SEQEXPLORE_|pip install|dask scheduler")
_ASK = "Whoever started this app can mend that, and sees the details on this page."


def for_the_page(message: str) -> str:
    message = without_folders(message, [home() / "uploads"])  # an upload is known by its name alone
    fault, *rest = _SENTENCE_END.split(message)
    rest = list(filter(None, map(_without_python, rest)))
    if is_owner() or (without_folders(message) == message and not _SETTING.search(message)):
        return " ".join([fault, *rest])
    consequences = [sentence for sentence in rest if "only until" in sentence]
    return " ".join([without_folders(fault), *consequences, _ASK])


def _without_python(sentence: str) -> str:
    """The sentence's other remedies, if it has any."""
    remedies = _EXAMPLE_IN_PYTHON.sub("", sentence).removesuffix(".").split(", or ")
    kept = ", or ".join(remedy for remedy in remedies if not _CALL.search(remedy))
    return kept and upper_first(kept) + "." * sentence.endswith(".")

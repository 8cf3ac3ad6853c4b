"""What people call their columns. Within a list, earlier names are preferred."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache


def _words(*lines: str) -> list[str]:
    return " ".join(lines).split()


LABEL = _words(
    "label goldlabel truelabel gold target nertag ner namedentity netag ne biotag bio iobtag iob iob2",
    "entity tag class y state activity stage somelabel upos postag pos xpos chunktag chunk",
    "category annotation output structure labelid",
)
PLAIN_LABEL = LABEL[:4]
LETTER = _words("letter char character grapheme")
TOKEN = [*_words("token word form wordform orth"), *LETTER, *_words("symbol residue aminoacid text")]
_NUMBERED = ("id", "", "no", "nr", "num", "number", "idx", "index")
# Every one of these that a table has is part of the key: sentence numbers often restart in each document.
SEQUENCE = [
    f"{noun}{ending}"
    for noun in _words(
        "sequence seq sentence sent utterance document doc recording session series trial episode",
        "trajectory protein subject participant patient",
    )
    for ending in _NUMBERED
]
# Whose a sequence is. Sequences with one owner are a group, which stays on one side of a split.
OWNER = [
    f"{noun}{ending}"
    for noun in _words(
        "subject subj participant patient volunteer person speaker writer author user document doc file group"
    )
    for ending in (*_NUMBERED, "name")
]
GROUP = _words(
    "id sid qid wordid group groupid run runid user userid device machine station file filename chain"
)
ORDER = _words(
    "position time timestamp t step timestep frame date datetime index idx row rowid tokenid tokenindex",
    "tokenidx tokenno wordindex wordno order offset start end no unnamed0",
)
SPLIT = _words("split set part partition subset")
BY_PRODUCT = _words("lemma feat head misc pred predicted prediction")
ANNOTATION = [*LABEL, *BY_PRODUCT, *_words("deprel dep tagid")]
REMARK = _words("note comment remark source url annotator fold")

PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}

_KNOWN = {*LABEL, *TOKEN, *SEQUENCE, *GROUP, *ORDER, *SPLIT, *ANNOTATION}
# What a name of several words stands for, unless it is known as it is. The first match counts.
_PHRASES = {
    "pred": re.compile(r"pred(icted)? (label|tag|class)s?"),
    "labelid": re.compile(r"(label|activity) (id|code)s?"),
    "somelabel": re.compile(r"(\w+ ){1,2}(label|tag)s?|(label|activity|class) names?"),
    "time": re.compile(r"(time|time ?stamp|elapsed) ([mun]?s|sec|seconds|utc)"),
}


def key(name: str) -> str:
    """'Sentence #', 'sentence' and 'SENTENCE' are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def is_among(name: str, known: Iterable[str]) -> bool:
    return any(form in known for form in _forms(name[:80]))


@lru_cache(maxsize=4096)
def _forms(name: str) -> tuple[str, ...]:
    name = re.sub(r"\s*[(\[].*[)\]]$", "", name)  # 'time (s)'
    plain = key(name)
    forms = (plain, plain[:-1]) if len(plain) > 3 and plain.endswith("s") else (plain,)
    if _KNOWN.intersection(forms):
        return forms
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().casefold()
    return next(((meant,) for meant, phrase in _PHRASES.items() if phrase.fullmatch(words)), forms)


def matching(names: Sequence[str], known: Sequence[str]) -> list[str]:
    """The names that are known, the preferred first."""
    found = [name for name in names if is_among(name, known)]
    return sorted(found, key=lambda name: next(at for at, each in enumerate(known) if is_among(name, [each])))


def count_known(cells: Iterable[str]) -> int:
    return len({key(cell) for cell in cells if len(cell) > 1 and is_among(cell, _KNOWN)})

"""What people call their columns. Within a list, earlier names are preferred."""

import re
from collections.abc import Iterable, Sequence


def _words(*lines: str) -> list[str]:
    return " ".join(lines).split()


LABEL = _words(
    "label goldlabel truelabel gold target nertag ner netag ne biotag bio iobtag iob iob2 entity tag class y",
    "state activity stage upos postag pos xpos chunktag chunk category annotation output structure",
)
LETTER = _words("letter char character grapheme")
TOKEN = [*_words("token word form wordform"), *LETTER, *_words("symbol residue aminoacid text")]
# Every one of these that a table has is part of the key: sentence numbers often restart in each document.
SEQUENCE = [
    f"{noun}{ending}"
    for noun in _words(
        "sequence seq sentence sent utterance document doc recording session series trial episode",
        "trajectory protein subject participant patient",
    )
    for ending in ("id", "", "no", "nr", "num", "number", "idx", "index")
]
GROUP = _words(
    "id sid qid wordid group groupid run runid user userid device machine station file filename chain"
)
ORDER = _words(
    "position time timestamp t step timestep frame date datetime index idx row rowid tokenid tokenindex",
    "tokenidx tokenno wordindex wordno order offset start end no unnamed0",
)
SPLIT = _words("split set part partition subset")
ANNOTATION = [*LABEL, *_words("lemma feat head deprel dep misc labelid tagid pred predicted prediction")]
REMARK = _words("note comment remark source url annotator fold")

PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}

_KNOWN = {*LABEL, *TOKEN, *SEQUENCE, *GROUP, *ORDER, *SPLIT, *ANNOTATION}


def key(name: str) -> str:
    """'Sentence #', 'sentence' and 'SENTENCE' are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def is_among(name: str, known: Iterable[str]) -> bool:
    plain = key(re.sub(r"\s*[(\[].*[)\]]$", "", name[:80]))  # 'time (s)'
    return plain in known or (len(plain) > 3 and plain.endswith("s") and plain[:-1] in known)


def matching(names: Sequence[str], known: Sequence[str]) -> list[str]:
    """The names that are known, the preferred first."""
    found = [name for name in names if is_among(name, known)]
    return sorted(found, key=lambda name: next(at for at, each in enumerate(known) if is_among(name, [each])))


def count_known(cells: Iterable[str]) -> int:
    return len({key(cell) for cell in cells if len(cell) > 1 and is_among(cell, _KNOWN)})

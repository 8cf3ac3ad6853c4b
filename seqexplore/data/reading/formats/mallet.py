"""The rows of MALLET's SimpleTagger: the word, any number of features, and the label."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from seqexplore.data.reading.input_file import InputFile, split_words
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.parsing.separators import SPAN_TAG
from seqexplore.data.reading.raw_table import Format, RawTable, Row, distinct_names, tabulate

_MOST_FEATURES = 200
_FEATURE = re.compile(r"[^a-z]*[A-Z]{2}[^a-z]*|.*\w[=_@].*")  # CAPITALIZED or suffix=ing, and not a word


def recognise(source: InputFile) -> str | None:
    if any("\t" in line or ("," in line[1:-3] and " " not in line) for line in source.sample):
        return None
    rows = [split_words(line) for line in source.sample if not line.startswith(("#", "-DOCSTART-"))]
    between = [cell for row in rows for cell in row[1:-1]]
    if not between or min(map(len, rows)) < 2 or "\n\n" not in source.text.strip("\n"):
        return None
    uneven = len(rows) - max(Counter(map(len, rows)).values())
    # CoNLL with a broken line, or with spaces in its tokens or labels, is uneven too.
    if uneven < max(2, len(rows) / 10) or any(map(SPAN_TAG.fullmatch, between)):
        return None
    labels = {row[-1] for row in rows}
    if len(labels) >= len({row[0] for row in rows}) or any("=" in label[1:] for label in labels):
        return None
    named = sum(bool(_FEATURE.fullmatch(cell[:80])) for cell in between) >= 0.95 * len(between)
    return "lines hold any number of features, then a label" if named or _repeat(between) else None


def _repeat(cells: list[str]) -> bool:
    return len(set(cells)) <= len(cells) / 10


def read(source: InputFile) -> RawTable:
    end = None if source.options.unlabelled else -1
    counts = Counter(name for _, line in source.lines() for name in _features(split_words(line)[1:end]))
    kept = [name for name, _ in counts.most_common(_MOST_FEATURES)]
    if len(kept) < len(counts):
        source.report.note(
            f"Of its {len(counts):,} features, the commonest {_MOST_FEATURES} are used. "
            "Save it with the label first, as for CRFsuite, to use them all."
        )

    def rows() -> Iterator[Row]:
        for number, line in source.lines():
            words = split_words(line)
            if len(words) == 1 and end:
                raise source.report.error(number, "the line has one word. Put its label after it.")
            features = _features(words[1:end])
            yield number, words and [words[0], *(features.get(name, "no") for name in kept), words[-1]]

    token, *columns, label = distinct_names(["token", *kept, "label"])
    table = tabulate(source.report, [token, *columns, label], rows())
    return replace(
        table,
        cells=table.cells if end else table.cells.drop(columns=label),
        grouped=True,
        defaults=ReadOptions(
            token=token, label=label if end else None, features=tuple(columns), nominal=tuple(columns)
        ),
        offered=defaultdict(lambda: lambda: "no"),  # another file's feature, which no item here has
    )


def _features(words: list[str]) -> dict[str, str]:
    """Each becomes a column: suffix=ing has the value ing, and CAPITALIZED the value yes."""
    return {name or word: value or "yes" for word in words for name, _, value in [word.partition("=")]}


FORMAT = Format("MALLET rows", recognise, read)

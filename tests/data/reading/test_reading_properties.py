"""Whatever independent writers save comes back the same, and no damage escapes as another exception."""

import contextlib
import csv
import io
import json
import random
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqexplore.core.errors import InputError
from seqexplore.data.reading.formats.registry import FORMATS
from seqexplore.data.reading.preview import first_items
from seqexplore.data.reading.reader import read
from seqexplore.data.reading.unlabelled import read_unlabelled
from seqexplore.data.warnings import warnings_about

SAMPLES = sorted((Path(__file__).parents[2] / "inputs").glob("[!.]*_*"))
TRICKY = [
    "NA",
    "null",
    "007",
    "1.10",
    '"',
    '""',
    "'",
    ",",
    ";",
    "#",
    "%",
    "?",
    "\\",
    "=x",
    "\u00a0",
    "a\u2028b",
]
LETTERS = st.characters(exclude_categories=["Cs", "Cc", "Cn"], exclude_characters=" \ufeff")
WORDS = st.sampled_from(TRICKY) | st.text(LETTERS, min_size=1, max_size=4)
TAGS = WORDS.filter(lambda tag: tag != "_" and "/" not in tag)
CORPORA = st.lists(st.lists(st.tuples(WORDS, TAGS), min_size=1, max_size=4), min_size=1, max_size=4)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)


def rows_of(corpus):
    return [["sentence", "token", "label"], *([n, *item] for n, items in enumerate(corpus) for item in items)]


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode()


def as_lines(corpus, line, between="\n", after="\n\n"):
    return "".join(
        between.join(line(n, *item) for n, item in enumerate(s, 1)) + after for s in corpus
    ).encode()


def as_records(corpus):
    return [{"tokens": [token for token, _ in items], "tags": [tag for _, tag in items]} for items in corpus]


def as_arff(corpus):
    def quoted(value):
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"

    head = (
        "@relation r\n@attribute sentence numeric\n@attribute token string\n@attribute label string\n@data\n"
    )
    return (head + "".join(f"{n},{quoted(a)},{quoted(b)}\n" for n, a, b in rows_of(corpus)[1:])).encode()


def as_xlsx(corpus):
    book = openpyxl.Workbook()
    for row in rows_of(corpus):
        book.active.append(row)
        for cell in book.active[book.active.max_row][1:]:
            cell.data_type = "s"
    book.save(saved := io.BytesIO())
    return saved.getvalue()


# In a tiny file, 1.10 could be a measurement, "" an empty cell, and a word above numbers a header.
BARE_COLUMNS = {"format": "conll", "header": False, "quoted": False, "token": "column 1"}
# Formats with no header are named, since a file of one odd word could be any of them.
WRITERS = {
    "csv": (lambda corpus: as_csv(rows_of(corpus)), {}),
    "quoted": (lambda corpus: as_csv(rows_of(corpus), delimiter=";", quoting=csv.QUOTE_ALL), {}),
    "tsv": (lambda corpus: as_csv(rows_of(corpus), delimiter="\t"), {}),
    "lists": (lambda corpus: pd.DataFrame(as_records(corpus)).to_csv().encode(), {}),
    "json": (lambda corpus: json.dumps(as_records(corpus), indent=1).encode(), {}),
    "jsonl": (
        lambda corpus: "\n".join(json.dumps(r, ensure_ascii=False) for r in as_records(corpus)).encode(),
        {},
    ),
    "arff": (as_arff, {}),
    "xlsx": (as_xlsx, {}),
    "conllu": (lambda corpus: as_lines(corpus, lambda n, a, b: f"{n}\t{a}\t_\t{b}" + "\t_" * 6), {}),
    "conll": (lambda corpus: as_lines(corpus, lambda _, a, b: f"{a}\t{b}"), BARE_COLUMNS),
    "word-tag": (lambda corpus: as_lines(corpus, lambda _, a, b: f"{a}/{b}", " "), {"format": "word-tag"}),
}


@pytest.mark.parametrize("name", WRITERS)
@given(corpus=CORPORA)
def test_a_corpus_comes_back_the_same(name, corpus):
    write, options = WRITERS[name]
    found = read(io.BytesIO(write(corpus)), **options)
    assert [list(zip(*pair, strict=True)) for pair in zip(found.tokens, found.y, strict=True)] == corpus


@given(rows=st.lists(st.tuples(NUMBERS, NUMBERS), min_size=1, max_size=6), mark=st.sampled_from(".,"))
def test_numbers_come_back_to_the_last_digit(rows, mark):
    cells = [[1, *(repr(number).replace(".", mark) for number in row), "x"] for row in rows]
    found = read(io.BytesIO(as_csv([["seq", "a", "b", "label"], *cells], delimiter=";")))
    assert found.X.numbers.tolist() == list(map(list, rows))


@given(items=st.lists(st.dictionaries(WORDS, NUMBERS, min_size=1, max_size=3), min_size=1, max_size=4))
def test_weighted_features_come_back_the_same(items):
    def escaped(name):
        return name.replace("\\", "\\\\").replace(":", "\\:")

    lines = [
        "\t".join(["X", *(f"{escaped(name)}:{weight!r}" for name, weight in item.items())]) for item in items
    ]
    assert read(io.StringIO("\n".join(lines)), format="crfsuite").X[0] == items
    numbered = [{str(index): weight for index, weight in enumerate(item.values(), 1)} for item in items]
    lines = [
        " ".join(["1 qid:1", *(f"{index}:{weight!r}" for index, weight in item.items())]) for item in numbered
    ]
    assert read(io.StringIO("\n".join(lines))).X[0] == numbered


def damaged(data, chance):
    pieces = [
        *(bytes([sign]) for sign in b"\"',;:\t\n {}[]#\\/=0\xff\0"),
        b"\n\n",
        b"null",
        b"1e999",
        b"\\ud800",
    ]
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 0, 1, 1, 3, 20, len(data)])
        data = data[:start] + chance.choice([b"", chance.choice(pieces), data[start:end] * 2]) + data[end:]
    return data


def use(data, **options):
    with contextlib.suppress(InputError):
        assert read_unlabelled(io.BytesIO(data), **options).inputs.n_items
    try:
        corpus = read(io.BytesIO(data), **options)
    except InputError as error:
        assert str(error).encode().endswith(b".")
    else:
        assert corpus.X.lengths.all() and len(corpus.labels.codes) == corpus.X.n_items
        assert len(first_items(corpus)) and all(warnings_about(corpus))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_damaged_or_mistaken_file_gives_a_corpus_or_our_own_error(sample):
    chance = random.Random(sample.name)
    for _ in range(10):
        use(damaged(sample.read_bytes(), chance))
    for name in chance.sample(list(FORMATS), 3):
        use(sample.read_bytes(), format=name)

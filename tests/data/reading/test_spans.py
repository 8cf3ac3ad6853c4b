"""Exports of annotation tools, in the shapes that each of them writes."""

import csv
import io
import json

import pandas as pd
import pytest

from seqexplore.core.errors import InputError
from seqexplore.data.reading.parsing.words import split_text
from seqexplore.data.reading.reader import examine, read

TEXTS = ["Rain fell.", "Ann left Port Alder, too"]
TOKENS = [["Rain", "fell", "."], ["Ann", "left", "Port", "Alder", ",", "too"]]
LABELS = [["O"] * 3, ["B-PER", "O", "B-LOC", "I-LOC", "O", "O"]]
SPANS = [[], [[0, 3, "PER"], [9, 19, "LOC"]]]
PLACES = [[(0, 4), (5, 9), (9, 10)], [(0, 3), (4, 8), (9, 13), (14, 19), (19, 20), (21, 24)]]


def lines(*records):
    return "\n".join(map(json.dumps, records))


def each(shape, dump=lambda records: lines(*records)):
    return dump([shape(at, text, spans) for at, (text, spans) in enumerate(zip(TEXTS, SPANS, strict=True))])


def objects(spans, keys="start end label", **more):
    return [dict(zip(keys.split(), span, strict=True)) | more for span in spans]


def studio(text, spans):
    return [{"start": a, "end": b, "text": text[a:b], "labels": [kind]} for a, b, kind in spans]


def task(text, spans, **more):
    results = [{"value": value, "from_name": "label", "type": "labels"} for value in studio(text, spans)]
    return {"completed_by": 1, "result": results, "was_cancelled": False} | more


def sheet(rows):
    writer = csv.DictWriter(saved := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return saved.getvalue()


def reading(content, **options):
    return examine(io.StringIO(content), **options)


def spacy_2(at, text, spans):
    pairs = zip(TOKENS[at], LABELS[at], strict=True)
    tokens = [{"id": 0, "orth": word, "space": " ", "tag": "X", "ner": tag} for word, tag in pairs]
    return {"id": at, "paragraphs": [{"raw": text, "sentences": [{"tokens": tokens, "brackets": []}]}]}


EXPORTS = {
    "doccano 1.0": each(lambda n, t, s: {"id": n, "text": t, "meta": {}, "labels": s}),
    "doccano 1.4": each(lambda n, t, s: {"id": n, "data": t, "label": s}),
    "doccano with comments": each(lambda n, t, s: {"id": n, "text": t, "label": s, "Comments": ["hm"]}),
    "doccano with relations": each(
        lambda n, t, s: {
            "text": t,
            "entities": objects(s, "start_offset end_offset label", id=7),
            "relations": [{"id": 1, "from_id": 7, "to_id": 8, "type": "left"}] if s else [],
        }
    ),
    "doccano as CSV": each(lambda n, t, s: {"id": n, "text": t, "label": s}, sheet),
    "Label Studio": each(
        lambda n, t, s: {
            "id": n,
            "annotations": [task(t, s)],
            "predictions": [task(t, [[0, 1, "WRONG"]])],
            "file_upload": "a-long-name-of-the-file-that-was-uploaded.txt",
            "data": {"story": t},
            "created_at": "2031-04-01T10:00:00.000000Z",
        },
        json.dumps,
    ),
    "Label Studio, minimal": each(
        lambda n, t, s: {"text": t, "id": n, "annotator": 1} | ({"ner": studio(t, s)} if s else {}),
        json.dumps,
    ),
    "Label Studio as CSV": each(
        lambda n, t, s: {"annotator": 1, "label": json.dumps(studio(t, s)) if s else "", "text": t}, sheet
    ),
    "Prodigy with no tokens": each(lambda n, t, s: {"text": t, "spans": objects(s), "answer": "accept"}),
    "spaCy pairs": each(lambda n, t, s: [t, {"entities": s}], json.dumps),
    "spaCy pairs on lines": each(lambda n, t, s: [t, {"entities": s}]),
    "NER Annotator": each(
        lambda n, t, s: [t, {"entities": s}],
        lambda pairs: json.dumps({"classes": ["PER", "LOC"], "annotations": [*pairs, None]}),
    ),
    "spaCy documents": each(
        lambda n, t, s: {"text": t, "ents": objects(s), "tokens": objects(PLACES[n], "start end", tag="X")}
    ),
    "spaCy span groups": each(lambda n, t, s: {"text": t, "spans": {"sc": objects(s)}}),
    "spaCy 2": each(spacy_2, json.dumps),
    "words beside spans": each(lambda n, t, s: {"text": t, "tokens": TOKENS[n], "entities": objects(s)}),
    "spans of tokens": each(
        lambda n, t, s: {"tokens": TOKENS[n], "entities": objects([[0, 1, "PER"], [2, 4, "LOC"]] * n)}
    ),
    "spans of tokens, the last included": each(
        lambda n, t, s: {"tokenized_text": TOKENS[n], "ner": [[0, 0, "PER"], [2, 3, "LOC"]] * n}
    ),
    "columns of spans": each(
        lambda n, t, s: {
            "text": t,
            "entities": {key: [span[at] for span in s] for at, key in enumerate(["start", "end", "label"])},
        }
    ),
    "Dataturks": each(
        lambda n, t, s: {
            "content": t,
            "annotation": [
                {"label": [kind], "points": [{"start": a, "end": b - 1, "text": t[a:b]}]} for a, b, kind in s
            ],
        }
    ),
    "spaces inside the spans": each(
        lambda n, t, s: {"text": t, "label": [[0, 4, "PER"], [8, 19, "LOC"]] * n}
    ),
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_each_tools_export(tool):
    corpus = reading(EXPORTS[tool]).corpus
    assert (corpus.tokens, corpus.y, corpus.X.kind) == (TOKENS, LABELS, "words")


def test_one_record_and_a_data_frame():
    for source in (
        io.StringIO(json.dumps({"text": TEXTS[1], "label": SPANS[1]}, indent=1)),
        io.StringIO(json.dumps({"data": {"text": TEXTS[1]}, "annotations": [task(TEXTS[1], SPANS[1])]})),
        io.StringIO(json.dumps([TEXTS[1], {"entities": SPANS[1]}])),
    ):
        assert read(source).y == LABELS[1:]
    assert read(pd.DataFrame({"text": TEXTS, "spans": map(objects, SPANS)})).y == LABELS


def test_one_of_two_texts_can_be_named():
    content = lines({"text": "A title", "Body2": "Ann left", "label": [[0, 3, "PER"]]})
    corpus = reading(content, token="Body2").corpus
    assert (corpus.tokens, corpus.y) == ([["Ann", "left"]], [["B-PER", "O"]])


def test_words_and_punctuation():
    text = "He paid -1,000.50 (U.S.) in Paris, don't e-mail a.bc@x.org... 👩‍👧 🇫🇷❤️ हिन्दी। 青河"
    tokens = "He paid -1,000.50 ( U.S. ) in Paris , don't e-mail a.bc@x.org ... 👩‍👧 🇫🇷 ❤️ हिन्दी । 青 河"
    assert split_text(text) == tokens.split()
    assert split_text("<s>1<2 <unk>.</s>") == ["<s>", "1", "<", "2", "<unk>", ".", "</s>"]


def test_a_span_splits_a_word_but_not_a_token_of_the_file():
    record = {"text": "pro-Alder ferries", "spans": objects([[4, 9, "LOC"]])}
    split = reading(lines(record))
    assert (split.corpus.tokens, split.corpus.y) == ([["pro-", "Alder", "ferries"]], [["O", "B-LOC", "O"]])
    given = reading(lines(record | {"tokens": [{"text": "pro-Alder"}, {"text": "ferries"}]}))
    assert given.corpus.y == [["B-LOC", "O"]]
    assert given.notes == ["Spans widened to whole tokens: 1, on line 1."]


def test_of_overlapping_spans_the_longest_is_kept_and_neighbours_stay_apart():
    spans = [[0, 5, "LOC"], [0, 12, "ORG"], [13, 16, "ORG"], [13, 16, "ORG"]]
    found = reading(lines({"text": "Alder Bakery Inn", "label": spans}))
    assert found.corpus.y == [["B-ORG", "I-ORG", "B-ORG"]]
    assert found.notes == ["Overlapping spans left out, the longest kept: 1, on line 1."]


@pytest.mark.parametrize("span", [[3, 8, "LOC"], [5, 10, "LOC"], {"start": 9, "end": 14, "text": "Alder"}])
def test_emoji_do_not_shift_a_span_however_they_were_counted(span):
    span = span | {"labels": ["LOC"]} if isinstance(span, dict) else span
    corpus = reading(lines({"text": "🚢🚢 Alder by sea", "label": [span]})).corpus
    assert (corpus.tokens[0][2], corpus.y) == ("Alder", [["O", "O", "B-LOC", "O", "O"]])


def test_rejected_records_and_second_annotators_are_left_out_and_counted():
    def record(who, spans, answer="accept", at=1):
        fields = {"text": TEXTS[at], "_input_hash": at, "_annotator_id": who}
        return fields | {"spans": objects(spans), "answer": answer}

    first, second = SPANS[1]
    records = [record("a", [], "reject", 0), record("a", [first]), record("b", []), record("a", [second])]
    found = reading(lines(*records))
    assert found.corpus.y == LABELS[1:]
    assert found.notes == [
        "Rejected or ignored records skipped: 1, on line 1.",
        "Second annotators' versions of a text left out, the first kept: 1, on line 3.",
        "Further records of a text merged into its first: 1, on line 4.",
    ]
    text = TEXTS[1]
    tasks = [task(text, [], was_cancelled=True), task(text, [first]), task(text, SPANS[1], ground_truth=True)]
    full = [{"data": {"text": TEXTS[0]}, "annotations": []}, {"data": {"text": text}, "annotations": tasks}]
    minimal = [
        {"id": 1, "text": TEXTS[0]},
        {"id": 2, "text": text, "annotator": 1, "label": studio(text, SPANS[1])},
        {"id": 2, "text": text, "annotator": 2, "label": studio(text, [first])},
    ]
    for export in (full, minimal):
        found = reading(json.dumps(export))
        assert found.corpus.y == LABELS[1:]
        assert [note.split()[0] for note in found.notes] == ["Texts", "Second"]


def test_spacy_documents_keep_their_sentences_and_their_tags():
    tokens = [{"start": a, "end": b, "pos": pos} for a, b, pos in [(0, 2, "V"), (2, 3, "P"), (4, 7, "N")]]
    document = {"text": "Go. Ann", "sents": objects([(0, 3), (4, 7)], "start end"), "tokens": tokens}
    assert reading(lines(document)).corpus.y == [["V", "P"], ["N"]]
    with_names = lines(document | {"ents": objects([[4, 7, "PER"]])})
    assert reading(with_names).corpus.y == [["O", "O"], ["B-PER"]]
    assert reading(with_names, label="pos").corpus.y == [["V", "P"], ["N"]]


def test_spans_that_come_late_or_beside_a_list_of_labels():
    late = lines(
        *[{"text": "Rain", "answer": "accept"}] * 2500, {"text": "Ann", "spans": objects(SPANS[1][:1])}
    )
    assert reading(late).corpus.y[-2:] == [["O"], ["B-PER"]]
    both = {"tokens": ["Ann", "left"], "tags": ["N", "V"], "spans": objects([[0, 1, "PER"]])}
    assert reading(lines(both, both)).corpus.y[0] == ["N", "V"]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": "Ann", "label": [[0, 3, "PER"], [1]]}, "line 2: .* is not a span"),
        ({"text": "Ann", "label": studio("Bob", [[0, 3, "PER"]])}, "line 2: .* said to be 'Bob'"),
        ({"label": [[0, 3, "PER"]]}, "line 2: there are spans, but no text"),
        ({"text": "Ann", "label": "PER"}, "line 2: 'label' is not a list of spans"),
    ],
)
def test_a_broken_record_is_named(record, message):
    with pytest.raises(InputError, match=message):
        reading(lines({"text": TEXTS[1], "label": SPANS[1]}, record))


def test_a_broken_first_span_does_not_leave_only_the_entities_read():
    good = {"text": TEXTS[1], "label": studio(TEXTS[1], SPANS[1])}
    with pytest.raises(InputError, match=r"line 1: .* is not a span"):
        reading(lines(good | {"label": [good["label"][0] | {"start": None}]}, good))


WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue|coarseValue
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value
#T_RL=webanno.custom.Link|kind|BT_webanno.custom.Thing


#Text=Alder Bakery Ann Bob pro-Alder _
1-1 0-5 Alder NNP _ *[1]|* ORG\\_X[1]|LOC _ _
1-2 6-12 Bakery NNP _ *[1] ORG\\_X[1] owns 1-3
1-3 13-16 Ann NNP _ * PER _ _
1-4 17-20 Bob NNP _ * PER _ _
1-5 21-30 pro-Alder JJ _ _ _ _ _
1-5.1 25-30 Alder _ _ * LOC _ _
1-6 31-32 \\_ SYM _ _ _ _ _
"""


def test_webanno_with_layers_and_stacked_and_sub_token_spans():
    content = "\n".join(x if x[:1] == "#" else x.replace(" ", "\t") for x in WEBANNO.split("\n"))
    found = reading(content)
    assert found.corpus.X[0] == ["Alder", "Bakery", "Ann", "Bob", "pro-Alder", "_"]
    assert found.corpus.y == [["B-ORG_X", "I-ORG_X", "B-PER", "B-PER", "B-LOC", "O"]]
    assert all(word in " ".join(found.notes) for word in ("Overlapping", "widened", "Relations"))
    assert reading(content, label="POS").corpus.y == [["NNP"] * 4 + ["JJ", "SYM"]]

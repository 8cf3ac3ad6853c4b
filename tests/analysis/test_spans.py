"""Every scheme's spans against seqeval, and its legal paths against writing out all sets of spans."""

from itertools import product

import numpy as np
import pytest
from seqeval import scheme as peer

from seqexplore.analysis.spans import find_spans, is_bio, legal_transitions
from seqexplore.core.disk.arrays import offsets_of
from seqexplore.data.column import Column

SCHEMES = ["IOB2", "IOB1", "IOE2", "IOE1", "IOBES", "BILOU", "BMES"]


def layouts(length, kinds, start=0):
    """Every set of spans (kind, first, end) in a sequence of this length."""
    if start == length:
        yield []
        return
    yield from layouts(length, kinds, start + 1)
    for kind, end in product(kinds, range(start + 1, length + 1)):
        for rest in layouts(length, kinds, end):
            yield [(kind, start, end), *rest]


def written(spans, length, scheme):
    labels = ["O"] * length
    starts, ends = ({(span[0], span[side]) for span in spans} for side in (1, 2))
    for kind, first, end in spans:
        marks = ["I"] * (end - first)
        if scheme == "IOB2" or (scheme == "IOB1" and (kind, first) in ends):
            marks[0] = "B"
        if scheme == "IOE2" or (scheme == "IOE1" and (kind, end) in starts):
            marks[-1] = "E"
        if letters := {"IOBES": "BIES", "BILOU": "BILU", "BMES": "BMES"}.get(scheme):
            marks = letters[3] if len(marks) == 1 else letters[0] + letters[1] * (len(marks) - 2) + letters[2]
        labels[first:end] = [f"{mark}-{kind}" if kind else mark for mark in marks]
    return labels


def coded(sequences):
    column = Column.of("label", [label for each in sequences for label in each])
    return column.codes, offsets_of(map(len, sequences)), column.values


def legal_paths(legal, names, length):
    return {
        tuple(names[code] for code in path)
        for path in product(range(len(names)), repeat=length)
        if legal[[-2, *path[:-1], -1], [*path, path[-1]]].all()
    }


@pytest.mark.parametrize("kinds", [["X", "Y-Z"], [""]])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_spans_are_read_as_they_were_written(scheme, kinds):
    every = list(layouts(4, kinds))
    sequences = [written(spans, 4, scheme) for spans in every]
    labels, offsets, names = coded(sequences)
    assert is_bio(names)
    found = find_spans(labels, offsets, names)
    ours = [(names[labels[first]][2:], first, last + 1) for first, last, _ in zip(*found, strict=True)]
    assert ours == [(kind, 4 * i + a, 4 * i + b) for i, spans in enumerate(every) for kind, a, b in spans]
    # seqeval has no BMES, and its strict IOE1 drops a span of one item that is marked E.
    if kinds[0] and scheme not in ("BMES", "IOE1"):
        theirs = peer.Entities(sequences, getattr(peer, scheme)).entities
        assert ours == [
            (e.tag, 4 * e.sent_id + e.start, 4 * e.sent_id + e.end) for each in theirs for e in each
        ]


@pytest.mark.parametrize("kinds", [["X", "Y"], [""]])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_legal_paths_are_those_that_the_scheme_can_write(scheme, kinds):
    labels, offsets, names = coded([written(spans, 4, scheme) for spans in layouts(4, kinds)])
    legal = legal_transitions(labels, offsets, names)
    for length in (1, 2, 3):
        expected = {tuple(written(spans, length, scheme)) for spans in layouts(length, kinds)}
        assert legal_paths(legal, names, length) == expected


def test_a_slip_leaves_the_rule_standing_but_a_habit_does_not():
    for slips, is_legal in ((1, False), (10, True)):
        legal = legal_transitions(*coded([["O", "B", "I"]] * 20 + [["O", "I"]] * slips))
        assert legal[0, 2] == is_legal


def test_choosing_legal_labels_never_gets_stuck_whichever_labels_are_missing():
    random, alphabet = np.random.default_rng(0), ["O", *(f"{m}-{k}" for m in "BIES" for k in "XY")]
    for _ in range(500):
        some = random.choice(alphabet, random.integers(1, 6)).tolist()
        legal = legal_transitions(*coded([random.choice(some, 4).tolist() for _ in range(2)]))
        follows, starts, ends = legal[:-2], legal[-2], legal[-1]
        assert (starts & ends).any() and (follows @ ends).all() and (starts @ follows).all()


def test_other_labels_allow_everything():
    assert legal_transitions(*coded([["NOUN", "VERB"]])).all()

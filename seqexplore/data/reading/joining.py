"""What was read from each file, as one corpus. Values, features and groups are matched by name."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import scipy.sparse

from seqexplore.core import limits
from seqexplore.core.disk.arrays import Array, offsets_of
from seqexplore.data.column import Column
from seqexplore.data.corpus import About, Corpus
from seqexplore.data.groups import LEAST_GROUPS, STRETCH, groups_of_pieces
from seqexplore.data.inputs import Inputs
from seqexplore.data.reading.assembly import Assembled
from seqexplore.data.reading.notes import CHOSEN, ReadingNotes
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.splits import PARTS

_SHARD = re.compile(r"\d+-of-\d+")  # a slice of one large table, as in train-00001-of-00004.parquet


class Piece(NamedTuple):
    """One file's share of a corpus."""

    file: str
    part: str
    group: str | None  # its column of groups
    assembled: Assembled


def joined(pieces: list[Piece], options: ReadOptions, report: ReadingNotes) -> Corpus:
    each = [piece.assembled for piece in pieces]
    inputs = each[0].inputs if len(each) == 1 else join_inputs([one.inputs for one in each])
    labels = join_columns([one.labels for one in each if one.labels is not None])
    limits.check_labels("The set of files", len(labels.values))
    inputs = replace(inputs, groups=_groups(pieces, options, report))
    about = About(report.name, item_noun="token" if inputs.kind == "words" else "item")
    return Corpus(inputs, labels, about, _parts(pieces))


def _parts(pieces: list[Piece]) -> dict[str, Array]:
    if all(piece.part == "train" and not piece.assembled.parts for piece in pieces):
        return {}
    found: dict[str, list[Array]] = {part: [] for part in PARTS}
    starts = offsets_of(len(piece.assembled.inputs) for piece in pieces)
    for start, (_, part, _, assembled) in zip(starts, pieces, strict=False):
        for name, sequences in (assembled.parts or {part: np.arange(len(assembled.inputs))}).items():
            found[name].append(start + sequences)
    return {part: np.concatenate(each) for part, each in found.items() if each}


def _groups(pieces: list[Piece], options: ReadOptions, report: ReadingNotes) -> Column | None:
    """By a column, or else by file, or else by the recording that a piece was cut from."""
    files = [piece for piece in pieces if piece.part == "train" and not _SHARD.search(piece.file)]
    if options.group == "":
        report.decide("group", "none", CHOSEN)
        return None
    if column := pieces[0].group:
        groups = join_columns([_own_groups(piece, len(pieces) > 1) for piece in pieces])
        reason = CHOSEN if options.group else f"its name says so, and each {column} stays on one side"
    elif len(files) >= LEAST_GROUPS:
        groups = Column.of(
            "file", (piece.file for piece in pieces for _ in range(len(piece.assembled.inputs)))
        )
        reason = "each file stays on one side"
    elif options.cut:
        groups = join_columns([_own_groups(piece, len(pieces) > 1) for piece in pieces])
        if len(groups.values) < len(groups.codes):
            groups = groups_of_pieces(groups)
        reason = (
            "too few recordings to keep each whole" if groups.name == STRETCH else "its pieces stay together"
        )
    else:
        return None
    if not options.group and len(groups.compact().values) == len(groups.codes):
        return None  # every sequence is alone in its group, as it is with no groups
    report.decide("group", groups.name, reason)
    return groups


def _own_groups(piece: Piece, among_others: bool) -> Column:
    """A subject is the same in every file, but a recording's number counts within its own."""
    inputs = piece.assembled.inputs
    groups = inputs.groups or Column.of("recording", range(1, len(inputs) + 1))
    if piece.group or not among_others:
        return groups
    return replace(groups, values=tuple(f"{piece.file} ({piece.part}), {each}" for each in groups.values))


def join_columns(columns: Sequence[Column]) -> Column:
    values = tuple(dict.fromkeys(chain.from_iterable(column.values for column in columns)))
    return replace(
        columns[0], codes=np.concatenate([each.codes_in(values) for each in columns]), values=values
    )


def join_inputs(several: Sequence[Inputs]) -> Inputs:
    """They must have the same columns in the same order; the first gives the names."""
    first = several[0]
    offsets = offsets_of(np.concatenate([inputs.lengths for inputs in several]))
    if first.sparse is not None:
        names = tuple(dict.fromkeys(chain.from_iterable(inputs.sparse_names for inputs in several)))
        matrix = scipy.sparse.vstack([_renumbered(inputs, names) for inputs in several], format="csr")
        matrix.sort_indices()
        return Inputs(offsets, sparse=matrix, sparse_names=names)
    columns = tuple(map(join_columns, zip(*(inputs.columns for inputs in several), strict=True)))
    numbers = [inputs.numbers for inputs in several if inputs.numbers is not None]
    return Inputs(offsets, columns, np.concatenate(numbers) if numbers else None, first.number_names)


def _renumbered(inputs: Inputs, names: tuple[str, ...]) -> scipy.sparse.csr_array:
    assert inputs.sparse is not None
    indices = Column("", inputs.sparse.indices, inputs.sparse_names).codes_in(names)
    shape = (inputs.n_items, len(names))
    return scipy.sparse.csr_array((inputs.sparse.data, indices, inputs.sparse.indptr), shape=shape)

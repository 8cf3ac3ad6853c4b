"""FASTA with labels: a > line, the residues, and then a line with a label for each residue."""

import re
from collections.abc import Iterator
from dataclasses import replace

from seqexplore.core.wording import shown
from seqexplore.data.reading.input_file import BLANKS, InputFile
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import Format, RawTable, Row, check_items, tabulate

_Entry = tuple[int, str, list[str]]  # its line, its name and the lines under that
_ENERGY = re.compile(r" +\( *[-+]?\d+\.\d+\)$")  # RNA folders put it after the brackets
_MOST_TRACKS = 5


def recognise(source: InputFile) -> str | None:
    lines = [line for line in source.sample if not line.startswith(("#", ";"))]
    is_fasta = len(lines) > 1 and lines[0][0] == ">" and re.fullmatch(r"[A-Za-z*-]+[ \t]*", lines[1])
    return "a > line is followed by letters" if is_fasta else None


def read(source: InputFile) -> RawTable:
    entries = list(_entries(source))
    fitting = {
        (count, alternate): [entry for entry in entries if _tracks(entry[2], count, alternate)]
        for count in range(_MOST_TRACKS, 1, -1)
        for alternate in (False, True)
    }
    count, alternate = max(fitting, key=lambda way: len(fitting[way]))
    if len(fitting[count, alternate]) < len(entries):
        if not source.options.unlabelled:
            line, name, _ = next(entry for entry in entries if not _tracks(entry[2], count, alternate))
            raise source.report.error(
                line,
                f"{shown(name)} does not have one label for each letter. "
                "Put a line of labels under the letters, of the same length.",
            )
        count, alternate = 1, False
    check_items(source.report, sum(len(line) for _, _, lines in entries for line in lines) // count)

    def rows() -> Iterator[Row]:
        for line, name, lines in entries:
            yield line, ()
            yield from (
                (line, (name, *cells)) for cells in zip(*_tracks(lines, count, alternate), strict=True)
            )

    columns = ["id", "residue", "structure", *(f"line {at}" for at in range(3, count + 1))][: count + 1]
    table = tabulate(source.report, columns, rows())
    source.report.settings["tokens"] = "letters"
    if count > 2:
        source.report.note("Each entry has further lines of labels. Any of them can be chosen as the label.")
    defaults = ReadOptions(token="residue", label="structure" if count > 1 else None, features=())
    return replace(table, grouped=True, defaults=defaults)


def _entries(source: InputFile) -> Iterator[_Entry]:
    entry: _Entry | None = None
    is_padded = False
    for number, line in source.lines():
        if line.startswith(">"):
            # The Protein Data Bank gives the structure an entry of its own, with a space for no structure.
            is_padded = line.rstrip(BLANKS).endswith(":secstr")
            if entry and line.rstrip(BLANKS).endswith((":secstr", ":disorder")):
                continue
            if entry:
                yield entry
            entry = (number, line[1:].strip(BLANKS), [])
        elif entry and is_padded and line:
            source.report.note("A space in the structure is given the label '-'.")
            entry[2].append(line.replace(" ", "-"))
        elif entry and line.strip(BLANKS) and line[0] != ";":
            entry[2].append(_ENERGY.sub("", line.strip(BLANKS)))
    if entry:
        yield entry


def _tracks(lines: list[str], count: int, alternate: bool) -> list[str]:
    """The letters and each kind of label, if they agree in length. Long ones wrap, in blocks or by turns."""
    each, rest = divmod(len(lines), count)
    blocks = [lines[at::count] if alternate else lines[at * each : (at + 1) * each] for at in range(count)]
    agree = len({tuple(map(len, block)) for block in blocks}) == 1
    return ["".join(block) for block in blocks] if each and not rest and agree else []


FORMAT = Format("FASTA with labels", recognise, read, by_lines=False)

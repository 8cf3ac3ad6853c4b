"""The formats, in the order in which they are tried."""

from typing import Any

import pandas as pd

from seqexplore.core.errors import InputError
from seqexplore.data.reading.formats import (
    arff,
    conll,
    conllu,
    crfsuite,
    delimited,
    json_records,
    plain_text,
    svm_hmm,
    word_tag,
    xlsx,
)
from seqexplore.data.reading.formats.frame import read_frame
from seqexplore.data.reading.input_file import InputFile
from seqexplore.data.reading.notes import CHOSEN, shown
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import Format, RawTable, check_lines

FORMATS: dict[str, Format] = {
    "xlsx": xlsx.FORMAT,
    "json": json_records.FORMAT,
    "arff": arff.FORMAT,
    "conllu": conllu.FORMAT,
    "svm-hmm": svm_hmm.FORMAT,
    "crfsuite": crfsuite.FORMAT,
    "word-tag": word_tag.FORMAT,
    "text": plain_text.FORMAT,
    "conll": conll.FORMAT,
    "csv": delimited.FORMAT,
}
_ALIASES = {"tsv": "csv", "jsonl": "json"}


def read_table(file: Any, options: ReadOptions) -> RawTable:
    """A file or a DataFrame as rows of cells."""
    if isinstance(file, pd.DataFrame):
        return read_frame(file, options)
    source = InputFile(file, options)
    if not source.is_zip and not source.sample:
        raise source.report.error(None, "there is nothing in it. Check that this is the right file.")
    chosen, reason = _format_of(source)
    source.report.decide("format", chosen.title, reason)
    if options.skip:
        source.report.note(f"Everything before {source.report.unit} {options.skip + 1} is skipped, {CHOSEN}.")
    if chosen not in (xlsx.FORMAT, json_records.FORMAT):
        check_lines(source)
    return chosen.read(source)


def _format_of(source: InputFile) -> tuple[Format, str]:
    name = source.options.format
    if name is None:
        return next((each, reason) for each in FORMATS.values() if (reason := each.recognise(source)))
    name = _ALIASES.get(name.lower(), name.lower())
    if name not in FORMATS:
        raise InputError(f"There is no format {shown(name)}. The formats are {', '.join(FORMATS)}.")
    if source.is_zip and name != "xlsx":
        raise source.report.error(None, f"this is a workbook or a zip archive, not {name}. Choose xlsx.")
    return FORMATS[name], CHOSEN

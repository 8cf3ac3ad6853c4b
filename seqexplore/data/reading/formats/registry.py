"""The formats, in the order in which they are tried. `csv` takes whatever is left, so it stays last."""

from typing import Any

import pandas as pd

from seqexplore.core.errors import InputError
from seqexplore.core.wording import shown
from seqexplore.data.reading.columns.refusals import check_text
from seqexplore.data.reading.formats import (
    arff,
    conll,
    conllu,
    crfsuite,
    delimited,
    fasta,
    json_records,
    mallet,
    parquet,
    plain_text,
    svm_hmm,
    trees,
    webanno,
    word_tag,
    xlsx,
)
from seqexplore.data.reading.formats.frame import read_frame
from seqexplore.data.reading.input_file import InputFile
from seqexplore.data.reading.notes import CHOSEN
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import Format, RawTable, check_lines

FORMATS: dict[str, Format] = {
    "xlsx": xlsx.FORMAT,
    "parquet": parquet.FORMAT,
    "json": json_records.FORMAT,
    "arff": arff.FORMAT,
    "webanno": webanno.FORMAT,
    "fasta": fasta.FORMAT,
    "trees": trees.FORMAT,
    "conllu": conllu.FORMAT,
    "svm-hmm": svm_hmm.FORMAT,
    "mallet": mallet.FORMAT,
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
    name, reason = _format_of(source)
    chosen = FORMATS[name]
    source.report.settings |= {"format": name} | ({"skip": options.skip} if options.skip is not None else {})
    if name in ("conll", "csv") and options.format is None and not options.unlabelled:
        check_text(source)
    source.report.decide("format", chosen.title, reason)
    if options.skip:
        source.report.note(f"Everything before {source.report.unit} {options.skip + 1} is skipped, {CHOSEN}.")
    if chosen.by_lines and not chosen.binary:
        check_lines(source)
    return chosen.read(source)


def _format_of(source: InputFile) -> tuple[str, str]:
    # Binary formats are asked first, since the others would try to decode the file as text.
    binary = next((name for name, each in FORMATS.items() if each.binary and each.recognise(source)), None)
    if binary is None and not source.sample:
        raise source.report.error(None, "there is nothing in it. Check that this is the right file.")
    name = source.options.format
    if name is None:
        candidates = [binary] if binary else FORMATS
        return next((each, reason) for each in candidates if (reason := FORMATS[each].recognise(source)))
    name = _ALIASES.get(name.lower(), name.lower())
    if name not in FORMATS:
        raise InputError(f"There is no format {shown(name)}. The formats are {', '.join(FORMATS)}.")
    if binary and name != binary:
        raise source.report.error(None, f"this is {FORMATS[binary].binary}, not {name}. Choose {binary}.")
    return name, CHOSEN

"""Files that are in good order, but do not hold one label for each item. Each is refused for that cause."""

import re

import pandas as pd

from seqexplore.core.wording import shown
from seqexplore.data.reading.input_file import InputFile, split_words
from seqexplore.data.reading.parsing.separators import likely_separator
from seqexplore.data.reading.raw_table import RawTable, as_text

_INLINE = re.compile(r"<([A-Za-z][\w:]*)(?: [^<>]*)?>[^<>]+</\1>|<START:\w+> |\[[^][]+\]\(\w+\)")
_STANDOFF = re.compile(r"T\d+\t\S+ \d+ \d+[\d; ]*\t")
_PRONUNCIATION = re.compile(r"\S+ +(?:[A-Z]{1,2}[012]?(?: |$))+")
_EXPORT = "Export it as CoNLL columns, or as JSON with the spans of each text."
_ALIGN = "Align them first, with a label such as - for a silent letter."


def check_text(source: InputFile) -> None:
    """For text that no particular format has recognised."""
    lines = [line[:2000] for line in source.sample if not line.startswith(("# ", ";;;"))] or [""]
    if any(map(_STANDOFF.match, lines[:5])):
        raise source.report.error(None, f"it holds brat's spans, without the text that they mark. {_EXPORT}")
    marked = [match[0] for line in lines if (match := _INLINE.search(line))]
    is_running_text = len(marked) > len(lines) / 5 and not _in_columns(lines)
    if lines[0].startswith("<?xml") or is_running_text:
        example = f", as in {shown(marked[0])}" if marked else ""
        raise source.report.error(
            None, f"its labels are inline XML or other markup{example}, not one for each token. {_EXPORT}"
        )
    uneven = len({len(split_words(line)) for line in lines}) > 2
    if uneven and all(map(_PRONUNCIATION.fullmatch, lines)) and "\n\n" not in source.text.strip("\n"):
        word, sounds = lines[0].split(maxsplit=1)
        raise source.report.error(None, _unaligned(word, sounds))


def _in_columns(lines: list[str]) -> bool:
    separator = likely_separator(lines)
    widths = {len(split_words(line)) if separator == " " else line.count(separator) + 1 for line in lines}
    return separator == "\t" or (len(widths) == 1 and 1 < min(widths) < 5 and len(lines) > 3)


def check_aligned(table: RawTable, token: str, label: str) -> None:
    """For a table that nothing divides into sequences: a row may be a whole one, with all its labels."""
    words, labels = (as_text(table.cells[name].iloc[:500]) for name in (token, label))
    if len(labels) < 3 or labels.nunique() < 0.8 * len(labels) or (words.str.len() > 1).mean() < 0.5:
        return
    lengths = pd.DataFrame({"word": words.str.len(), "label": labels.str.len()})
    grow_together = len(labels) >= 20 and lengths.std().all() and lengths.corr().iloc[0, 1] > 0.6
    if labels.str.contains(r"\S \S").mean() > 0.5 or grow_together:
        in_words = words.str.contains(" ").mean() > 0.5
        fits = labels.str.split().str.len() == (words.str.split() if in_words else words).str.len()
        at = int(fits.to_numpy().argmin())
        raise table.report.error(int(table.lines[at]), _unaligned(words.iloc[at], labels.iloc[at], in_words))


def _unaligned(item: str, labels: str, in_words: bool = False) -> str:
    unit, remedy = ("word", "Give as many labels as words.") if in_words else ("letter", _ALIGN)
    return f"{shown(labels)} labels {shown(item)} as a whole, but each {unit} needs one label. {remedy}"

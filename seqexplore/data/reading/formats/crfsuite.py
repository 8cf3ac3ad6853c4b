"""CRFsuite's feature files: the label, then any number of name or name:weight, between tabs."""

import re
from collections.abc import Iterator

from seqexplore.data.reading.input_file import BLANKS, InputFile, split_words
from seqexplore.data.reading.parsing.feature_rows import FeatureRows, is_weight
from seqexplore.data.reading.raw_table import Format, RawTable, Row

_ATTRIBUTE = re.compile(r"((?:[^:\\]|\\.?)*+)(?::(.*))?")
_FEATURE = re.compile(r"[^=\s]+=\S|[^\d:\s][^:\s]*:[-+.\d]|__[BE]OS__")
_DECLARED = re.compile(r"@\w+[:\t][-+.\deE]+[ \t]*")  # such as @weight:2, for a whole sequence


def recognise(source: InputFile) -> str | None:
    rows = [
        _cells(line) for line in source.sample if not (line.startswith("# ") or _DECLARED.fullmatch(line))
    ]
    cells = [cell for row in rows for cell in row[1:]]
    if not cells or sum(bool(_FEATURE.match(row[0])) for row in rows) > len(rows) / 2:
        return None
    if source.suffix == ".crfsuite":
        return "its name says so"
    share = sum(bool(_FEATURE.match(cell)) for cell in cells) / len(cells)
    widths = [len(row) for row in rows]
    few_labels = len({row[0] for row in rows}) < len({tuple(row[1:]) for row in rows})
    if share > 0.7 and (few_labels or max(widths) > 2 or "crfsuite" in source.report.name):
        return "lines hold a label and then named features"
    # Nearly all the rows of a table are equally wide, so rows of many widths are lists of features.
    uneven = max(map(widths.count, set(widths))) < 0.7 * len(rows) and all(
        "\t" in x for x in source.sample[:3]
    )
    if uneven and (share > 0.3 or (len(rows) > 20 and len({row[0] for row in rows}) < len(rows) / 5)):
        return "lines hold a label and then any number of features"
    return None


def read(source: InputFile) -> RawTable:
    features = FeatureRows(source.report)
    return features.table(_labels(source, features))


def _cells(line: str) -> list[str]:
    if "\t" not in line:
        return split_words(line)
    label, *attributes = (cell.strip(" ") for cell in line.split("\t"))
    return [label, *filter(None, attributes)]


def _labels(source: InputFile, features: FeatureRows) -> Iterator[Row]:
    for number, line in source.lines():
        if not line.strip(BLANKS):
            yield number, ()
        elif line.startswith("# ") and "\t" not in line:
            source.report.tally("Comment lines skipped", number)
        elif line[0] == "@" and _DECLARED.fullmatch(line):
            source.report.tally("Declarations such as @weight skipped, so all sequences count alike", number)
        else:
            label, *attributes = _cells(line)
            if _FEATURE.match(label) and not source.options.unlabelled and "=" in label[1:]:
                raise source.report.error(number, "the line starts with a feature. Put its label first.")
            for attribute in attributes:
                features.add(number, *_name_and_weight(source, number, attribute))
            features.end_item()
            yield number, (label,)


def _name_and_weight(source: InputFile, number: int, attribute: str) -> tuple[str, str]:
    if ":" not in attribute and "\\" not in attribute:
        return attribute, "1"
    match = _ATTRIBUTE.fullmatch(attribute)
    assert match
    name, weight = re.sub(r"\\([:\\])", r"\1", match[1]), match[2]
    if weight is None or is_weight(weight) or re.fullmatch(r"[-+]?\d+,\d+|[-+]?(inf|nan)", weight):
        return name, weight or "1"
    source.report.tally("Colons with no weight after them, kept as part of the name", number)
    return attribute, "1"


FORMAT = Format("CRFsuite features", recognise, read)

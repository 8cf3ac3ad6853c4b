"""SVM-hmm's feature files: label qid:sequence index:weight ... # comment."""

import re
from collections.abc import Iterator

from seqexplore.core.wording import shown
from seqexplore.data.reading.input_file import InputFile, split_words
from seqexplore.data.reading.parsing.feature_rows import FeatureRows
from seqexplore.data.reading.raw_table import Format, RawTable, Row

_START = re.compile(r"\s*\S+\s+qid:\S", re.IGNORECASE)


def recognise(source: InputFile) -> str | None:
    lines = [line for line in source.sample if not line.lstrip().startswith("#")]
    return "lines have a qid" if sum(bool(_START.match(line)) for line in lines) > len(lines) / 2 else None


def read(source: InputFile) -> RawTable:
    features = FeatureRows(source.report)
    return features.table(_labels(source, features))


def _labels(source: InputFile, features: FeatureRows) -> Iterator[Row]:
    current = None
    for number, line in source.lines():
        words = split_words(line.partition("#")[0])
        if not words:
            if "#" in line:
                source.report.tally("Comment lines skipped", number)
            continue
        if len(words) < 2 or not words[1].lower().startswith("qid:"):
            raise source.report.error(
                number, f"{shown(line)} does not start with a label and a qid. Add them."
            )
        # Older files number the items too, as qid:3.1, qid:3.2.
        sequence = words[1][4:].partition(".")[0]
        if sequence != current:
            current = sequence
            yield number, ()
        for word in words[2:]:
            index, colon, weight = word.partition(":")
            if not index or not colon:
                raise source.report.error(number, f"{shown(word)} is not index:weight. Correct or remove it.")
            features.add(number, index, weight)
        features.end_item()
        yield number, (words[0],)


FORMAT = Format("SVM-hmm features", recognise, read)

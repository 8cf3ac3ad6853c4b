"""WebAnno TSV 3, which INCEpTION exports too: a token on each line, and a column for each annotation."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from seqexplore.core.wording import counted, shown
from seqexplore.data.reading.input_file import BLANKS, InputFile
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.parsing.spans import Span, bio_tags
from seqexplore.data.reading.raw_table import Format, RawTable, distinct_names, tabulate

_DECLARATION = re.compile(r"#FORMAT=WebAnno TSV (\d)")
_NUMBER = re.compile(r"(\d+)-\d+(\.\d+)?")  # the sentence, the token, and a part of the token
_STACKED = re.compile(r"(?:[^|\\]|\\.)+")
_VALUE = re.compile(r"((?:[^\\]|\\.)*?)(?:\[(\d+)\])?")  # tokens with one [number] are one span
_OF_TOKENS = ("POS", "Lemma", "Stem", "MorphologicalFeatures")  # layers with a value for each token

_Token = tuple[int, str, list[list[str]]]  # its line, its text, and what is stacked in each column


def recognise(source: InputFile) -> str | None:
    return "the first line says so" if _DECLARATION.match(source.sample[0]) else None


def read(source: InputFile) -> RawTable:
    report, columns = source.report, _span_columns(source)
    sentences = list(_sentences(source, len(columns)))
    tokens = [token for sentence in sentences for token in sentence]
    used = [at for at in range(len(columns)) if any(_values(token[2][at]) for token in tokens)]
    # A layer whose spans have no values is still a layer: its name is their label.
    valued = {columns[at][0] for at in used}
    bare = {layer: at for at, (layer, _) in enumerate(columns) if layer not in valued}
    used = sorted([*used, *(at for at in bare.values() if any(token[2][at] for token in tokens))])
    if not used and not source.options.unlabelled:
        raise report.error(None, "no token in it is annotated. Export a document that has annotations.")

    def labels(sentence: list[_Token], at: int) -> list[str]:
        layer, name = columns[at]
        if layer in _OF_TOKENS:
            return [next(iter(_values(token[2][at])), ("_", ""))[0] for token in sentence]
        spans: dict[object, Span] = {}
        for place, (line, _, stacks) in enumerate(sentence):
            values = _values(stacks[at], layer if layer in bare else "")
            if len(values) < len(stacks[at]) and name == layer:
                report.tally(f"Tokens of spans with no value in {shown(name)}, taken as outside", line)
            for value, number in values:
                span = spans.setdefault(number or (place, value), Span(place, place, value))
                spans[number or (place, value)] = span._replace(end=place + 1)
        what = f"Overlapping spans of {shown(name)} left out, the longest kept"
        return bio_tags(len(sentence), spans.values(), partial(report.tally, what, sentence[0][0]))

    rows = (
        row
        for sentence in sentences
        for tagged in [zip(sentence, *(labels(sentence, at) for at in used), strict=True)]
        for row in [(0, ()), *((token[0], (token[1], *tags)) for token, *tags in tagged)]
    )
    table = tabulate(report, distinct_names(["token", *(columns[at][1] for at in used)]), rows)
    return replace(table, grouped=True, defaults=ReadOptions(token="token", features=()))


def _span_columns(source: InputFile) -> list[tuple[str, str]]:
    """The layer and the name of each column of spans. Those of chains and relations come after them."""
    declared = _DECLARATION.match(source.sample[0])
    if not declared or declared[1] != "3":
        raise source.report.error(1, "this is not WebAnno TSV 3. Export it again in that version.")
    columns = []
    for line in source.sample:
        if line.startswith(("#T_RL=", "#T_CH=")):
            source.report.note("Relations and chains between spans are left out.")
        elif line.startswith("#T_SP="):
            path, *features = line.strip(BLANKS).removeprefix("#T_SP=").split("|")
            layer = path.rpartition(".")[2]
            columns += [
                (layer, layer if feature in ("", "value", "PosValue") else f"{layer} {feature}")
                for feature in features or [""]
            ]
    return columns


def _sentences(source: InputFile, width: int) -> Iterator[list[_Token]]:
    sentence: list[_Token] = []
    current = None
    for number, line in source.lines():
        if line.startswith("#") or not line.strip(BLANKS):
            current = None if line.startswith("#FORMAT") else current  # files joined end to end
            continue
        cells = line.split("\t")
        numbered = _NUMBER.fullmatch(cells[0])
        if not numbered or len(cells) < 3 + width:
            raise source.report.error(
                number,
                f"{shown(line)} is not a number, offsets, a token and {counted(width, 'annotation')}. "
                "Correct it, or export the file again.",
            )
        stacks = [[] if cell == "_" else _STACKED.findall(cell) for cell in cells[3 : 3 + width]]
        if numbered[2] and sentence:
            source.report.tally("Spans over a part of a token widened to all of it", number)
            for whole, part in zip(sentence[-1][2], stacks, strict=True):
                whole += [each for each in part if each not in whole]
            continue
        if numbered[1] != current and sentence:
            yield sentence
            sentence = []
        current = numbered[1]
        sentence.append((number, _unescaped(cells[2]), stacks))
    if sentence:
        yield sentence


def _values(stack: list[str], unnamed: str = "") -> list[tuple[str, str]]:
    """Each annotation's value and number. A star stands for no value."""
    found = [match.groups("") for each in stack if (match := _VALUE.fullmatch(each))]
    named = [(unnamed if value == "*" else _unescaped(value), number) for value, number in found]
    return [(value, number) for value, number in named if value]


def _unescaped(text: str) -> str:
    return re.sub(r"\\([][\\|_;*]|->)", r"\1", text) if "\\" in text else text


FORMAT = Format("WebAnno TSV", recognise, read)

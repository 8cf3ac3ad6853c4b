"""Parquet, with the names of classes that Hugging Face keeps in its metadata."""

import contextlib
import json
from typing import Any

from seqexplore.core.wording import shown
from seqexplore.data.reading.formats.frame import read_frame
from seqexplore.data.reading.input_file import InputFile, check_bytes
from seqexplore.data.reading.raw_table import TEXT, Format, RawTable, as_text, check_items


def recognise(source: InputFile) -> str | None:
    return "the first bytes say so" if source.data.startswith(b"PAR1\x15") else None


def read(source: InputFile) -> RawTable:
    import pyarrow
    import pyarrow.parquet  # most files are not Parquet

    report = source.report
    report.unit = "row"
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(source.data))
        blocks = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        check_bytes(report.name, sum(block.total_byte_size for block in blocks))
        check_items(report, _count_items(file, blocks))
        frame = file.read().to_pandas()
    except (pyarrow.ArrowException, OSError, UnicodeError, json.JSONDecodeError) as error:
        raise report.error(None, f"this is not readable Parquet ({shown(error)}). Save it again.") from error
    table = read_frame(frame, source.options, report)
    for name, classes in _class_names(file.schema_arrow.metadata or {}).items():
        if name in table.names:
            numbers = as_text(table.cells[name])
            named = numbers.map({str(number): str(each) for number, each in enumerate(classes)})
            if (unknown := named.isna() & (numbers != "")).any():
                what = f"Numbers in {shown(name)} that have no class name, kept as they are"
                report.tally(what, table.line_of(unknown), int(unknown.sum()))
            table.cells[name] = named.astype(TEXT).where(named.notna(), numbers)
            report.note(f"The numbers in {shown(name)} are given the class names that the file holds.")
    return table


def _count_items(file: Any, blocks: list[Any]) -> int:
    """The rows, or the values of the shortest column of lists where that is a list of text."""
    columns = [file.schema.column(at) for at in range(len(file.schema))]
    counts = [
        sum(block.column(at).num_values for block in blocks)
        for at, column in enumerate(columns)
        if column.max_repetition_level and column.physical_type == "BYTE_ARRAY"
    ]
    return int(min(counts, default=file.metadata.num_rows))


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[Any]]:
    with contextlib.suppress(KeyError, TypeError, ValueError, AttributeError):
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        return {name: found for name, feature in features.items() if (found := _names_in(feature))}
    return {}


def _names_in(feature: Any) -> list[Any]:
    """A class label may stand alone, or inside a list in either of two spellings."""
    if isinstance(feature, list):
        return _names_in(feature[0])
    return _names_in(feature["feature"]) if "feature" in feature else list(feature.get("names") or [])


FORMAT = Format("Parquet", recognise, read, binary="a Parquet file")

"""Excel workbooks. A cell is read as the sheet shows it, so the number 2031 is '2031'."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from seqexplore.core.errors import InputError
from seqexplore.core.wording import listed, shown
from seqexplore.data.reading import names
from seqexplore.data.reading.input_file import InputFile, check_bytes
from seqexplore.data.reading.notes import CHOSEN, ReadingNotes
from seqexplore.data.reading.parsing.grid import read_grid
from seqexplore.data.reading.raw_table import Format, RawTable, Row

_LAST_ROW = 2**20
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_DIGITS = re.compile(r"(0+)(?:\.(0+))?")


def recognise(source: InputFile) -> str | None:
    return "the first bytes say so" if source.data.startswith(b"PK\x03\x04") else None


def read(source: InputFile) -> RawTable:
    from openpyxl.reader.excel import ExcelReader  # slow to import, and most files are not workbooks

    report = source.report
    report.unit = "row"
    with _damage_reported(report):
        archive = zipfile.ZipFile(io.BytesIO(source.data))
        check_bytes(report.name, sum(member.file_size for member in archive.infolist()))
        if "[Content_Types].xml" not in archive.namelist():
            raise report.error(
                None, "this is a zip archive and not an Excel workbook. Unpack it, or save it as xlsx."
            )
        reader = ExcelReader(io.BytesIO(source.data), read_only=True, data_only=True)
        reader.read()
        sheet = _chosen_sheet(reader.wb.worksheets, source)
        report.settings["sheet"] = sheet.title
        # A read-only sheet does not tell which cells are merged, but its XML does.
        members = {each.name: link.target for each, link in reader.parser.find_sheets()}
        merged = _merged_down(archive.read(members[sheet.title]))
    rows = (row for row in _rows(report, sheet, merged) if row[0] > (source.options.skip or 0))
    return read_grid(report, rows, source.options, expect_header=True)


@contextmanager
def _damage_reported(report: ReadingNotes) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile, the XML parser and openpyxl raise a dozen kinds between them
        raise report.error(
            None, f"this is not a readable workbook ({shown(error)}). Save it again as xlsx or CSV."
        ) from error


def _chosen_sheet(sheets: list[Any], source: InputFile) -> Any:
    report, wanted = source.report, source.options.sheet
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs write them wrongly
    if wanted is not None:
        found = [sheet for sheet in sheets if sheet.title.casefold() == str(wanted).casefold()]
        found += [sheet for place, sheet in enumerate(sheets, 1) if str(place) == str(wanted)]
        if not found:
            titles = listed(sheet.title for sheet in sheets)
            raise report.error(None, f"there is no sheet {shown(wanted)}. The sheets are {titles}.")
        report.decide("sheet", found[0].title, CHOSEN)
        return found[0]
    tops = {
        sheet: [c for _, c in islice(_rows(ReadingNotes(report.name, "row"), sheet, {}), 50) if c]
        for sheet in sheets
    }

    def promise(sheet: Any) -> tuple[bool, bool, bool]:
        has_header = any(names.count_known(cells) > 1 for cells in tops[sheet])
        return has_header, sum(len(cells) > 1 for cells in tops[sheet]) > 1, sheet.sheet_state == "visible"

    best = max([sheet for sheet in sheets if tops[sheet]] or sheets, key=promise)
    report.decide("sheet", best.title, "the first that holds a table")
    if others := [sheet.title for sheet in sheets if tops[sheet] and sheet is not best]:
        report.note(f"Only the sheet {shown(best.title)} is read, not {listed(others)}.")
    return best


def _merged_down(xml: bytes) -> dict[int, list[tuple[int, int]]]:
    """For each row where cells start to be merged downward: their column from 0, and their last row."""
    from openpyxl.utils import column_index_from_string

    merged: dict[int, list[tuple[int, int]]] = {}
    for letters, first, last in _MERGED.findall(xml):
        merged.setdefault(int(first), []).append((column_index_from_string(letters.decode()) - 1, int(last)))
    return merged


def _rows(report: ReadingNotes, sheet: Any, merged: dict[int, list[tuple[int, int]]]) -> Iterator[Row]:
    carried: dict[int, tuple[str, int]] = {}
    with _damage_reported(report):
        for number, row in enumerate(islice(sheet.iter_rows(), _LAST_ROW), 1):
            cells = ["" if cell.value is None else _text(report, number, cell) for cell in row]
            while cells and not cells[-1].strip(" "):
                cells.pop()
            carried = {column: kept for column, kept in carried.items() if kept[1] >= number}
            for column, (text, _) in carried.items() if cells else ():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
            carried |= {at: (cells[at], last) for at, last in merged.get(number, ()) if at < len(cells)}
            yield number, cells


def _text(report: ReadingNotes, number: int, cell: Any) -> str:
    value = cell.value
    if cell.data_type == "e" and value == "#NAME?":
        raise report.error(
            number,
            f"{cell.coordinate} was taken for a formula. Type it again with an apostrophe first, as '=SYM.",
        )
    if cell.data_type == "e":
        report.tally("Cells that hold a spreadsheet error", number)
    if isinstance(value, str):
        trimmed = value.strip(" ") or value
        if trimmed != value:
            report.tally("Cells with spaces trimmed from around them", number)
        return trimmed
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number_as_shown(value, cell.number_format or "")
    if isinstance(value, datetime.date | datetime.time):
        report.tally(
            "Cells that the spreadsheet holds as dates or times, which may not be what was typed", number
        )
    return str(value).removesuffix(" 00:00:00")


def _number_as_shown(value: float, number_format: str) -> str:
    """With the zeros of a format such as 000 or 0.00, where that loses no digit."""
    if digits := _DIGITS.fullmatch(number_format):
        padded = f"{value:0{len(number_format)}.{len(digits[2] or '')}f}"
        if float(padded) == value:
            return padded
    if number_format.endswith("%"):
        return f"{value * 100:.12g}%"
    return repr(value).removesuffix(".0")


FORMAT = Format("Excel workbook", recognise, read, binary="a workbook or a zip archive")

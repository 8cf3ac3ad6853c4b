"""A file's bytes, unpacked within the limit, and its text."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any

from seqexplore.core import limits
from seqexplore.core.errors import InputError, LimitError
from seqexplore.core.wording import shown
from seqexplore.data.reading.notes import CHOSEN, ReadingNotes
from seqexplore.data.reading.options import ReadOptions

BLANKS = " \t"  # never str.strip()'s own set: a no-break space can be a token

_BLOCK = 2**22
_SAMPLE_LINES = 400
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx or CSV",
    b"%PDF-": "a PDF document. Use the data file that it was made from",
    b"\xfd7zXZ": "packed with xz. Unpack it first",
    b"7z\xbc\xaf": "a 7-Zip archive. Unpack it first",
    **{b"BZh%d1AY" % level: "packed with bzip2. Unpack it first" for level in range(1, 10)},
    b"{\\rtf": "rich text. Save it as plain text",
    b"\x89PNG": "a picture. Use a data file",
    b"\xff\xd8\xff": "a picture. Use a data file",
    b"\x93NUMPY": "a NumPy file. Load it and pass the arrays to fit(), or save them as CSV",
}


class Unpacked(io.BytesIO):
    """A file of a folder or an archive, named by its path in there."""

    def __init__(self, name: str, content: bytes) -> None:
        super().__init__(content)
        self.name = name


class InputFile:
    """One file, what the user said about it, and what has been decided so far."""

    def __init__(self, file: Any, options: ReadOptions) -> None:
        self.options = options
        self.report = ReadingNotes(name_of(file))
        self.data = _unpacked(self.report, bytes_of(file, self.report))
        self.suffix = Path(self.report.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def text(self) -> str:
        """The whole file, with every line end as a newline."""
        text = _decoded(self.data, self.options.encoding, self.report).rstrip("\x1a")
        if "\r" in text:
            # Python's csv module writes \r\r\n on Windows when a script forgets newline="".
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        if "\0" in text:
            raise self.report.error(
                text.count("\n", 0, text.index("\0")) + 1,
                "there is a NUL byte, so this is not text or it is damaged. Save it again as UTF-8 text.",
            )
        return text.lstrip("\ufeff").replace("\n\ufeff", "\n")  # files joined end to end keep their marks

    @cached_property
    def sample(self) -> list[str]:
        """The first lines that are not blank."""
        return list(islice((line for _, line in self.lines() if line.strip(BLANKS)), _SAMPLE_LINES))

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, from the first that the user did not ask to skip."""
        return islice(enumerate(self._lines(), 1), min(self.options.skip or 0, len(self.text) + 1), None)

    def _lines(self) -> Iterator[str]:
        start, block = 0, 2**16
        while (end := self.text.find("\n", start + block)) >= 0:
            yield from self.text[start:end].split("\n")
            start = end + 1
        yield from self.text[start:].split("\n")


def split_words(line: str) -> list[str]:
    return [word for word in line.replace("\t", " ").split(" ") if word]


def check_bytes(name: str, size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        limit = limits.MAX_FILE_BYTES / 2**20
        raise LimitError(f"{name} is larger than the limit of {limit:,.0f} MB unpacked. Use a part of it.")


def name_of(file: Any) -> str:
    if isinstance(file, Unpacked):
        return file.name
    name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    return (Path(name).name or str(name)) if isinstance(name, str | os.PathLike) else "The file"


def bytes_of(file: Any, report: ReadingNotes) -> bytes:
    if isinstance(file, str | os.PathLike):
        try:
            with open(os.path.expanduser(file), "rb") as stream:
                check_bytes(report.name, os.fstat(stream.fileno()).st_size)
                return _within_limit(report.name, stream)
        except (OSError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{file} cannot be opened ({cause}). Give the path of a data file.") from error
    if isinstance(file, Unpacked):
        return file.getvalue()
    if not hasattr(file, "read"):
        raise InputError(f"A {type(file).__name__} cannot be read. Give a path, an open file or a DataFrame.")
    try:
        return _within_limit(report.name, file)
    except UnicodeError as error:
        raise report.error(None, "it was opened in the wrong encoding. Give its path instead.") from error


def _within_limit(name: str, stream: IO[Any]) -> bytes:
    whole = io.BytesIO()
    while block := stream.read(_BLOCK):
        whole.write(block.encode() if isinstance(block, str) else block)
        check_bytes(name, whole.tell())
    return whole.getvalue()


def _unpacked(report: ReadingNotes, data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        try:
            # Unpack once just to measure, so that a small file with huge contents never fills the memory.
            with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
                while stream.read(_BLOCK):
                    check_bytes(report.name, stream.tell())
                stream.seek(0)
                data = stream.read()
        except (OSError, EOFError, zlib.error) as error:
            raise report.error(
                None, f"the gzip data is damaged ({error}). Pack or fetch it again."
            ) from error
        report.decide("compression", "gzip", "the first bytes say so")
    for start, what in _OTHER_FILES.items():
        if data.startswith(start):
            raise InputError(f"{report.name} is {what}.")
    if data[257:263] in (b"ustar\0", b"ustar "):
        raise InputError(f"{report.name} is a tar archive. Unpack it first.")
    return data


def _decoded(data: bytes, chosen: str | None, report: ReadingNotes) -> str:
    encoding, why = (chosen, CHOSEN) if chosen else _likely_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if not chosen and encoding == "utf-8" and _looks_western(data):
            return _western(data, report)
        raise report.error(
            _line_at(data, error.start, encoding),
            f"the byte 0x{data[min(error.start, len(data) - 1)]:02X} is not valid {encoding}. Save the file "
            "as UTF-8, or set the encoding (such as cp1252, cp1251, gb18030 or shift_jis).",
        ) from error
    except (LookupError, ValueError) as error:
        raise InputError(f"{shown(encoding)} is not a usable encoding. Try utf-8 or cp1252.") from error
    report.decide("encoding", encoding, why)
    report.settings["encoding"] = encoding
    return text


def _line_at(data: bytes, place: int, encoding: str) -> int:
    before = data[:place].decode(encoding if encoding.startswith("utf") else "latin-1", "replace")
    return max(before.count("\n"), before.count("\r")) + 1


def _likely_encoding(data: bytes) -> tuple[str, str]:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding, "the file starts with its byte-order mark"
    even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > max(min(len(data), 4096) / 10, 4 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be", "every other byte is zero"
    return "utf-8", "every byte is valid in it"


def _looks_western(data: bytes) -> bool:
    """Accents stand alone among ASCII letters; other scripts, and damaged UTF-8, come in runs."""
    runs = [match[0] for match in islice(re.finditer(rb"[\x80-\xff]+", data), 2000)]
    if any(len(run) > 1 and "\ufffd" not in run.decode("utf-8", "replace") for run in runs):
        return False
    return sum(len(run) > 2 for run in runs) <= len(runs) / 10 and not re.search(
        rb"[\0\x81\x8d\x8f\x90\x9d]", data
    )


def _western(data: bytes, report: ReadingNotes) -> str:
    text = data.decode("cp1252")
    first = next(re.finditer(r"[^\x00-\x7f]", text)).start()
    words = re.finditer(r"[A-Za-z]*[^\x00-\x7f]+\w*", text[max(first - 20, 0) : first + 20])
    report.decide("encoding", "cp1252", "it is not UTF-8, and looks like Western European text")
    report.settings["encoding"] = "cp1252"
    report.note(
        f"The encoding is a guess. If {shown(next(words)[0])} on line {_line_at(data, first, 'cp1252')} "
        "looks wrong, set another."
    )
    return text

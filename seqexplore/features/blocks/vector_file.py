"""Word vectors in GloVe's or word2vec's text format: on each line a word, then its numbers.

Such files hold hundreds of thousands of words, of which a corpus uses few. So one pass finds where each
word's line is, and only the lines that are asked for become numbers.
"""

import codecs
import gzip
import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from seqexplore.core.cache import BoundedCache
from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError, LimitError
from seqexplore.data.column import Column

MAX_WORDS = 5_000_000
MAX_WIDTH = 10_000
_LONGEST_LINE = 40 * MAX_WIDTH
_LARGEST = 1e12
_FORM = "Each line must hold a word and then its numbers, with spaces between, as UTF-8 text."

_indexed: BoundedCache["VectorFile"] = BoundedCache()


@dataclass(frozen=True, eq=False)
class VectorFile:
    path: Path
    revision: str  # a hash of the content
    width: int
    starts: dict[bytes, int]  # of each word's line, in bytes
    _parsed: dict[int, Array] = field(default_factory=dict)

    def vectors(self, words: Column, offsets: Array) -> Array:
        """(items, width). A word that the file lacks gets its lower case's vector, or else NaN."""
        words = words.compact()
        starts = [self._start(str(word)) for word in words.values]
        if wanted := sorted({start for start in starts if start is not None and start not in self._parsed}):
            with _opened(self.path) as stream:
                for start in wanted:
                    checkpoint()
                    stream.seek(start)
                    self._parsed[start] = self._numbers(stream.readline(_LONGEST_LINE))
        unknown = np.full(self.width, np.nan, np.float32)
        rows = [unknown if start is None else self._parsed[start] for start in starts]
        return np.array(rows, np.float32).reshape(-1, self.width)[words.codes]

    def _start(self, word: str) -> int | None:
        exact, lower = (each.encode(errors="replace") for each in (word, word.lower()))
        return self.starts.get(exact, self.starts.get(lower))

    def _numbers(self, line: bytes) -> Array:
        word, *cells = line.rsplit(None, self.width) or [b""]
        with suppress(ValueError):
            numbers = np.array([float(cell) for cell in cells])
            if len(numbers) == self.width and (np.abs(numbers) <= _LARGEST).all():
                return numbers.astype(np.float32)
        raise InputError(
            f"{self.path.name}: the vector of {word.decode(errors='replace')[:40]!r} is not {self.width} "
            f"ordinary numbers. {_FORM}"
        )


def read_vector_file(path: Path) -> VectorFile:
    about = path.stat()
    stamp = (os.path.realpath(path), about.st_size, about.st_mtime_ns, about.st_ctime_ns)
    return _indexed.get(stamp, lambda: _index(path.absolute()))


def _index(path: Path) -> VectorFile:
    hasher, width = hashlib.sha256(), 0
    starts: dict[bytes, int] = {}
    for number, start, line in _lines(path):
        hasher.update(line + b"\n")
        if not width:
            cells = line.split()
            is_header = len(cells) == 2 and all(cell.isdigit() and len(cell) < 12 for cell in cells)
            width = int(cells[1]) if is_header else len(cells) - 1
            if not 0 < width <= MAX_WIDTH or not (is_header or all(map(_is_number, cells[1:]))):
                raise InputError(
                    f"{path.name}, line {number}: this is no word with 1 to {MAX_WIDTH:,} numbers. {_FORM}"
                )
            if is_header:  # word2vec's: how many words, and how many numbers each
                continue
        usual = line.count(b" ") == width and b"  " not in line and b"\t" not in line
        word = line[: line.index(b" ")] if usual else _unusual_word(line, width)
        if word is None:
            raise InputError(
                f"{path.name}, line {number:,}: a word should have {width} numbers, as at the top of the "
                f"file, but this has {len(line.split()) - 1}. {_FORM}"
            )
        starts.setdefault(word, start)
        if len(starts) > MAX_WORDS:
            raise LimitError(f"{path.name} is past the limit of {MAX_WORDS:,} words. Use its first lines.")
    if not starts:
        raise InputError(f"{path.name} holds no vectors. {_FORM}")
    return VectorFile(path, hasher.hexdigest()[:32], width, starts)


def _unusual_word(line: bytes, width: int) -> bytes | None:
    """The word of a line with tabs or more spaces. GloVe's largest file has words such as ". . ."."""
    word, *cells = line.rsplit(None, width)
    parts = word.split()
    return None if len(cells) < width or (len(parts) > 1 and _is_number(parts[-1])) else word


def _is_number(cell: bytes) -> bool:
    with suppress(ValueError):
        float(cell)
        return True
    return False


def _lines(path: Path) -> Iterator[tuple[int, int, bytes]]:
    """The number, the start and the text of each line that is not blank."""
    with _opened(path) as stream:
        start = 0
        for number, line in enumerate(iter(lambda: stream.readline(_LONGEST_LINE), b""), 1):
            if not number % 1000:
                checkpoint()
            if b"\0" in line:
                raise InputError(
                    f"{path.name} is not UTF-8 text. Unpack a zip file first, and save word2vec's binary "
                    "format as text, with gensim's save_word2vec_format(binary=False)."
                )
            if text := line.removeprefix(codecs.BOM_UTF8).strip():
                yield number, start, text
            start += len(line)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path.name} cannot be read ({reason}). Copy or download it again.") from error

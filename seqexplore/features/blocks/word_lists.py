"""Word lists (gazetteers): where in a listed name, if in any, each item stands."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from seqexplore.core.cache import BoundedCache
from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, digest
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.reading.input_file import InputFile
from seqexplore.data.reading.options import ReadOptions
from seqexplore.features.blocks.given import require_unchanged
from seqexplore.features.blocks.offers import located

PLACES = ("no", "whole", "first", "inside", "last")
_WHOLE, _FIRST, _INSIDE, _LAST = range(1, 5)
_PIECE = re.compile(r"\w+|[^\w\s]")
_BETWEEN_FILES = re.compile(r"\s+\+\s+|(?<=\.txt)\+")  # any other + belongs to a path

Lists = str | Mapping[str, Iterable[str]]
_read: BoundedCache["WordList"] = BoundedCache()


@dataclass(frozen=True, eq=False)
class WordList:
    name: str
    entries: list[str]  # as `_plain` writes them, sorted

    @classmethod
    def of(cls, name: str, entries: Iterable[str]) -> "WordList":
        kept = sorted(set(map(_plain, entries)) - {""})
        if not kept:
            raise InputError(f"The word list {name} is empty. Give it a word or a name on each line.")
        return cls(name, kept)

    @cached_property
    def content(self) -> str:
        return digest(self.entries)

    def places(self, words: Column, offsets: Array) -> Column:
        """From left to right, the longest entry that starts at an item takes its items."""
        tokens = [_plain(str(word)) for word in words.values]
        items, places = [tokens[code] for code in words.codes.tolist()], np.zeros(len(words.codes), np.int32)
        for start, end in pairwise(offsets.tolist()):
            checkpoint()
            while start < end:
                length = self._longest(items, start, end)
                if length == 1:
                    places[start] = _WHOLE
                elif length:
                    places[start : start + length] = [_FIRST, *[_INSIDE] * (length - 2), _LAST]
                start += max(length, 1)
        return Column(f"in {self.name}", places, PLACES)

    def _longest(self, items: list[str], start: int, end: int) -> int:
        longest, run = 0, ""
        for at in range(start, end):
            run = f"{run} {items[at]}" if run else items[at]
            if run not in self._is_entry:
                break
            longest = at - start + 1 if self._is_entry[run] else longest
        return longest

    @cached_property
    def _is_entry(self) -> dict[str, bool]:
        """Every beginning of an entry, and whether it is a whole one."""
        beginnings = (run for entry in self.entries for run in accumulate(entry.split(), "{} {}".format))
        return dict.fromkeys(beginnings, False) | dict.fromkeys(self.entries, True)


def files_in(word_lists: str) -> list[str]:
    return [name for name in map(str.strip, _BETWEEN_FILES.split(word_lists)) if name]


def read_word_lists(given: Lists) -> list[WordList]:
    """From files and folders of .txt files, joined by " + ", or from a dict of entries by name."""
    if not isinstance(given, str):
        return [WordList.of(name, entries) for name, entries in given.items()]
    lists = [each for name in files_in(given) for each in lists_at(located("word_lists", name), name)]
    require_unchanged(given, content_of(lists))
    return lists


def content_of(lists: list[WordList]) -> str:
    return digest([each.content for each in lists])


def lists_at(place: str, name: str) -> list[WordList]:
    paths = sorted(Path(place).glob("[!.]*.txt")) if os.path.isdir(place) else [Path(place)]
    if not paths or not all(map(os.path.isfile, paths)):
        raise InputError(
            f"There is no word list {name}. Give a text file with an entry on each line, or a folder of "
            "such .txt files."
        )
    return [_from_file(path) for path in paths]


def _from_file(path: Path) -> WordList:
    file = InputFile(path, ReadOptions())

    def entries() -> Iterable[str]:
        for number, line in file.lines():
            entry = line.strip()
            if "\t" in entry:
                raise file.report.error(
                    number, "there are several columns. A word list has one entry on each line and no more."
                )
            quoted = len(entry) > 2 and entry[0] == entry[-1] == '"'  # as spreadsheets save a comma
            yield entry[1:-1].replace('""', '"') if quoted else entry

    name = Path(path.name.removesuffix(".gz")).stem
    return _read.get((name, digest(np.frombuffer(file.data, np.uint8))), lambda: WordList.of(name, entries()))


def _plain(text: str) -> str:
    """Without case, and with punctuation set apart, so that "St. Louis" matches however it was tokenised."""
    return " ".join(_PIECE.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'")))

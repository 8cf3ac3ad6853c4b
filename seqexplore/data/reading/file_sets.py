"""Several files as one dataset: a list of them, a folder or a zip archive."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import pandas as pd

from seqexplore.core import limits
from seqexplore.core.errors import InputError
from seqexplore.core.wording import listed, shown
from seqexplore.data.reading import names
from seqexplore.data.reading.input_file import Unpacked, bytes_of, check_bytes, name_of
from seqexplore.data.reading.notes import ReadingNotes

_NOT_DATA = re.compile(
    r"(readme|licen[cs]e|copying|citation|changelog)\b.*|dataset_(info|dict)s?\.json|thumbs\.db|desktop\.ini"
    r"|.*\.(md|rst|pdf|docx?|html?|png|jpe?g|gif|svg|py|ipynb|r|m|sh|names|conf|toml|ya?ml)",
    re.IGNORECASE,
)


class Member(NamedTuple):
    name: str  # within its folder or archive, with / between the steps
    open: Callable[[], Any]  # gives what `read_table` takes


class FileSet(NamedTuple):
    title: str
    members: list[Member]
    notes: list[str]


def files_of(source: Any) -> FileSet:
    """A single file or table is a set of one."""
    if isinstance(source, pd.DataFrame):
        return FileSet("DataFrame", [Member("DataFrame", lambda: source)], [])
    if isinstance(source, list | tuple):
        return _listed(source)
    if isinstance(source, str | os.PathLike) and os.path.isdir(folder := os.path.expanduser(source)):
        paths = {path.relative_to(folder).as_posix(): path for path in files_in(Path(folder))}
        sizes = {name: path.stat().st_size for name, path in paths.items()}
        return _data_files(Path(folder).resolve().name, sizes, lambda name: _content(paths[name]))
    title, data = name_of(source), _content(source)
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) and (archive := _archive(data)):
        entries = {each.filename.replace("\\", "/"): each for each in archive.infolist() if not each.is_dir()}
        sizes = {name: each.file_size for name, each in entries.items() if not _is_hidden(name)}
        return _data_files(title, sizes, lambda name: _unzipped(title, archive, entries[name]))
    return FileSet(title, [Member(title, partial(_named, title, lambda _: data))], [])


def files_in(folder: Path) -> Iterator[Path]:
    """Those in its subfolders too, but not the hidden ones."""
    count = 0
    for place, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        paths = [Path(place, name) for name in sorted(files) if not _is_hidden(name)]
        limits.check_files(folder.name, count := count + len(paths))
        yield from filter(Path.is_file, paths)


def part_named(name: str) -> str | None:
    """The part that a file's name or folder tells, as in en-ud-dev.conllu and test/07.csv."""
    words = re.findall("[a-z]+", name.lower().replace("testa", "dev").replace("testb", "test"))
    told = [names.PARTS[word] for word in words if word in names.PARTS]
    return told[-1] if told else None


def _listed(sources: Any) -> FileSet:
    if not sources or any(isinstance(each, list | tuple) for each in sources):
        raise InputError("This list holds no files. Give paths, or use Corpus.from_lists for sequences.")
    limits.check_files("The list", len(sources))
    if all(isinstance(each, str | os.PathLike) and os.path.isfile(each) for each in sources):
        paths = [Path(os.path.abspath(each)) for each in sources]
        check_bytes("The set of files", sum(path.stat().st_size for path in paths))
        if len({path.name for path in paths}) < len(set(paths)):  # told apart by their folders
            root = os.path.commonpath(paths)
            by_name = {path.relative_to(root).as_posix(): path for path in paths}
            members = [Member(n, partial(_named, n, lambda name: _content(by_name[name]))) for n in by_name]
            return FileSet(f"{len(members)} files", members, [])
    sets = [files_of(each) for each in sources]
    members = [member for each in sets for member in each.members]
    if len({member.name for member in members}) < len(members):
        members = [member._replace(name=f"{member.name} {at}") for at, member in enumerate(members, 1)]
    title = sets[0].title if len(sets) == 1 else f"{len(members)} files"
    return FileSet(title, members, [note for each in sets for note in each.notes])


def _data_files(title: str, sizes: dict[str, int], content: Callable[[str], bytes]) -> FileSet:
    limits.check_files(title, len(sizes))
    kept = [name for name in sizes if sizes[name] and not _NOT_DATA.fullmatch(PurePosixPath(name).name)]
    if not kept:
        raise InputError(f"{title} holds no data files. Check that it is the right folder or archive.")
    check_bytes(title, sum(sizes[name] for name in kept))
    others = sorted(sizes.keys() - set(kept))
    notes = [f"Skipped, as they are empty or not data: {listed(others)}."] if others else []
    # A zipped folder reads as the folder does.
    folders = zip(*(name.split("/")[:-1] for name in kept), strict=False)
    depth = len(list(takewhile(lambda steps: len(set(steps)) == 1, folders)))
    short = {name.split("/", depth)[-1]: name for name in kept}
    members = [
        Member(name, partial(_named, name, lambda name: content(short[name])))
        for name in sorted(short, key=_by_number)
    ]
    return FileSet(title, members, notes)


def _by_number(name: str) -> str:
    """So that 2.csv comes before 10.csv."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name)


def _is_hidden(name: str) -> bool:
    return any(step.startswith((".", "__MACOSX", "~$")) and step != "." for step in name.split("/"))


def _content(file: Any) -> bytes:
    return bytes_of(file, ReadingNotes(name_of(file)))


def _named(name: str, content: Callable[[str], bytes]) -> Unpacked:
    return Unpacked(name, content(name))


def _archive(data: bytes) -> zipfile.ZipFile | None:
    """None for a workbook, which is a zip too, and for damage, which the workbook's reader reports."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        return None
    inside = archive.namelist()
    is_document = {"[Content_Types].xml", "mimetype", "xl/workbook.xml"} & set(inside)
    return None if is_document else archive


def _unzipped(title: str, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)
    except (zipfile.BadZipFile, RuntimeError, ValueError, zlib.error, OSError, EOFError) as error:
        raise InputError(
            f"{title}: {shown(entry.filename)} cannot be unpacked ({shown(error)}). "
            "Pack it again, with no password."
        ) from error

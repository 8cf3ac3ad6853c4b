"""Each visitor's files and choices, kept on disk so that they outlive a session."""

import io
import json
import re
import shutil
import time
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from seqexplore.core.disk.arrays import digest
from seqexplore.core.disk.files import write_file
from seqexplore.core.disk.folders import home
from seqexplore.core.errors import InputError, LimitError, StoreError
from seqexplore.core.limits import check_files
from seqexplore.data.reading.file_sets import part_named
from seqexplore.engine.source import Source

MAX_UPLOADS = 20  # for each visitor
UNLABELLED = "unlabelled"  # the name of a visitor's one file to label

File = tuple[str, bytes]

_PARTS = ("train", "test", "validation")  # files whose names say nothing fill these in turn
_ROLES = ("label", "token", "sequence", "split", "features", "group")
_RESHAPING = ("format", "separator", "header", "skip", "sheet")
_RECORD = "upload.json"


@dataclass(frozen=True)
class Upload:
    folder: Path
    files: dict[str, str]  # a part's file
    options: dict[str, Any] = field(default_factory=dict)  # of `read`
    template: dict[str, Any] = field(default_factory=dict)  # learners' feature parameters
    created: float = field(default_factory=time.time)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def title(self) -> str:
        return self.files["train"]

    @property
    def source(self) -> Source:
        paths = {part: str(self.folder / "files" / name) for part, name in self.files.items()}
        return Source(file=paths.pop("train"), options=self.options | paths)

    def changed(self, **changes: Any) -> "Upload":
        upload = replace(self, **changes)
        record = {name: value for name, value in asdict(upload).items() if name != "folder"}
        write_file(self.folder / _RECORD, json.dumps(record).encode())
        return upload

    def with_option(self, name: str, value: Any) -> "Upload":
        """None has it detected again. A column leaves the role that it had."""
        options = dict(self.options)
        if name in _RESHAPING:  # the file may now have other columns, so their roles are detected again
            options = {
                key: each for key, each in options.items() if key not in (*_ROLES, "numeric", "nominal")
            }
        claimed = (value if isinstance(value, list) else [value]) if name in _ROLES else []
        for role in _ROLES:
            if {role, name} == {"sequence", "group"}:  # a subject may be both
                continue
            if isinstance(options.get(role), list):
                options[role] = [column for column in options[role] if column not in claimed]
            elif options.get(role) and options[role] in claimed:
                del options[role]
        options[name] = value
        return self.changed(options={key: each for key, each in options.items() if each is not None})

    def with_part(self, file: str, part: str) -> "Upload":
        """Give a file another part, by swapping if need be. One file is always the training data."""
        old = next(each for each, name in self.files.items() if name == file)
        files = {each: name for each, name in self.files.items() if each != old} | {part: file}
        if part in self.files:
            files[old] = self.files[part]
        if "train" not in files:
            files["train"] = files.pop(next((each for each in files if each != part), part))
        return self.changed(files=files)

    def with_files(self, added: Sequence[File]) -> "Upload":
        if len(self.files) + len(added) > len(_PARTS):
            raise InputError(
                "A dataset has at most three files: training, validation and test. Choose fewer."
            )
        files = dict(self.files)
        for (name, content), part in zip(added, _parts_for(added, list(files)), strict=True):
            files[part] = _file_name(name, list(files.values()))
            write_file(self.folder / "files" / files[part], content)
        return self.changed(files=files)

    def as_recordings(self) -> "Upload":
        """The same files as recordings of one dataset, and not as its parts."""
        paths = [self.folder / "files" / name for name in self.files.values()]
        packed = _packed([(path.name, path.read_bytes()) for path in paths])
        upload = replace(self, files={}, options=self.options | {"split": ""}).with_files([packed])
        for path in paths:
            if path.name != upload.title:
                path.unlink(missing_ok=True)
        return upload

    def delete(self) -> None:
        try:
            shutil.rmtree(self.folder)
        except FileNotFoundError:
            pass
        except OSError as error:
            raise StoreError(f"{self.title} could not be deleted ({error.strerror}). Try again.") from error


def uploads_of(visitor: str) -> dict[str, Upload]:
    """A visitor's labelled data by name, the newest first."""
    found = filter(None, map(_opened, shelf_of(visitor).glob("upload-*")))
    return {upload.name: upload for upload in sorted(found, key=lambda upload: -upload.created)}


def titles_of(uploads: dict[str, Upload]) -> dict[str, str]:
    """A later upload of the same file name gets a number."""
    seen: list[str] = []
    titles = {}
    for name, upload in reversed(uploads.items()):
        seen.append(upload.title)
        titles[name] = upload.title + (f" ({count})" if (count := seen.count(upload.title)) > 1 else "")
    return dict(reversed(titles.items()))


def unlabelled_of(visitor: str) -> Upload | None:
    return _opened(shelf_of(visitor) / UNLABELLED)


def add_upload(visitor: str, files: Sequence[File]) -> Upload:
    if len(uploads_of(visitor)) >= MAX_UPLOADS:
        raise LimitError(f"You have {MAX_UPLOADS} uploads, which is the limit. Delete one first.")
    if _are_recordings([name for name, _ in files]):
        files = [_packed(files)]
    return Upload(shelf_of(visitor) / f"upload-{digest(visitor, time.time_ns())[:8]}", {}).with_files(files)


def set_unlabelled(visitor: str, file: File) -> Upload:
    upload = Upload(shelf_of(visitor) / UNLABELLED, {"train": file[0]})
    upload.delete()
    return replace(upload, files={}).with_files([file])


def shelf_of(visitor: str) -> Path:
    return home() / "uploads" / visitor


def _opened(folder: Path) -> Upload | None:
    try:
        return Upload(folder, **json.loads((folder / _RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None  # half written, or deleted from another tab


def _are_recordings(names: list[str]) -> bool:
    """Too many to be parts, or numbered, as walk1.csv and walk2.csv are."""
    numbered = len({re.sub("[0-9]+", "", name) for name in names}) == 1 < len(set(names))
    return len(names) > len(_PARTS) or numbered


def _packed(files: Sequence[File]) -> File:
    """Recordings are kept as one zip archive, which a spec or a study can name."""
    check_files("The upload", len(files))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files:
            archive.writestr(_file_name(name, archive.namelist()), content)
    return f"{len(files)} files.zip", packed.getvalue()


def _parts_for(files: Sequence[File], taken: list[str]) -> list[str]:
    """By the files' names where they tell; otherwise the largest is the training data."""
    free = [part for part in _PARTS if part not in taken]
    parts: dict[int, str] = {}
    for place, (name, _) in enumerate(files):
        if (told := part_named(name)) in free:
            free.remove(parts.setdefault(place, told))
    by_size = sorted(range(len(files)), key=lambda place: -len(files[place][1]))
    parts |= dict(zip([place for place in by_size if place not in parts], free, strict=False))
    if "train" not in (*taken, *parts.values()):
        parts[min(by_size, key=lambda place: parts[place] == "test")] = "train"
    return [parts[place] for place in range(len(files))]


def _file_name(given: str, taken: list[str]) -> str:
    """The browser's name for a file, made safe as one step of a path on any system."""
    name = re.sub(r"[^\w.()+ -]", "_", re.split(r"[/\\]", given)[-1])[-60:].strip(". ") or "data"
    while name.lower() in map(str.lower, taken) or re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", name):
        name = f"_{name}"
    return name

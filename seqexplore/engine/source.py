"""Where an experiment's data comes from."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from seqexplore.core.cache import BoundedCache
from seqexplore.core.errors import InputError
from seqexplore.core.released import added
from seqexplore.data.corpus import Corpus
from seqexplore.data.datasets import DATASETS, dataset_named, load
from seqexplore.data.reading.file_sets import files_in
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.reader import read
from seqexplore.data.splits import Sizes

_FILE_OPTIONS = ("validation", "test")  # options of `read` that name further files
_read_files: BoundedCache[Corpus] = BoundedCache()


@dataclass(frozen=True, eq=False)
class Source:
    """Where an experiment's data comes from: a named dataset, a file, or a corpus in memory.

    Use one to give a `Spec` data with options, in a form that can be saved.

    Parameters
    ----------
    dataset : str, optional
        A name that `sx.load` knows.
    file : path, optional
        A file, folder or zip archive that `sx.read` can read.
    options : dict, optional
        Keywords for `sx.load` or `sx.read`.
    corpus : Corpus, optional
        Data in memory. A saved spec holds only its name.
    name : str, optional
        The title of data in memory.

    Examples
    --------
    >>> source = sx.Source("four-cases", options={"sequences": 500})
    >>> len(source.load())
    500
    """

    dataset: str | None = None
    file: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    corpus: Corpus | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.options, Mapping):
            raise InputError(f'The options are {self.options!r}. Give a dict, such as {{"label": "Tag"}}.')
        origins = [each for each in (self.dataset, self.file) if each is not None]
        if len(origins) + (self.corpus is not None or self.name is not None) != 1 or not all(
            isinstance(each, str | os.PathLike) for each in origins
        ):
            raise InputError("A Source takes either a dataset's name or file=, a path. Give one of them.")
        # Plain values, since a source is hashed and saved. An option of None is detected, as if left out.
        options = {name: _plain(value) for name, value in self.options.items() if value is not None}
        for name in _FILE_OPTIONS:
            if not isinstance(options.get(name, ""), str):
                raise InputError(f"The option {name} must be the path of a file. Give that, or leave it out.")
        vars(self).update(dataset=_plain(self.dataset), file=_plain(self.file), options=options)

    @classmethod
    def of(cls, data: Any) -> "Source":
        """Make a source of whatever stands for data.

        Parameters
        ----------
        data : str, path, Corpus or Source
            A dataset's name, a file, or data in memory.

        Returns
        -------
        Source
            A corpus that `sx.load` gave without options is known by its name, and so keeps its paper's
            protocol.
        """
        if isinstance(data, Source):
            return data
        if isinstance(data, Corpus):
            named = (name for name, dataset in DATASETS.items() if dataset.about == data.about)
            dataset = next((name for name in named if load(name) is data), None)
            return cls(dataset) if dataset else cls(corpus=data, name=data.about.title)
        if isinstance(data, str) and data in DATASETS:
            return cls(data)
        if isinstance(data, str | os.PathLike) and os.path.exists(data):
            return cls(file=str(Path(data).resolve()))
        shown = repr(str(data)) if isinstance(data, str | os.PathLike) else f"A {type(data).__name__}"
        raise InputError(
            f"{shown} is neither a dataset nor a file. Give a path, what load() or read() returned, "
            f"or one of: {', '.join(DATASETS)}."
        )

    @property
    def title(self) -> str:
        if self.dataset in DATASETS:
            return DATASETS[self.dataset].about.title
        return self.dataset or self.name or Path(self.file or "").name

    @property
    def sizes(self) -> Sizes:
        if self.dataset not in DATASETS:
            return Sizes()
        entry = DATASETS[self.dataset]
        return Sizes(entry.train_size, entry.validation_size, entry.separate_validation, entry.test_size)

    def load(self, progress: Callable[..., None] | None = None) -> Corpus:
        """Load or read the data. A file is read again only if it has changed or has left the cache.

        Parameters
        ----------
        progress : callable, optional
            Told of a download, as in `sx.load`.

        Returns
        -------
        Corpus
            Callers share it, so copy its lists before changing them.
        """
        if self.corpus is not None:
            return self.corpus
        if self.dataset is not None:
            return load(self.dataset, progress, **dataset_named(self.dataset).checked(self.options))
        file = self.file
        if file is None:
            raise InputError(
                f"The data {self.name!r} was only in memory. Read it again, and run the experiment on that."
            )
        ReadOptions.of({name: value for name, value in self.options.items() if name not in _FILE_OPTIONS})
        paths = [Path(file), *(Path(self.options[name]) for name in _FILE_OPTIONS if name in self.options)]
        paths = [each for path in paths for each in (files_in(path) if path.is_dir() else [path])]
        stamps = [
            (str(path), path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.is_file()
        ]
        key = json.dumps([self.to_dict(), stamps], sort_keys=True)
        return _read_files.get(key, lambda: read(file, **self.options))

    def without_groups(self) -> "Source":
        """Have a file read with no groups, as it was for results that were computed without them.

        Returns
        -------
        Source
            Itself, unless it is a file.
        """
        return self if self.file is None else replace(self, options={**self.options, "group": False})

    def with_paths(self, change: Callable[[Path], Path | str]) -> "Source":
        """Rename the source's files.

        Parameters
        ----------
        change : callable
            Takes a file's path and returns the new one.

        Returns
        -------
        Source
            With its training, validation and test files renamed.
        """
        if self.file is None:
            return self
        others = {
            name: str(change(Path(self.options[name]))) for name in _FILE_OPTIONS if name in self.options
        }
        return replace(self, file=str(change(Path(self.file))), options={**self.options, **others})

    def to_dict(self) -> dict[str, Any]:
        """Describe the source in plain values.

        Returns
        -------
        dict
            The [data] table of a spec.
        """
        entries = {
            "dataset": self.dataset,
            "file": self.file,
            "name": self.name,
            "options": dict(self.options),
        }
        return {name: value for name, value in entries.items() if value} | added(self, "Source")

    @classmethod
    def from_dict(cls, entries: Any) -> "Source":
        """Make a source from plain values.

        Parameters
        ----------
        entries : dict
            What `to_dict` returned.

        Returns
        -------
        Source
            Nothing is loaded yet.
        """
        entries = entries if isinstance(entries, dict) else {}
        for name in entries:
            if name == "corpus" or name not in [each.name for each in fields(cls)]:
                raise InputError(
                    f"[data] has no entry {name!r}. It takes dataset or file. Options go in the table "
                    "[data.options], and measure and replicates above the first table."
                )
        origins = [entries.get(name) for name in ("dataset", "file", "name")]
        named = [origin for origin in origins if origin is not None]
        if len(named) != 1 or not isinstance(named[0], str):
            raise InputError('[data] needs either dataset = "NAME" or file = "PATH".')
        return cls(**entries)


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value

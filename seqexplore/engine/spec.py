"""An experiment as a value: data, a protocol, grids of settings, and bootstrap replicates."""

import dataclasses
import math
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from seqexplore.analysis.measures import measure_named
from seqexplore.core.disk.arrays import digest
from seqexplore.core.disk.files import write_file
from seqexplore.core.errors import InputError, LimitError
from seqexplore.core.limits import MAX_TRIALS
from seqexplore.core.parameters import Parameter
from seqexplore.core.released import added, extended, keyed_fields
from seqexplore.data.splits import PROTOCOLS, Protocol
from seqexplore.engine.paths import Grids as Grids
from seqexplore.engine.paths import beside, shortener, with_paths
from seqexplore.engine.source import Source
from seqexplore.features.blocks.given import NamedFunction
from seqexplore.learners.registry import family

SPEC_FORMAT = 1

_MOST_DEPTH = 20
_MOST_DIGITS = 100
_TOO_DEEP = f"has lists or tables more than {_MOST_DEPTH} deep. Remove the extra brackets."
_TOO_LONG = f"has a number of more than {_MOST_DIGITS} digits. Write a smaller one."
_NONE = "none"  # TOML has no null
_REPLICATES = Parameter(0, "replicates", "", low=0, high=MAX_TRIALS, integer=True)


@dataclass(frozen=True, eq=False, init=False)
class Spec:
    """An experiment: every learner at every setting of its grid, on every sample that the protocol draws.

    Making one trains nothing. Give it to `sx.run`.

    Parameters
    ----------
    data : str, path, Corpus or Source
        A dataset's name, a file, or data in memory.
    protocol : Protocol, optional
        How the data is split. By default, the dataset's own way.
    grids : dict, optional
        `{learner: {parameter: values}}`. A parameter that is left out keeps its default. With no grids,
        the seven learners of Nguyen and Guo (and on words the HMM with suffixes) sweep their default grids.
    replicates : int
        If above 0, each setting is trained on that many bootstraps of the training sequences (of whole
        groups, where the data has them), for `sx.bias_variance`.
    measure : str
        What settings are chosen by: "average_loss", "item_error", "sequence_error", "unseen_error",
        "balanced_error", "macro_f1_loss" or "span_f1_loss". It changes no trial.

    Examples
    --------
    >>> spec = sx.Spec("sample-sounds", sx.Protocol(repeats=3), {"hmm": {"alpha": [0.1, 1]}})
    >>> spec.save("experiment.toml")
    >>> sx.Spec.load("experiment.toml").grids
    {'hmm': {'alpha': [0.1, 1.0]}}
    """

    data: Source
    protocol: Protocol
    grids: Grids
    replicates: int
    measure: str

    def __init__(
        self,
        data: Any,
        protocol: Protocol | None = None,
        grids: Mapping[str, Mapping[str, Any]] | None = None,
        replicates: int = 0,
        measure: str = "average_loss",
    ) -> None:
        if not isinstance(protocol, Protocol | None):
            raise InputError(
                f'The protocol is {protocol!r}. Give one such as Protocol("k-fold"), and learners as grids=.'
            )
        vars(self).update(
            data=Source.of(data),
            protocol=protocol or Protocol(),
            grids=_listed(grids or {}),
            replicates=_REPLICATES.checked(replicates, "The number of replicates"),
            measure=measure_named(measure).name,
        )

    @property
    def title(self) -> str:
        names = [family(name).title for name in self.grids]
        return f"{', '.join(names) if 0 < len(names) < 4 else f'{len(names)} learners'} on {self.data.title}"

    @property
    def key(self) -> str:
        """Equal for specs that ask for the same trials."""
        protocol = keyed_fields(self.protocol, "Protocol")
        key = digest(self.data.to_dict(), protocol, list(self.grids.items()), self.replicates)
        return extended(key, self, "Spec")

    def checked(self) -> "Spec":
        """Check every name and value, and that the number of trials is within the limit.

        Returns
        -------
        Spec
            The same experiment, with each value in its one canonical form and none repeated.
        """
        _check_counts(self.protocol)
        settings = sum(math.prod(map(len, grid.values())) for grid in self.grids.values())
        samples = len(self.protocol.folds) * max(len(self.protocol.train_sizes), 1)
        trials = settings * samples * max(self.replicates, 1)
        if trials > MAX_TRIALS:
            raise LimitError(
                f"This experiment has {trials:,} trials, and the limit is {MAX_TRIALS:,}. "
                "Shorten a grid, or use fewer learners, folds or replicates."
            )
        _check_functions(self.grids)
        grids = {}
        for name, grid in self.grids.items():
            check = family(name).checked
            if any(isinstance(value, Mapping) for value in grid.get("word_lists", ())):
                raise InputError(f"{name}'s word_lists in an experiment are files. Save each list as one.")
            grids[name] = {
                parameter: list(dict.fromkeys(check(parameter, value) for value in values))
                for parameter, values in grid.items()
            }
            seed = family(name).name_of("seed")
            if None in grids[name].get(seed or "", ()) and family(name).group != "custom":
                raise InputError(
                    f"{name}'s {seed} is None, but a trial must be repeatable. Give a whole number."
                )
        return replace(self, grids=grids)

    def to_dict(self) -> dict[str, Any]:
        """Describe the spec in plain values.

        Returns
        -------
        dict
            Laid out as its TOML file is.
        """
        return {
            "format": SPEC_FORMAT,
            "measure": self.measure,
            "replicates": self.replicates,
            "data": self.data.to_dict(),
            "protocol": {
                **keyed_fields(self.protocol, "Protocol"),
                "train_sizes": list(self.protocol.train_sizes),
            },
            "learners": {name: dict(grid) for name, grid in self.grids.items()},
        } | added(self, "Spec")

    @classmethod
    def from_dict(cls, entries: Mapping[str, Any]) -> "Spec":
        """Make a spec from plain values.

        Parameters
        ----------
        entries : dict
            What `to_dict` returned.

        Returns
        -------
        Spec
            Its learners and their values are not checked yet.
        """
        _check_extent(entries, "The spec")
        if (stated := entries.get("format", SPEC_FORMAT)) != SPEC_FORMAT:
            later = isinstance(stated, int) and stated > SPEC_FORMAT
            raise InputError(
                f"The spec has format {stated!r}, and this version reads format {SPEC_FORMAT}. "
                + ("Upgrade seqexplore." if later else f"Write format = {SPEC_FORMAT}.")
            )
        plain = [
            each.name for each in dataclasses.fields(cls) if each.name not in ("data", "protocol", "grids")
        ]
        _only("The spec", entries, ["format", *sorted(plain), "data", "protocol", "learners"])
        return cls(
            Source.from_dict(entries.get("data")),
            protocol_of(entries.get("protocol", {}), "[protocol]"),
            entries.get("learners"),
            **{name: entries[name] for name in plain if name in entries},
        )

    def portable(self) -> "Spec":
        """Drop the folders from the names of files, for handing the spec to someone else.

        Returns
        -------
        Spec
            To be saved beside its data files.
        """
        grids = with_paths(self.grids, shortener(self.grids))
        return replace(self, data=self.data.with_paths(lambda path: path.name), grids=grids)

    def to_toml(self) -> str:
        """Write the spec as TOML.

        Returns
        -------
        str
            The text of a file for `seqexplore run`. None is spelt "none".
        """
        entries = self.to_dict()
        for grid in entries["learners"].values():
            for name, values in grid.items():
                grid[name] = [_NONE if value is None else value for value in values]
        return tomli_w.dumps(entries)

    @classmethod
    def from_toml(cls, text: str, folder: Path | None = None) -> "Spec":
        """Make a spec from TOML text.

        Parameters
        ----------
        text : str
            What `to_toml` returned.
        folder : pathlib.Path, optional
            Where its data files are. Without it, a spec that names a file is refused.

        Returns
        -------
        Spec
            Its learners and their values are not checked yet.
        """
        try:
            entries = tomllib.loads(text.removeprefix("\ufeff"))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"The spec is not valid TOML: {error}. Mend that line.") from error
        except RecursionError as error:
            raise InputError(f"The spec {_TOO_DEEP}") from error
        except ValueError as error:  # Python reads no more than some thousands of digits
            raise InputError(f"The spec {_TOO_LONG}") from error
        spec = cls.from_dict(entries)
        if folder is not None:
            data = spec.data.with_paths(lambda path: (folder / path).resolve())
            return replace(spec, data=data, grids=with_paths(spec.grids, lambda path: beside(folder, path)))
        if spec.data.file is not None:
            raise InputError("The spec names a file. Run it beside that file with `seqexplore run`.")
        return spec

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the spec to a TOML file.

        Parameters
        ----------
        path : path
            A file of that name is replaced.
        """
        write_file(path, self.to_toml().encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Spec":
        """Read and check a TOML file.

        Parameters
        ----------
        path : path
            Its data files are looked for from the folder that it is in.

        Returns
        -------
        Spec
            Ready for `sx.run`.
        """
        try:
            return cls.from_toml(spec_text(Path(path).read_bytes()), Path(path).parent).checked()
        except OSError as error:
            raise InputError(f"{path} cannot be read ({error}). Give the path of a TOML file.") from error
        except InputError as error:
            raise InputError(f"{path}: {error}") from error


def functions_in(grids: Grids) -> list[NamedFunction]:
    values = (value for grid in grids.values() for values in grid.values() for value in values)
    return [value for value in values if isinstance(value, NamedFunction)]


def _check_functions(grids: Grids) -> None:
    """Results know a function by its name alone."""
    known: dict[str, Any] = {}
    for named in functions_in(grids):
        if known.setdefault(named, named.function) != named.function:
            raise InputError(f"Two feature functions are called {named}. Define each with a name of its own.")


def spec_text(content: bytes) -> str:
    try:
        return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8")
    except UnicodeDecodeError as error:
        raise InputError(f"It cannot be read as text ({error}). Save the TOML file in UTF-8.") from error


def protocol_of(entries: Any, place: str) -> Protocol:
    _only(place, entries, [field.name for field in dataclasses.fields(Protocol)])
    return Protocol(**entries)


def _check_counts(protocol: Protocol) -> None:
    """A count that the method does not use would silently give another experiment than was meant."""
    count = PROTOCOLS[protocol.method].count
    if count == "repeats" and protocol.k != Protocol.k:
        raise InputError(
            f"The protocol's k is {protocol.k}, but its method, {protocol.method}, does not cut k folds. "
            "Use the method k-fold, or give repeats instead."
        )
    if count != "repeats" and protocol.repeats != Protocol.repeats:
        raise InputError(
            f"The protocol's repeats is {protocol.repeats}, but its method, {protocol.method}, "
            + ("makes k samples. Give k instead" if count == "k" else "makes a sample a group. Leave it out")
            + ", or use the method holdout."
        )


def _check_extent(value: Any, place: str, depth: int = 0) -> None:
    """Refuse what is too large even to be shown in a message."""
    if depth > _MOST_DEPTH:
        raise InputError(f"The spec {_TOO_DEEP}")
    if isinstance(value, int) and abs(value) >= 10**_MOST_DIGITS:
        raise InputError(f"{place} {_TOO_LONG}")
    if isinstance(value, Mapping):
        for name, each in value.items():
            _check_extent(each, f"The spec's {name}", depth + 1)
    elif isinstance(value, list):
        for each in value:
            _check_extent(each, place, depth + 1)


def _only(place: str, entries: Any, known: list[str]) -> None:
    if not isinstance(entries, Mapping):
        raise InputError(f"{place} must be a table, with any of: {', '.join(known)}.")
    for name in entries:
        if name not in known:
            raise InputError(f"{place} has no entry {name!r}. It takes: {', '.join(known)}.")


def _listed(grids: Any) -> Grids:
    """Grids with a list for each parameter. Names are checked later, so that old studies open."""
    if not isinstance(grids, Mapping) or not all(isinstance(grid, Mapping) for grid in grids.values()):
        raise InputError(
            'Give each learner a table of values, as in {"crf": {"sigma": [0.5, 1, 2]}, "hmm": {}}, '
            "or in TOML [learners.crf] and then sigma = [0.5, 1, 2]."
        )
    return {
        name: {
            parameter: [_as_text(parameter, each) for each in listed(given, f"{name}'s {parameter}")]
            for parameter, given in grid.items()
        }
        for name, grid in grids.items()
    }


def _as_text(parameter: str, value: Any) -> Any:
    """Paths and feature functions, in the form that a file can hold."""
    if parameter == "function" and callable(value):
        return NamedFunction.of(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def listed(given: Any, place: str) -> list[Any]:
    """Some values, or a single one, as a list."""
    several = np.iterable(given) and not isinstance(given, str | Mapping)
    values = list(islice(given, MAX_TRIALS + 1)) if several else [given]
    if not 0 < len(values) <= MAX_TRIALS:
        raise InputError(f"{place} has {'too many' if values else 0} values. Give 1 to {MAX_TRIALS:,}.")
    return [each.item() if isinstance(each, np.generic) else each for each in values]


def learner_names(given: Any) -> list[str]:
    """Some learners' names, or a single one, as a list."""
    names = listed(list(given) if isinstance(given, Mapping) else given, "learners")
    for name in names:
        if not isinstance(name, str):
            raise InputError(
                f'{name!r} is not the name of a learner. Give one such as "crf", or what register() returned.'
            )
    return names

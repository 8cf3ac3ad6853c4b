"""A lesson file's controls, and the experiment that it asks for at each of their settings."""

import math
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from seqexplore.core.errors import InputError
from seqexplore.core.parameters import Parameter
from seqexplore.data.datasets import DATASETS, dataset_named
from seqexplore.engine.paths import beside, with_paths
from seqexplore.engine.source import Source
from seqexplore.engine.spec import Spec
from seqexplore.engine.storage.trial import format_value
from seqexplore.features.blocks import offers
from seqexplore.teaching.lessons.lesson import every_setting
from seqexplore.teaching.lessons.measured import Pick
from seqexplore.teaching.lessons.slips import at, entry, require_among, table
from seqexplore.teaching.lessons.views import View

MAX_SETTINGS = 200
TABLES = ("spec", "models", "view")  # those that a control can change

_PLACEHOLDER = re.compile(r"\$(\w+)")


class Setup(NamedTuple):
    spec: Spec
    picks: dict[str, Pick]
    view: View


@dataclass(frozen=True)
class Settings:
    controls: dict[str, Parameter]
    header: Mapping[str, Any]
    folder: Path

    @classmethod
    def read(cls, header: Mapping[str, Any], folder: Path) -> "Settings":
        controls = {}
        for name, entries in entry(header, "controls", dict, {}).items():
            with at(f"[controls.{name}]"):
                controls[name] = _control(table(entries, ["title", "options", "default", "help"]))
        if (count := math.prod(len(each.options) for each in controls.values())) > MAX_SETTINGS:
            raise InputError(
                f"The controls make {count:,} settings, and the limit is {MAX_SETTINGS}. Offer fewer options."
            )
        for name, cases in entry(header, "when", dict, {}).items():
            with at(f"[when.{name}]"):
                require_among(name, controls, "control")
                for option, changes in table(cases).items():
                    require_among(option, [format_value(each) for each in controls[name].options], "option")
                    table(changes, TABLES)
        changing = {name: header.get(name, {}) for name in (*TABLES, "when")}
        used = {word for path, value in _leaves(changing) for word in (*path, value) if isinstance(word, str)}
        for name in controls:
            if f"${name}" not in used and name not in changing["when"]:
                raise InputError(
                    f'[controls.{name}]: It changes nothing. Write "${name}" where its value goes in [spec].'
                )
        return cls(controls, header, folder)

    def chosen(self, *in_order: Any, **by_name: Any) -> dict[str, Any]:
        """A value for every control. One that is not given has its default."""
        for name in by_name:
            require_among(name, self.controls, "control")
        defaults = {name: each.default for name, each in self.controls.items()}
        return defaults | dict(zip(self.controls, in_order, strict=False)) | by_name

    def spec(self, setting: Mapping[str, Any]) -> Spec:
        with at("[spec]"):
            return self._spec(self._table("spec", setting))

    def setup(self, setting: Mapping[str, Any], spec: Spec | None = None) -> Setup:
        with at("[spec]"):
            spec = (spec or self._spec(self._table("spec", setting))).checked()
        picks = {}
        with at("[models]"):
            models = self._table("models", setting)
        for name, entries in models.items():
            with at(f"[models] {name}"):
                picks[name] = Pick.read(table(entries), spec)
        with at("[view]"):
            return Setup(spec, picks, View.read(self._table("view", setting), spec, picks))

    def behind(self, spec: Spec) -> dict[str, Any]:
        """The setting that gave a spec. A notebook may have given a control a value that is not offered."""
        found = dict(_leaves(spec.to_dict()))
        facts = {(path, format_value(value)) for path, value in found.items()}

        def distance(setting: Mapping[str, Any]) -> int:
            own = _leaves(self.spec(setting).to_dict())
            return len(facts ^ {(path, format_value(value)) for path, value in own})

        setting = min(every_setting(self.controls), key=distance)
        for path, value in _leaves(self.header.get("spec", {})):
            if isinstance(value, str) and value.startswith("$") and value[1:] in setting:
                places = [path, (*path, 0), (*path, "dataset")]
                setting[value[1:]] = next(
                    (found[each] for each in places if each in found), setting[value[1:]]
                )
        return setting

    def _table(self, name: str, setting: Mapping[str, Any]) -> dict[str, Any]:
        """One of the tables, with what [when] adds at this setting, and the controls' values filled in."""
        whole = _filled(table(self.header.get(name, {})), setting)
        for control, cases in self.header.get("when", {}).items():
            changes = cases.get(format_value(setting[control]), {}).get(name, {})
            whole = _merged(whole, _filled(table(changes), setting))
        return whole

    def _spec(self, entries: dict[str, Any]) -> Spec:
        if "data" not in entries:
            raise InputError('It names no data. Add a line such as data = "digits", or data = "words.csv".')
        source = self._source(entries["data"])
        protocol = entries.get("protocol")
        if isinstance(protocol, dict) and protocol.get("train_sizes") == "usual":
            if source.dataset is None:
                raise InputError("A file has no usual training sizes. List them, as in [50, 100, 200].")
            entries["protocol"] = protocol | {"train_sizes": DATASETS[source.dataset].train_sizes}
        entry(entries, "learners", dict)
        # The source may be a corpus in memory, which a spec's table cannot hold.
        spec = Spec.from_dict(entries | {"data": {"name": source.title}})
        return replace(spec, data=source, grids=with_paths(spec.grids, self._granted))

    def _granted(self, name: str) -> str:
        """Where a word list or some vectors are. A server may open them, since its owner wrote the lesson."""
        offers.in_lessons.add(place := beside(self.folder, name))
        return place

    def _source(self, data: Any) -> Source:
        if isinstance(data, str) and data not in DATASETS:
            if "." not in data and not os.path.exists(self.folder / data):
                require_among(data, DATASETS, "dataset")
            data = {"file": data}
        source = Source.from_dict(data) if isinstance(data, dict) else Source.of(data)
        if source.dataset is not None:
            dataset_named(source.dataset).checked(source.options)
        return source.with_paths(self._data_file)

    def _data_file(self, path: Path) -> Path:
        found = self.folder / str(path).replace("\\", "/")
        if not os.path.exists(found):
            raise InputError(
                f"There is no file {str(path)!r}. Put it in the lesson's folder, or mend its name."
            )
        return found.resolve()


def _control(entries: Mapping[str, Any]) -> Parameter:
    given = entries.get("options")
    if isinstance(given, dict):  # TOML's keys are text, and it reads the key 0.1 as a table 0 with a key 1
        options = {_number(".".join(map(str, path))): str(label) for path, label in _leaves(given)}
    else:
        values = entry(entries, "options", list)
        if not all(isinstance(each, str | int | float) for each in values):
            raise InputError("An option must be a number or text. Let [when] say what else goes with it.")
        options = {
            each: DATASETS[each].about.title if each in DATASETS else format_value(each) for each in values
        }
    if len(set(options.values())) < max(len(options), 2):
        raise InputError("It needs two or more options that read differently. Add one, or mend a label.")
    default = entries.get("default", next(iter(options)))
    require_among(default, options, "option")
    return Parameter.among(entry(entries, "title", str), options, default, entry(entries, "help", str, ""))


def _number(key: str) -> Any:
    """The number that a key spells, or else the key."""
    if re.fullmatch(r"-?\d+(\.\d+)?", key):
        with suppress(ValueError):
            return int(key)
        return float(key)
    return {"true": True, "false": False}.get(key, key)


def _leaves(value: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Every plain value in nested tables and lists, with the way to it."""
    if value and isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, (*path, key))
    else:
        yield path, value


def _filled(value: Any, setting: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        return {_filled(key, setting): _filled(inner, setting) for key, inner in value.items()}
    if isinstance(value, list):
        return [_filled(inner, setting) for inner in value]
    if isinstance(value, str) and (found := _PLACEHOLDER.fullmatch(value)):
        require_among(found[1], setting, "control")
        return setting[found[1]]
    return value


def _merged(below: Any, above: Any) -> Any:
    if not isinstance(below, dict) or not isinstance(above, dict):
        return above
    return below | {key: _merged(below.get(key), inner) for key, inner in above.items()}

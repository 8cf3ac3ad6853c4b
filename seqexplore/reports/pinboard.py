"""One person's pinned charts and tables, kept in a file between visits."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.disk.arrays import digest
from seqexplore.core.disk.cells import plain_value, with_index
from seqexplore.core.disk.files import write_file
from seqexplore.core.errors import LimitError, StoreError
from seqexplore.reports.report import Report
from seqexplore.reports.tables import Table

MAX_PINS = 60
_FORMAT = 1


class Pin(NamedTuple):
    id: str  # a hash of what was pinned, so that pinning it twice adds it once
    item: Chart | Table
    methods: list[str]


class Pinboard:
    """A file that cannot be read is never written over: pins then stay in memory, and `problem` says why."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.title = "Report"
        self.pins: list[Pin] = []
        self.problem: str | None = None
        self._lock = threading.Lock()
        self._writable = self._read()

    def add(self, item: Chart | Table, methods: Sequence[str] = ()) -> None:
        identity = digest(json.dumps(_packed(item), default=plain_value), methods)
        with self._changing():
            if any(pin.id == identity for pin in self.pins):
                return
            if len(self.pins) >= MAX_PINS:
                raise LimitError(f"A report holds at most {MAX_PINS} items. Remove one on the Report page.")
            self.pins = [*self.pins, Pin(identity, item, list(methods))]

    def remove(self, identity: str) -> None:
        with self._changing():
            self.pins = [pin for pin in self.pins if pin.id != identity]

    def move(self, identity: str, places: int) -> None:
        """Later in the report by `places`, or earlier if that is negative."""
        with self._changing():
            pins = list(self.pins)
            for place in [place for place, pin in enumerate(pins) if pin.id == identity]:
                pins.insert(max(0, place + places), pins.pop(place))
            self.pins = pins

    def edit(self, identity: str, **texts: Any) -> None:
        """Change a pin's `title` or `caption`."""
        with self._changing():
            self.pins = [
                pin._replace(item=replace(pin.item, **texts)) if pin.id == identity else pin
                for pin in self.pins
            ]

    def rename(self, title: str) -> None:
        with self._changing():
            self.title = title

    def report(self) -> Report:
        pins = self.pins
        return Report(self.title, [pin.item for pin in pins], [each for pin in pins for each in pin.methods])

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            yield
            if self._writable:
                self._write()

    def _write(self) -> None:
        pins = [{"id": pin.id, "methods": pin.methods, **_packed(pin.item)} for pin in self.pins]
        content = json.dumps({"format": _FORMAT, "title": self.title, "pins": pins}, default=plain_value)
        try:
            write_file(self.path, content.encode())
            self.problem = None
        except StoreError as error:
            self.problem = f"{error} Until then, changes to the report last only until this program stops."

    def _read(self) -> bool:
        try:
            saved = json.loads(self.path.read_bytes())
            if saved["format"] > _FORMAT:
                raise ValueError("a later version of seqexplore wrote it")
            self.pins = [Pin(each["id"], _unpacked(each), each["methods"]) for each in saved["pins"]]
            self.title = saved["title"]
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, ValueError, LookupError, TypeError) as error:
            self.problem = (
                f"The saved report {self.path} cannot be read ({error}), and is left as it is. "
                "New pins last only until this program stops. Move that file away and start again."
            )
        return self.problem is None


def _packed(item: Chart | Table) -> dict[str, Any]:
    frame = with_index(item.data)
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    own: dict[str, Any] = {"spec": item.spec} if isinstance(item, Chart) else {"percent": list(item.percent)}
    own |= {"provisional": item.provisional} if item.provisional else {}
    return {"title": item.title, "caption": item.caption, "columns": list(frame.columns), "rows": rows, **own}


def _unpacked(entry: dict[str, Any]) -> Chart | Table:
    frame = pd.DataFrame(entry["rows"], columns=entry["columns"])
    if "spec" in entry:
        return Chart(entry["title"], frame, entry["spec"], entry["caption"], entry.get("provisional", ""))
    return Table(entry["title"], frame, entry["percent"], entry["caption"], entry.get("provisional", ""))

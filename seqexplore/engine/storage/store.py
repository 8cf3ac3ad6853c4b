"""The SQLite store of finished trials and of the experiments that asked for them.

When a store cannot be used, work goes on in memory, and `problem` says why. Once it is found to be
damaged, nothing more is written to it.
"""

import errno
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from seqexplore.core.cache import BoundedCache
from seqexplore.core.disk import archive
from seqexplore.core.disk.arrays import digest
from seqexplore.core.disk.folders import home
from seqexplore.core.errors import StoreError
from seqexplore.engine.results import Results
from seqexplore.engine.storage.passes import Passes
from seqexplore.engine.storage.trial import Outcome, shared_passes

STORE_FORMAT = 1
LOCAL_OWNER = "local"  # the library and the command line; in the app, only its owner sees these

_recent: BoundedCache[Outcome] = BoundedCache()
_recent_passes: BoundedCache[Passes] = BoundedCache()
_ROW_BYTES = 300  # in memory, for one pass
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS trials (key TEXT PRIMARY KEY, outcome BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS experiments (
    id TEXT PRIMARY KEY, owner TEXT NOT NULL, title TEXT NOT NULL, link TEXT NOT NULL,
    started REAL NOT NULL, manifest BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS wanted (
    experiment TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (experiment, key)
) WITHOUT ROWID;
PRAGMA user_version = {STORE_FORMAT};
COMMIT;
"""
# Made when first needed, as a store of the first release lacks them.
_PASSES_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS passes (key TEXT PRIMARY KEY, figures BLOB NOT NULL)",
    "CREATE TABLE IF NOT EXISTS sharing (trial TEXT PRIMARY KEY, passes TEXT NOT NULL) WITHOUT ROWID",
)


class Experiment(NamedTuple):
    id: str
    title: str
    link: str  # the page and query that set it up; empty if it did not come from the app
    started: float  # seconds since 1970
    finished: int  # trials
    wanted: int


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem: str | None = None
        self._damaged = False
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._epoch = object()  # part of its keys in `_recent`, so that a new one forgets them all
        # A page may still hold an outcome that the cache has dropped. It is not read a second time.
        self._in_use: WeakValueDictionary[tuple[object, str], Outcome] = WeakValueDictionary()
        self._private: dict[str, Outcome] = {}  # never to be written
        self._unsaved: dict[str, Outcome] = {}  # to be written once that works again

    def get(self, keys: Iterable[str]) -> dict[str, Outcome]:
        """The outcomes that exist. A damaged one counts as missing, so that it is trained again."""
        wanted = list(keys)
        found = self._in_memory(wanted)
        if len(found) == len(wanted):  # a finished experiment's page need not wait for a write to the disk
            return found
        with self._lock, suppress(StoreError):
            found = self._in_memory(wanted)
            for key in wanted:
                if key not in found and (outcome := self._in_use.get((self._epoch, key))):
                    found[key] = self._remember(key, outcome)
            for key, packed in self._select([key for key in wanted if key not in found]):
                with suppress(ValueError, KeyError):
                    outcome = Outcome.from_state(archive.from_bytes(packed), self._passes)
                    found[key] = self._remember(key, outcome)
        return found

    def put(self, outcomes: Mapping[str, Outcome], keep: bool = True) -> None:
        """Write in one transaction; with `keep=False`, hold them for this process only."""
        with self._lock:
            if not keep:
                self._private.update(outcomes)
                return
            self._unsaved.update(outcomes)
            with suppress(StoreError):
                self._write(outcomes)
                if self._unsaved:  # earlier ones, from when the disk was full or the store locked
                    self._write(dict(self._unsaved))
                self.problem = None

    def fill(self, results: Results) -> Results:
        """The results with every outcome that is stored."""
        return replace(results, outcomes=self.get(slot.key for slot in results.slots))

    def record(self, results: Results, owner: str, title: str, link: str = "") -> None:
        """List an experiment, so that it can be reopened and resumed."""
        keys = [slot.key for slot in results.slots]
        identity = digest(owner, results.spec.key, keys)
        row = (identity, owner, title, link, time.time(), archive.to_bytes(results.manifest()))
        with suppress(StoreError), self._change() as database:
            database.execute("INSERT OR REPLACE INTO experiments VALUES (?, ?, ?, ?, ?, ?)", row)
            database.executemany("INSERT OR IGNORE INTO wanted VALUES (?, ?)", [(identity, k) for k in keys])

    def experiments(self, owner: str) -> list[Experiment]:
        """An owner's experiments, the latest first."""
        query = """
            SELECT id, title, link, started, count(trials.key), count(*) FROM experiments
            JOIN wanted ON wanted.experiment = id LEFT JOIN trials ON trials.key = wanted.key
            WHERE owner = ? GROUP BY id ORDER BY started DESC"""
        with self._transaction() as database:
            return [Experiment(*row) for row in database.execute(query, (owner,))]

    def open(self, experiment: str, owner: str) -> Results:
        with self._transaction() as database:
            query = "SELECT manifest FROM experiments WHERE id = ? AND owner = ?"
            row = database.execute(query, (experiment, owner)).fetchone()
        if row is None:
            raise StoreError("That experiment is not in the store. It may have been deleted.")
        try:
            return self.fill(Results.from_manifest(archive.from_bytes(row[0])))
        except (ValueError, KeyError) as error:
            raise StoreError(f"That experiment is damaged ({error}). Set it up and run it again.") from error

    def delete(self, experiment: str, owner: str) -> None:
        """Remove an experiment, and the trials that no other experiment wants."""
        with self._change() as database:
            query = "DELETE FROM experiments WHERE id = ? AND owner = ?"
            if not database.execute(query, (experiment, owner)).rowcount:
                return
            database.execute(
                """DELETE FROM trials WHERE key IN (SELECT key FROM wanted WHERE experiment = ?1
                   EXCEPT SELECT key FROM wanted WHERE experiment != ?1)""",
                (experiment,),
            )
            database.execute("DELETE FROM wanted WHERE experiment = ?", (experiment,))
            if _has_passes(database):
                database.execute("DELETE FROM sharing WHERE trial NOT IN (SELECT key FROM trials)")
                database.execute("DELETE FROM passes WHERE key NOT IN (SELECT passes FROM sharing)")
            self._epoch = object()

    def _in_memory(self, keys: Sequence[str]) -> dict[str, Outcome]:
        found = {key: each for key in keys if (each := self._private.get(key) or self._unsaved.get(key))}
        return found | {key: each for (_, key), each in _recent.find((self._epoch, k) for k in keys).items()}

    def _write(self, outcomes: Mapping[str, Outcome]) -> None:
        rows = [(key, archive.to_bytes(each.to_state())) for key, each in outcomes.items()]
        with self._change() as database:
            database.executemany("INSERT OR REPLACE INTO trials VALUES (?, ?)", rows)
            _write_passes(database, outcomes)
        for key in outcomes:
            self._remember(key, self._unsaved.pop(key))

    def _select(self, keys: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        for start in range(0, len(keys), 500):
            batch = keys[start : start + 500]
            query = f"SELECT key, outcome FROM trials WHERE key IN ({','.join('?' * len(batch))})"
            with self._transaction() as database:
                rows = database.execute(query, batch).fetchall()
            yield from rows

    def _passes(self, key: str) -> Passes:
        """Raises KeyError or ValueError if they are lost, and their trials then count as missing."""
        if found := _recent_passes.find([key]):
            return found[key]
        with self._transaction() as database:
            query = "SELECT figures FROM passes WHERE key = ?"
            row = database.execute(query, (key,)).fetchone() if _has_passes(database) else None
        if row is None:
            raise KeyError(key)
        passes = Passes.unpack(archive.from_bytes(row[0])["rows"])
        return _recent_passes.put(key, passes, _ROW_BYTES * len(passes.rows))

    def _remember(self, key: str, outcome: Outcome) -> Outcome:
        # Measured by hand, which is quicker for thousands of small outcomes.
        arrays = [*outcome.predictions.values(), *outcome.weights.values()]
        size = sum(each.nbytes for each in arrays) + _ROW_BYTES * len(outcome.own_rows)
        self._in_use[self._epoch, key] = outcome
        return _recent.put((self._epoch, key), outcome, size + 1_000)

    @contextmanager
    def _change(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if self._damaged:  # its sound pages would still take writes, which could spread the damage
                raise StoreError(self.problem)
            with self._transaction() as database:
                yield database

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or self._connect()
                with self._connection:
                    yield self._connection
            except (sqlite3.Error, OSError, StoreError) as error:
                self._damaged |= _code(error) in _DAMAGE
                self.problem = (
                    f"The result store {self.path} {_diagnosis(error)} What it holds is left as it is, "
                    "and new results last only until this program stops."
                )
                raise StoreError(self.problem) from error

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=30)) as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > STORE_FORMAT:
                raise StoreError(f"has format {version}, from a later version. Upgrade seqexplore.")
            if version == 0:
                database.executescript(_SCHEMA)
        return sqlite3.connect(self.path, timeout=30, check_same_thread=False)


def _has_passes(database: sqlite3.Connection) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'passes'").fetchone())


def _write_passes(database: sqlite3.Connection, outcomes: Mapping[str, Outcome]) -> None:
    shared = shared_passes(outcomes.values())
    if not shared:
        return
    for statement in _PASSES_SCHEMA:
        database.execute(statement)
    packed = [(key, archive.to_bytes({"rows": each.pack()})) for key, each in shared.items()]
    database.executemany("INSERT OR REPLACE INTO passes VALUES (?, ?)", packed)
    sharing = [(key, each.shared.key) for key, each in outcomes.items() if each.shared is not None]
    database.executemany("INSERT OR REPLACE INTO sharing VALUES (?, ?)", sharing)


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _diagnosis(error: Exception) -> str:
    if isinstance(error, StoreError):
        return str(error)
    code = _code(error)
    if code == sqlite3.SQLITE_FULL or getattr(error, "errno", None) == errno.ENOSPC:
        return "is on a full disk. Free some space, or set SEQEXPLORE_HOME to a folder on another."
    if code in _DAMAGE:
        return "is damaged. Move the file elsewhere and restart, and a new store is made."
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return "is locked by another program. Close that program."
    reason = getattr(error, "strerror", None) or error
    return f"cannot be written ({reason}). Set SEQEXPLORE_HOME to a folder that you can write to."


def default_store() -> Store:
    return _store_at(home() / "results.sqlite")


_store_at = cache(Store)

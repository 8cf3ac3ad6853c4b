"""Encoded sequences on disk, shared by threads and processes. The least recently used go first.

All of it can be computed again, so a cache that cannot be used costs only time: it gives a warning.
"""

import os
import sqlite3
import time
import warnings
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from seqexplore.core.disk.folders import home
from seqexplore.core.errors import InputError

_DEFAULT_MEGABYTES = 2_000
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# The times have a table of their own, as changing a row would write its vectors again.
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, checksum INTEGER, content BLOB);
CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, used REAL, size INTEGER) WITHOUT ROWID;
"""
_PAST_CAPACITY = """
SELECT key FROM (SELECT key, sum(size) OVER (ORDER BY used DESC, key) AS held FROM uses) WHERE held > ?
"""


class VectorCache:
    def __init__(self, path: Path, capacity: int) -> None:
        self.path, self.capacity = path, capacity

    @classmethod
    def default(cls) -> "VectorCache":
        given = os.environ.get("SEQEXPLORE_ENCODER_CACHE_MB") or str(_DEFAULT_MEGABYTES)
        if not given.strip().isdecimal():
            raise InputError(
                f"SEQEXPLORE_ENCODER_CACHE_MB is {given!r}. Set it to a whole number, or unset it."
            )
        return cls(home() / "encodings.sqlite", int(given) * 10**6)

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The entries that are there and sound."""
        found = {}
        query = "SELECT checksum, CAST(content AS BLOB) FROM vectors WHERE key = ? AND content NOT NULL"
        with suppress(_Unusable), self._open() as database:
            for key in keys:
                for checksum, content in database.execute(query, (key,)):
                    if zlib.crc32(content) == checksum:
                        found[key] = content
            now = time.time()
            database.executemany("UPDATE uses SET used = ? WHERE key = ?", [(now, key) for key in found])
        return found

    def put(self, entries: Mapping[str, bytes]) -> None:
        with suppress(_Unusable), self._open() as database:
            now = time.time()
            for key, content in entries.items():
                database.execute("REPLACE INTO vectors VALUES (?, ?, ?)", (key, zlib.crc32(content), content))
                database.execute("REPLACE INTO uses VALUES (?, ?, ?)", (key, now, len(content)))
            if database.execute("SELECT total(size) FROM uses").fetchone()[0] > self.capacity:
                oldest = database.execute(_PAST_CAPACITY, (self.capacity,)).fetchall()
                database.executemany("DELETE FROM vectors WHERE key = ?", oldest)
                database.executemany("DELETE FROM uses WHERE key = ?", oldest)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=10)) as database, database:
                database.executescript(_SCHEMA)
                yield database
        except (sqlite3.Error, OSError) as error:
            remedy = "Free some space, or set SEQEXPLORE_HOME to a folder that you can write to."
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                with suppress(OSError):
                    self.path.unlink()
                    remedy = "A new cache takes its place."
            problem = f"The cache {self.path} cannot be used ({error}), so sequences will be encoded again."
            warnings.warn(f"{problem} {remedy}", stacklevel=1)
            raise _Unusable from error


class _Unusable(Exception):
    pass

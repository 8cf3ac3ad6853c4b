"""A pretrained encoder as a function from words in context to vectors. Each sequence is encoded once."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from seqexplore.core.cache import BoundedCache
from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, digest, unflatten
from seqexplore.core.errors import InputError
from seqexplore.core.interruption import aside
from seqexplore.data.column import Column
from seqexplore.features.pretrained.batching import encoded
from seqexplore.features.pretrained.choices import ENCODERS, require_extra
from seqexplore.features.pretrained.progress import encoding_progress
from seqexplore.features.pretrained.sources import Source, locate
from seqexplore.features.pretrained.vector_cache import VectorCache

if TYPE_CHECKING:
    from seqexplore.features.pretrained.network import Network

# Raise it with any change to how vectors are made. It is part of the cache's keys.
RECIPE = 2
_STORED = np.dtype("<f2")  # a fresh vector is rounded to this too, so that it equals a cached one
_READ_AT_ONCE = 500  # sequences, between two chances to cancel

_networks: BoundedCache["Network"] = BoundedCache(keep=2)
_turns: dict[str, threading.Lock] = {}  # by revision


@dataclass(frozen=True)
class Pretrained:
    source: Source
    width: int

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def revision(self) -> str:
        return self.source.revision

    def vectors(self, words: Column, offsets: Array) -> Array:
        """float32 (items, width). A word's vector depends on its own sequence, and on nothing else."""
        result = np.empty((len(words.codes), self.width), np.float32)
        sequences: dict[str, list[str]] = {}
        starts: dict[str, list[int]] = {}  # of the sequences that are still to be filled in
        for start, sequence in zip(offsets.tolist(), unflatten(words.tolist(), offsets), strict=False):
            if sequence:
                key = digest(RECIPE, self.revision, sequence)
                sequences[key] = [*map(str, sequence)]
                starts.setdefault(key, []).append(start)
        cache = VectorCache.default()

        def fill(entries: dict[str, bytes]) -> None:
            for key, content in entries.items():
                rows = np.frombuffer(content, _STORED).reshape(len(sequences[key]), self.width)
                for start in starts.pop(key):
                    result[start : start + len(rows)] = rows

        def fill_from_cache() -> None:
            keys = list(starts)
            for first in range(0, len(keys), _READ_AT_ONCE):
                checkpoint()
                fill(cache.get(keys[first : first + _READ_AT_ONCE]))

        fill_from_cache()
        if starts:
            with self._turn():
                fill_from_cache()  # another thread may have encoded them meanwhile
                for entries in self._encode({key: sequences[key] for key in starts}):
                    cache.put(entries)
                    fill(entries)
        return result

    def _encode(self, sequences: dict[str, list[str]]) -> Iterator[dict[str, bytes]]:
        if not sequences:
            return
        keys, largest = list(sequences), np.finfo(_STORED).max
        with encoding_progress(sum(map(len, sequences.values()))) as report:
            network = aside(self._network)
            with closing(encoded(network, list(sequences.values()), report)) as batches:
                for finished in filter(None, batches):
                    if not all(np.isfinite(rows).all() for rows in finished.values()):
                        raise InputError(f"The weights of {self.name} are damaged. Fetch its files again.")
                    yield {
                        keys[place]: rows.clip(-largest, largest).astype(_STORED).tobytes()
                        for place, rows in finished.items()
                    }

    def _network(self) -> "Network":
        from seqexplore.features.pretrained.network import Network

        return _networks.get(self.revision, lambda: Network(self.source))

    @contextmanager
    def _turn(self) -> Iterator[None]:
        lock = _turns.setdefault(self.revision, threading.Lock())
        while not lock.acquire(timeout=0.2):
            checkpoint()
        try:
            yield
        finally:
            lock.release()


def find_encoder(name: str, revision: str | None = None) -> Pretrained:
    """By a hub's name, a folder or a key of `ENCODERS`. It reads no weights, and imports no PyTorch."""
    require_extra()
    source = locate(ENCODERS.get(name, name), revision)
    config = source.config()
    if "auto_map" in config or "quantization_config" in config:
        raise InputError(
            f"The encoder {name} needs code beyond transformers' own, which is never run. Choose another."
        )
    width = next((config[key] for key in ("hidden_size", "dim", "n_embd") if key in config), None)
    if config.get("is_encoder_decoder") or type(width) is not int or width < 1:
        raise InputError(f"{name} is not a text encoder. Choose one such as BERT or RoBERTa.")
    return Pretrained(source, width)

"""Sequences of any length, cut into windows that a network takes, and run in batches of one length."""

from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, offsets_of
from seqexplore.core.interruption import awaited
from seqexplore.core.machine import cores

if TYPE_CHECKING:
    from seqexplore.features.pretrained.network import Network

_MARGIN = 8  # at a cut, one part in this many of a window is only context
_WORDS_AT_ONCE = 5_000  # for the tokeniser, between two chances to cancel


class Window(NamedTuple):
    """In pieces from the start of the sequence. The network reads `read`, and `kept` is taken from it."""

    read: range
    kept: range


def windows_of(n_pieces: int, size: int) -> list[Window]:
    """Every piece is kept once, from a window that has context on both sides of it."""
    margin = size // _MARGIN
    starts = [*range(0, n_pieces - size, size - 2 * margin), max(n_pieces - size, 0)]
    cuts = [0, *(start + size - margin for start in starts[:-1]), n_pieces]
    return [
        Window(range(start, min(start + size, n_pieces)), range(cuts[number], cuts[number + 1]))
        for number, start in enumerate(starts)
    ]


def encoded(
    network: "Network", sequences: Sequence[Sequence[str]], report: Callable[[int], None]
) -> Generator[dict[int, Array], None, None]:
    """After each batch, the word vectors of the sequences that it finished, by their places."""
    pieces = _pieces(network, list({word for sequence in sequences for word in sequence}))
    ids, bounds = [], []
    by_length: defaultdict[int, list[tuple[int, Window]]] = defaultdict(list)
    for place, sequence in enumerate(sequences):
        checkpoint()
        ids.append(np.concatenate([pieces[word] for word in sequence]))
        bounds.append(offsets_of(len(pieces[word]) for word in sequence))
        for window in windows_of(len(ids[place]), network.window):
            by_length[len(window.read)].append((place, window))
    batches = []
    for length, windows in sorted(by_length.items()):
        step = max(network.batch_pieces // length, 1)
        batches += [windows[start : start + step] for start in range(0, len(windows), step)]
    inputs = (np.stack([ids[place][read.start : read.stop] for place, (read, _) in each]) for each in batches)

    done = 0
    begun: defaultdict[int, list[Array]] = defaultdict(list)
    for batch, outputs in zip(batches, _in_threads(network, inputs), strict=True):
        finished = {}
        for (place, (read, kept)), output in zip(batch, outputs, strict=True):
            begun[place].append(output[kept.start - read.start : kept.stop - read.start])
            starts, sizes = bounds[place][:-1], np.diff(bounds[place]).astype(np.float32)
            done += int(np.diff(np.searchsorted(starts, [kept.start, kept.stop]))[0])
            if kept.stop == len(ids[place]):
                finished[place] = np.add.reduceat(np.concatenate(begun.pop(place)), starts) / sizes[:, None]
        report(done)
        yield finished


def _pieces(network: "Network", words: list[str]) -> dict[str, Array]:
    pieces: list[Array] = []
    for start in range(0, len(words), _WORDS_AT_ONCE):
        checkpoint()
        pieces += network.pieces(words[start : start + _WORDS_AT_ONCE])
    return dict(zip(words, pieces, strict=True))


def _in_threads(network: "Network", batches: Iterator[Array]) -> Iterator[Array]:
    """A batch for each core. It also keeps encoding off the clock of whichever fit happens to ask first."""
    threads = min(network.threads, cores())
    pool = ThreadPoolExecutor(threads, thread_name_prefix="seqexplore-encoder")
    running: deque[Future[Array]] = deque()
    try:
        for batch in batches:
            running.append(pool.submit(network.run, batch))
            if len(running) > 2 * threads:
                yield awaited(running.popleft())
        yield from map(awaited, running)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)

"""The stated limits, checked before any work starts."""

from seqexplore.core import machine
from seqexplore.core.errors import LimitError

MAX_FILE_BYTES = 500 * 2**20  # unpacked
MAX_FILES = 2_000  # in one dataset
MAX_ITEMS = 5_000_000
MAX_SEQUENCE_LENGTH = 200_000
MAX_LABELS = 2_000
MAX_TRIALS = 50_000  # in one experiment


def memory_budget() -> int:
    """The bytes that running fits may use between them."""
    return machine.memory() * 6 // 10


def cache_budget() -> int:
    """The bytes that all caches may hold between them."""
    return min(2**30, machine.memory() // 4)


def check_size(place: str, n_items: int, longest: int) -> None:
    if n_items > MAX_ITEMS:
        raise LimitError(f"{place} has {n_items:,} items, and the limit is {MAX_ITEMS:,}. Use a part of it.")
    if longest > MAX_SEQUENCE_LENGTH:
        raise LimitError(
            f"{place} has a sequence of {longest:,} items, and the limit is {MAX_SEQUENCE_LENGTH:,}. "
            "Name the column that identifies sequences, or cut the recording into pieces."
        )


def check_files(place: str, n_files: int) -> None:
    if n_files > MAX_FILES:
        raise LimitError(f"{place} is past the limit of {MAX_FILES:,} files. Use fewer, or join them.")


def check_labels(place: str, n_labels: int) -> None:
    if n_labels > MAX_LABELS:
        raise LimitError(
            f"{place} has {n_labels:,} distinct labels, and the limit is {MAX_LABELS:,}. "
            "The usual cause is an id or word column picked as the label: pick another."
        )


def check_memory(work: str, needed: int) -> None:
    if needed > memory_budget():
        raise LimitError(
            f"{work} needs about {needed / 2**30:.1f} GB, and the limit on this machine is "
            f"{memory_budget() / 2**30:.1f} GB. Use fewer training sequences or features, "
            "and check that the label column is not an id."
        )

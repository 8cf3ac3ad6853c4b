"""Sequences that belong together, such as one person's, and so must stay on one side of every split."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.core.wording import counted
from seqexplore.data.column import Column

LEAST_GROUPS = 3  # one to train on, one to validate on and one to test on
STRETCH = "stretch"  # the name of groups that stand in for too few recordings
_STRETCHES = 10  # of each recording


def as_groups(groups: Any, n_sequences: int) -> Column:
    """Check a caller's groups, and number them as first seen."""
    if isinstance(groups, str | Mapping) or not np.iterable(groups):
        raise InputError(f"groups is {groups!r}. Give a list with a name or a number for each sequence.")
    names = [each.item() if isinstance(each, np.generic) else each for each in groups]
    if len(names) != n_sequences:
        raise InputError(
            f"X has {n_sequences:,} sequences and groups has {len(names):,}. Give one group for each."
        )
    for number, name in enumerate(names):
        if not isinstance(name, str | int | float) or pd.isna(name):
            raise InputError(f"groups[{number}] is {name!r}. Give each sequence one name or number.")
    return Column.of("group", names)


def groups_of_pieces(recordings: Column) -> Column:
    """Groups for the pieces of recordings, given each piece's recording, in the order of time.

    Each recording is a group. Where they are too few to split, each is divided into unbroken stretches
    instead, so that a piece and its neighbours in time are still on one side, but for a stretch's ends.
    """
    recordings = recordings.compact()
    if len(recordings.values) >= LEAST_GROUPS:
        return recordings
    place = pd.Series(recordings.codes).groupby(recordings.codes).cumcount().to_numpy()
    pieces = np.bincount(recordings.codes)[recordings.codes]
    stretches = place * np.minimum(pieces, _STRETCHES) // pieces + 1
    names = zip(recordings.tolist(), stretches.tolist(), strict=True)
    return Column.of(STRETCH, (f"{recording}, stretch {stretch}" for recording, stretch in names))


def equal_sequences(items: Array, offsets: Array) -> Array:
    """A number for each sequence, the same where all their items are. They count up as first seen."""
    return Column.of("", (items[start:end].tobytes() for start, end in pairwise(offsets.tolist()))).codes


def shuffled_by_group(groups: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """An order of the sequences with their groups at random, and the places in it where one group ends."""
    distinct, group_of = np.unique(groups, return_inverse=True)
    ranks = random.permutation(len(distinct))[group_of]
    order = np.argsort(ranks, kind="stable")
    return order, np.flatnonzero(np.diff(ranks[order])) + 1


def nearest(places: Array, wanted: int) -> int:
    return int(places[np.argmin(np.abs(places - wanted))])


def joined(first: Array, second: Array) -> Array:
    """The smallest groups that divide no group of either kind."""
    second = second + first.max() + 1
    links = scipy.sparse.coo_array((np.ones(len(first)), (first, second)), shape=(second.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][first]


def divided(groups: Array, sides: Array) -> Array:
    """The groups that have sequences on more than one side."""
    found, counts = np.unique(np.unique(np.column_stack([groups, sides]), axis=0)[:, 0], return_counts=True)
    return found[counts > 1]


def described(groups: Column) -> str:
    """Such as "15 groups (by subject)"."""
    count = counted(len(np.unique(groups.codes)), "group")
    return count if groups.name == "group" else f"{count} (by {groups.name})"


def bootstrap(n_sequences: int, groups: Column | None, random: np.random.Generator) -> Array:
    """The sequences of a bootstrap sample: as many whole groups as there are, drawn with replacement."""
    if groups is None or len((groups := groups.compact()).values) < 2:  # one group would always be drawn
        return random.integers(n_sequences, size=n_sequences)
    members = np.split(np.argsort(groups.codes, kind="stable"), np.cumsum(np.bincount(groups.codes))[:-1])
    return np.concatenate([members[group] for group in random.integers(len(members), size=len(members))])

"""Methods that cut the data into k folds."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.groups import LEAST_GROUPS, described, divided
from seqexplore.data.protocols.held_out import Standard
from seqexplore.data.protocols.method import FOR_POOLS, Cutter, Method, Pools

if TYPE_CHECKING:
    from seqexplore.data.splits import Protocol

MAX_FOLDS = 100


class KFold(Method):
    title = "k-fold: each fold in turn is the test set"
    sentence = "Each of {k} folds in turn was the test data"

    def pools(self, cutter: Cutter, fold: int) -> Pools:
        inside, outside = _fold(cutter, fold)
        return cutter.pools(outside, inside, cutter.random(FOR_POOLS, fold))


class OneFoldTrains(Method):
    title = "One fold trains and the others test"
    sentence = "Each of {k} folds in turn was the training sample, and the others the test data"

    def pools(self, cutter: Cutter, fold: int) -> Pools:
        return cutter.pools(*_fold(cutter, fold), cutter.random(FOR_POOLS, fold))


class CrossValidation(Method):
    title = "One test set; settings chosen by k-fold cross-validation"
    sentence = "One test set was held out, and the rest cut into {k} folds for cross-validation"
    chooses_across_folds = True

    def pools(self, cutter: Cutter, fold: int) -> Pools:
        """The same for every fold: the standard split, with no sequences kept apart for validation."""
        whole = Cutter(cutter.corpus, cutter.protocol, replace(cutter.sizes, separate_validation=None))
        return Standard().pools(whole, cutter.protocol.fold)._replace(validation=None)

    def hold_out(self, cutter: Cutter, sample: Array, fold: int) -> tuple[Array, Array]:
        inside, outside = cutter.deal(sample, fold)
        return outside, inside


class LeaveOneGroupOut(Method):
    title = "Leave one group out: each group in turn is the test set"
    sentence = "Each of {k} groups in turn was the test data"
    count = "groups"

    def applies(self, corpus: Corpus) -> bool:
        return LEAST_GROUPS <= _count_groups(corpus) <= MAX_FOLDS

    def settled(self, protocol: "Protocol", corpus: Corpus) -> "Protocol":
        """Its k is the number of groups."""
        title, groups, count = corpus.about.title, corpus.X.groups, _count_groups(corpus)
        if groups is None:
            raise InputError(
                f"{title} has no groups to leave out. Name their column with group= when you read it, "
                "give groups= to Corpus.from_lists, or use the method k-fold."
            )
        if not self.applies(corpus):
            raise InputError(
                f"{title} has {described(groups)}, and leaving one out takes {LEAST_GROUPS} to {MAX_FOLDS}. "
                + ("Add groups." if count < LEAST_GROUPS else "Use k-fold, which keeps groups whole too.")
            )
        if protocol.group_equal:
            raise InputError(
                "Leaving one group out cannot also keep equal label sequences together, since several "
                "groups may hold them. Turn that off (group_equal), or use k-fold."
            )
        if protocol.k not in (count, type(protocol).k):
            raise InputError(
                f"The protocol's k is {protocol.k}, but {title} has {described(groups)}, and each is left "
                "out in turn. Leave k out, or use the method k-fold."
            )
        return replace(protocol, k=count)

    def pools(self, cutter: Cutter, fold: int) -> Pools:
        inside, outside = cutter.own_fold(cutter.groups, np.unique(cutter.groups[cutter.everything])[fold])
        return cutter.pools(outside, inside, cutter.random(FOR_POOLS, fold))


def _count_groups(corpus: Corpus) -> int:
    return 0 if corpus.X.groups is None else len(np.unique(corpus.X.groups.codes[corpus.X.lengths > 0]))


def _fold(cutter: Cutter, fold: int) -> tuple[Array, Array]:
    """The sequences inside and outside a fold. A corpus keeps k folds of its own, if they divide no group."""
    folds, protocol = cutter.corpus.folds, cutter.protocol
    has_own = folds is not None and folds.max() + 1 == protocol.k and not protocol.group_equal
    if folds is not None and has_own and not len(divided(cutter.groups, folds)):
        return cutter.own_fold(folds, fold)
    return cutter.deal(cutter.everything, fold)

"""Methods that cut the data into k folds."""

from dataclasses import replace

from seqexplore.core.arrays import Array
from seqexplore.data.protocols.held_out import Standard
from seqexplore.data.protocols.method import Cutter, Method, Pools


class KFold(Method):
    title = "k-fold: each fold in turn is the test set"
    sentence = "Each of {k} folds in turn was the test data"

    def pools(self, cutter: Cutter, fold: int) -> Pools:
        inside, outside = _fold(cutter, fold)
        return cutter.pools(outside, inside, cutter.random(0, fold))


class OneFoldTrains(Method):
    title = "One fold trains and the others test"
    sentence = "Each of {k} folds in turn was the training sample, and the others the test data"

    def pools(self, cutter: Cutter, fold: int) -> Pools:
        return cutter.pools(*_fold(cutter, fold), cutter.random(0, fold))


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


def _fold(cutter: Cutter, fold: int) -> tuple[Array, Array]:
    """The sequences inside and outside a fold. A corpus that has k folds of its own keeps them."""
    folds, protocol = cutter.corpus.folds, cutter.protocol
    if folds is not None and folds.max() + 1 == protocol.k and not protocol.group_equal:
        return cutter.own_fold(folds, fold)
    return cutter.deal(cutter.everything, fold)

"""Methods that set one test set aside for each repeat."""

from typing import TYPE_CHECKING

import numpy as np

from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.groups import equal_sequences
from seqexplore.data.protocols.method import FOR_NEW_LABELS, FOR_POOLS, Cutter, Method, Pools

if TYPE_CHECKING:
    from seqexplore.data.splits import Protocol

_ONE_IN = 4  # of the distinct label sequences is kept out of training, to be new in the test data


class Holdout(Method):
    title = "Random hold-out"
    sentence = "The test data was held out at random"
    count = "repeats"

    def folds(self, protocol: "Protocol") -> range:
        return range(protocol.fold, protocol.fold + protocol.repeats)

    def pools(self, cutter: Cutter, fold: int) -> Pools:
        random = cutter.random(FOR_POOLS, fold)
        return cutter.pools(*cutter.hold_out_test(cutter.everything, random), random)

    def describe(self, protocol: "Protocol", corpus: Corpus | None) -> str:
        return f"{self.sentence} {_numbered('draw', protocol.folds)}"


class Standard(Holdout):
    title = "The dataset's own protocol"
    sentence = "The data was split by its standard protocol"
    own_split = True

    def pools(self, cutter: Cutter, fold: int) -> Pools:
        if cutter.protocol.group_equal:  # the corpus's own split would cut through the groups
            return super().pools(cutter, fold)
        corpus, random = cutter.corpus, cutter.random(FOR_POOLS, fold)
        if corpus.folds is not None:
            if fold > corpus.folds.max():
                raise InputError(
                    f"{corpus.about.title} has the folds 0 to {corpus.folds.max()}, and no fold {fold}. "
                    "Lower the first fold or the repeats."
                )
            return cutter.pools(*cutter.own_fold(corpus.folds, fold), random)
        own = {name: np.intersect1d(part, cutter.everything) for name, part in corpus.parts.items()}
        own = {name: part for name, part in own.items() if len(part)}
        train = own.get("train", cutter.everything)
        train, test = (train, own["test"]) if "test" in own else cutter.hold_out_test(train, random)
        # A paper that names a training size holds its validation data out of that sample.
        return cutter.pools(train, test, random, None if cutter.sizes.train_size else own.get("validation"))

    def describe(self, protocol: "Protocol", corpus: Corpus | None) -> str:
        if corpus is None:
            return super().describe(protocol, corpus)
        if protocol.group_equal or (corpus.folds is None and "test" not in corpus.parts):
            return Holdout().describe(protocol, corpus)
        if corpus.folds is None:
            return f"The test data was the source's own {_numbered('draw', protocol.folds)}"
        own = "One of the data's own folds gave the training sample, and the others were the test data"
        return f"{own} {_numbered('fold', protocol.folds)}"


class KnownAndNew(Standard):
    """One model is then tested both on label sequences that it has met, and on ones that it has not."""

    title = "Known and new label sequences"
    sentence = "A quarter of the distinct label sequences were kept out of training and validation"

    def applies(self, corpus: Corpus) -> bool:
        """Only where label sequences repeat a lot. Elsewhere most of those in the test data are new."""
        distinct = equal_sequences(corpus.labels.codes, corpus.X.offsets).max() + 1
        return _ONE_IN <= distinct <= len(corpus) / 2

    def pools(self, cutter: Cutter, fold: int) -> Pools:
        train, validation, test = usual = super().pools(cutter, fold)
        if cutter.protocol.group_equal:  # then all are new already
            return usual
        kinds = equal_sequences(cutter.corpus.labels.codes, cutter.corpus.X.offsets)
        random = cutter.random(FOR_NEW_LABELS, fold)
        distinct = random.permutation(kinds.max() + 1)
        known = np.isin(kinds, distinct[len(distinct) // _ONE_IN :])
        if validation is not None:
            validation = validation[known[validation]] if known[validation].any() else None
        return cutter.pools(train[known[train]], test, random, validation)

    def describe(self, protocol: "Protocol", corpus: Corpus | None) -> str:
        usual = Standard().describe(protocol, corpus)
        return usual if protocol.group_equal else f"{usual}. {self.sentence}"


def _numbered(unit: str, folds: range) -> str:
    return f"({unit}s {folds[0]} to {folds[-1]})" if len(folds) > 1 else f"({unit} {folds[0]})"

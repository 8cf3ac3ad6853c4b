"""Inputs that were read from several files, as one. Values and features are matched by name."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import scipy.sparse

from seqexplore.core.arrays import offsets_of
from seqexplore.data.column import Column
from seqexplore.data.inputs import Inputs


def join_columns(columns: Sequence[Column]) -> Column:
    values = tuple(dict.fromkeys(chain.from_iterable(column.values for column in columns)))
    return replace(
        columns[0], codes=np.concatenate([each.codes_in(values) for each in columns]), values=values
    )


def join_inputs(several: Sequence[Inputs]) -> Inputs:
    """They must have the same columns in the same order; the first gives the names."""
    first = several[0]
    offsets = offsets_of(np.concatenate([inputs.lengths for inputs in several]))
    if first.sparse is not None:
        names = tuple(dict.fromkeys(chain.from_iterable(inputs.sparse_names for inputs in several)))
        matrix = scipy.sparse.vstack([_renumbered(inputs, names) for inputs in several], format="csr")
        matrix.sort_indices()
        return Inputs(offsets, sparse=matrix, sparse_names=names)
    columns = tuple(map(join_columns, zip(*(inputs.columns for inputs in several), strict=True)))
    numbers = [inputs.numbers for inputs in several if inputs.numbers is not None]
    return Inputs(offsets, columns, np.concatenate(numbers) if numbers else None, first.number_names)


def _renumbered(inputs: Inputs, names: tuple[str, ...]) -> scipy.sparse.csr_array:
    assert inputs.sparse is not None
    indices = Column("", inputs.sparse.indices, inputs.sparse_names).codes_in(names)
    shape = (inputs.n_items, len(names))
    return scipy.sparse.csr_array((inputs.sparse.data, indices, inputs.sparse.indptr), shape=shape)

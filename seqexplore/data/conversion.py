"""Checks what a caller passes as X and y, and flattens it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, count, islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse

from seqexplore.core import limits
from seqexplore.core.disk.arrays import Array, offsets_of
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.inputs import Inputs

_FORMS = "a list of strings, a 2-D numeric array, a DataFrame, or a list of feature dicts or feature lists"
_NUMBERS = (float, int, Real, np.bool_)
_ENTRIES_AT_ONCE = 20_000  # of feature dicts, between looks at whether they repeat
_FROM_TABLE = (
    "Split it into a table for each sequence, as in X = [rows.drop(columns=['sentence', 'tag']) for _, rows "
    "in table.groupby('sentence')], or let data = sx.read(table) do it, and use data.X and data.y."
)


def as_inputs(X: Any) -> Inputs:
    """Flatten a list of input sequences. Empty sequences are kept."""
    if isinstance(X, Inputs):
        return X
    _refuse_flat_table(X)
    sequences = _sequences_of(X, "X", _FORMS)
    offsets = offsets_of(map(len, sequences))
    limits.check_size("X", int(offsets[-1]), max(map(len, sequences), default=0))
    forms = {number: _form(sequence) for number, sequence in enumerate(sequences) if len(sequence)}
    if not forms:
        return Inputs(offsets, (Column.of("token", [], "text"),))
    if "dicts" in forms.values():  # the name "nan" or "2024" alone looks like a number
        forms |= {n: "dicts" for n, form in forms.items() if form == "numbers" and _holds_text(sequences[n])}
    first = next(iter(forms))
    for number, form in forms.items():
        if form != forms[first]:
            raise InputError(
                f"X[{number}] holds {form}, but X[{first}] holds {forms[first]}. Use one form throughout."
            )
    flatten = {"strings": _strings, "dicts": _dicts, "a DataFrame": _frames, "numbers": _arrays}
    return flatten[forms[first]]({number: sequences[number] for number in forms}, offsets)


def as_label_lists(y: Any, name: str) -> tuple[Column, Array]:
    """Label lists that come with no inputs, flat, and their offsets."""
    sequences = _sequences_of(y, name, "a list of labels")
    offsets = offsets_of(map(len, sequences))
    return as_labels(sequences, offsets, name), offsets


def as_labels(y: Any, offsets: Array, name: str = "y") -> Column:
    """Flatten label lists, numbering the labels as first seen."""
    if isinstance(y, Column):
        if len(y.codes) != offsets[-1]:
            raise InputError(f"y has {len(y.codes):,} labels for {offsets[-1]:,} items. Give one per item.")
        return y.compact()
    sequences = _sequences_of(y, "y", "a list of labels")
    if len(sequences) != len(offsets) - 1:
        raise InputError(
            f"X has {len(offsets) - 1:,} sequences and y has {len(sequences):,}. Give one list for each."
        )
    for number, (labels, length) in enumerate(zip(sequences, np.diff(offsets).tolist(), strict=True)):
        if len(labels) != length:
            raise InputError(
                f"Sequence {number} has {length} items and {len(labels)} labels. Give one label per item."
            )
    try:
        column = Column.of("label", chain.from_iterable(map(_as_list, sequences)))
    except TypeError as error:
        raise InputError(f"{name} holds a label that is not a string or a number ({error}).") from error
    for code, value in enumerate(column.values):
        if pd.isna(value) is True:
            place = _place(name, offsets, int(np.argmax(column.codes == code)))
            raise InputError(f"{place} is missing. Label that item, or leave its sequence out.")
    limits.check_labels(name, len(column.values))
    return column


def _refuse_flat_table(X: Any) -> None:
    """What scikit-learn's classifiers take: a row for each item, and nothing to say where sequences end."""
    if isinstance(X, pd.DataFrame):
        raise InputError(f"X is one DataFrame, but must be a list of sequences. {_FROM_TABLE}")
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "fiub" and X.size:
        raise InputError(
            f"X has shape {X.shape}, a row for each item, but must be a list of sequences. Split it where "
            "they end, as in np.split(X, np.cumsum(lengths)[:-1]), and y too. For one sequence, pass [X]."
        )


def _sequences_of(values: Any, name: str, form: str) -> list[Any]:
    if isinstance(values, str | Mapping | pd.DataFrame) or not hasattr(values, "__iter__"):
        raise InputError(f"{name} must be a list of sequences, each {form}; it is a {type(values).__name__}.")
    sequences = list(values)
    for number, sequence in enumerate(sequences):
        if type(sequence) is list:  # the usual case, and the tests below are slow
            continue
        if scipy.sparse.issparse(sequence):
            raise InputError(f"{name}[{number}] is a sparse matrix. Use its toarray(), or feature dicts.")
        if isinstance(sequence, str | Mapping) or not hasattr(sequence, "__len__"):
            raise InputError(
                f"{name}[{number}] is a {type(sequence).__name__}, but each sequence must be {form}. "
                f"For a single sequence, pass [{name}]; for the letters of a word, list(word)."
            )
    return sequences


def _as_list(sequence: Any) -> Any:
    return sequence.tolist() if hasattr(sequence, "tolist") else sequence


def _place(name: str, offsets: Array, item: int) -> str:
    number = int(np.searchsorted(offsets, item, side="right")) - 1
    return f"{name}[{number}][{item - offsets[number]}]"


def _form(sequence: Any) -> str:
    if isinstance(sequence, pd.DataFrame):
        return "a DataFrame"
    item = next(iter(sequence))
    if isinstance(item, list | tuple | set | frozenset):
        values = next(filter(None, (each for each in sequence if isinstance(each, type(item)))), ())
        return "dicts" if not values or any(map(_is_name, values)) else "numbers"
    return "strings" if isinstance(item, str) else "dicts" if isinstance(item, Mapping) else "numbers"


def _holds_text(sequence: Any) -> bool:
    return all(isinstance(item, list | tuple) and all(isinstance(x, str) for x in item) for item in sequence)


def _is_name(value: Any) -> bool:
    """A feature's name, as CRFsuite takes them. Numbers that were left as text, such as "0.5", are not."""
    try:
        float(value)
    except (TypeError, ValueError):
        return isinstance(value, str)
    return False


def _strings(sequences: dict[int, Any], offsets: Array) -> Inputs:
    tokens = list(chain.from_iterable(map(_as_list, sequences.values())))
    for item, token in enumerate(tokens):
        if not isinstance(token, str):
            raise InputError(f"{_place('X', offsets, item)} is {token!r}, among strings. Make it a string.")
    return Inputs(offsets, (Column.of("token", tokens, "text"),))


def _arrays(sequences: dict[int, Any], offsets: Array) -> Inputs:
    arrays: list[Array] = []
    for number, sequence in sequences.items():
        try:
            array = np.asarray(sequence, np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"X[{number}] must be {_FORMS} ({error}).") from error
        if array.ndim != 2 or not array.shape[1]:
            raise InputError(
                f"X[{number}] has shape {array.shape}, but needs a row per item and a column per feature. "
                "For one number per item, use reshape(-1, 1); for symbols, use strings."
            )
        if arrays and array.shape[1] != arrays[0].shape[1]:
            raise InputError(
                f"X[{number}] has {array.shape[1]} columns, where earlier sequences have "
                f"{arrays[0].shape[1]}. Give every item the same features."
            )
        arrays.append(array)
    return Inputs(offsets, numbers=_finite(np.concatenate(arrays), offsets))


def _finite(numbers: Array, offsets: Array) -> Array:
    infinite = np.isinf(numbers)
    if infinite.any():
        place = _place("X", offsets, int(np.argmax(infinite.any(axis=1))))
        raise InputError(f"{place} holds an infinite value. Replace it, with NaN if it is unknown.")
    return np.ascontiguousarray(numbers)


def _frames(sequences: dict[int, pd.DataFrame], offsets: Array) -> Inputs:
    first = next(iter(sequences.values()))
    if first.columns.has_duplicates or first.columns.empty:
        raise InputError(f"X has the columns {list(first.columns)}. Give it columns with distinct names.")
    for number, frame in sequences.items():
        if set(frame.columns) != set(first.columns):
            raise InputError(
                f"X[{number}] has the columns {list(frame.columns)}, where earlier sequences have "
                f"{list(first.columns)}. Give every sequence the same columns."
            )
    table = pd.concat(sequences.values(), ignore_index=True)
    numeric = [name for name in table if pd.api.types.is_numeric_dtype(table[name])]
    columns = tuple(
        Column.of(
            str(name),
            ("" if pd.isna(value) is True else str(value) for value in table[name].tolist()),
            "text" if name in first.attrs.get("text", ()) else "nominal",
        )
        for name in table
        if name not in numeric
    )
    if not numeric:
        return Inputs(offsets, columns)
    numbers = _finite(table[numeric].to_numpy(np.float64, na_value=np.nan), offsets)
    return Inputs(offsets, columns, numbers, tuple(map(str, numeric)))


def _weighted(features: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    """Names and weights, by the conventions of sklearn-crfsuite."""
    for key, value in features.items():
        name = f"{prefix}{key}"
        if isinstance(value, str):
            yield f"{name}:{value}", 1.0
        elif isinstance(value, _NUMBERS):
            yield name, float(value)
        elif isinstance(value, Mapping):
            yield from _weighted(value, f"{name}:")
        elif isinstance(value, list | tuple | set | frozenset):
            yield from ((f"{name}:{member}", 1.0) for member in sorted(map(str, value)))
        else:
            raise TypeError(f"feature {name!r} is {value!r}")


def _features_of(item: Any) -> Iterator[tuple[str, float]]:
    if not isinstance(item, list | tuple | set | frozenset):
        yield from _weighted(item)
        return
    # A set is sorted, since its order changes from one process to the next.
    for name in item if isinstance(item, list | tuple) else sorted(item):
        if not isinstance(name, str):
            raise TypeError(f"{name!r} is not a string")
        yield name, 1.0


class _Features(NamedTuple):
    """The features of all the items, end to end."""

    names: tuple[str, ...]  # in the order first seen
    indices: Array
    weights: Array
    ends: Array


def _flat_features(items: list[Any]) -> _Features | None:
    """The quick way, which reads each distinct entry once: a (key, value) of a dict, or a name in a list.

    Gives None unless the items are all flat dicts or all lists of names, with entries that repeat.
    """
    forms = set(map(type, items))
    if forms != {dict} and not forms <= {list, tuple}:
        return None
    ends = offsets_of(map(len, items))
    given = chain.from_iterable(map(dict.items, items) if dict in forms else items)
    # This numbers the entries as first seen, and takes no step in Python to do it.
    numbers: dict[Any, int] = defaultdict(count().__next__)
    codes = np.empty(ends[-1], np.int64)
    for start in range(0, len(codes), _ENTRIES_AT_ONCE):
        if 2 * len(numbers) > start + _ENTRIES_AT_ONCE:  # measurements, which it would not pay to remember
            return None
        try:
            part = np.fromiter(map(numbers.__getitem__, islice(given, _ENTRIES_AT_ONCE)), np.int64)
        except TypeError:  # a value that cannot be hashed, such as a list
            return None
        codes[start : start + len(part)] = part

    entries = list(numbers) if dict in forms else [(name, 1.0) for name in numbers]
    if not all(
        type(key) is str and (type(value) is str or isinstance(value, _NUMBERS)) for key, value in entries
    ):
        return None
    names = Column.of("", [f"{key}:{value}" if type(value) is str else key for key, value in entries])
    weights = np.array([1.0 if type(value) is str else float(value) for _, value in entries])
    return _Features(names.values, names.codes[codes], weights[codes], ends)


def _any_features(items: list[Any], offsets: Array) -> _Features:
    numbers: dict[str, int] = {}
    indices: list[int] = []
    weights: list[float] = []
    ends = [0]
    for item, features in enumerate(items):
        try:
            for name, weight in _features_of(features):
                indices.append(numbers.setdefault(name, len(numbers)))
                weights.append(weight)
        except (TypeError, AttributeError) as error:
            raise InputError(
                f"{_place('X', offsets, item)} must be a dict of strings and numbers, "
                f"or a list of strings ({error})."
            ) from error
        ends.append(len(indices))
    return _Features(tuple(numbers), np.array(indices, np.int32), np.array(weights), np.array(ends, np.int64))


def _dicts(sequences: dict[int, Any], offsets: Array) -> Inputs:
    items = list(chain.from_iterable(sequences.values()))
    names, indices, weights, ends = _flat_features(items) or _any_features(items, offsets)
    matrix = scipy.sparse.csr_array((weights, indices, ends), shape=(len(items), len(names)))
    if not np.isfinite(matrix.data).all():
        item = int(np.searchsorted(ends, np.argmin(np.isfinite(matrix.data)), side="right")) - 1
        raise InputError(f"{_place('X', offsets, item)} has a weight that is not finite. Leave it out.")
    matrix.sum_duplicates()
    return Inputs(offsets, sparse=matrix, sparse_names=names)

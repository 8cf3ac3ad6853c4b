"""Labels for a file that has none."""

from typing import Any

import pandas as pd

from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.reading.unlabelled import read_unlabelled


def label(model: Any, source: Any, like: Corpus | None = None, **options: Any) -> pd.DataFrame:
    """The rows of a file or a DataFrame, with a model's or an ensemble's labels in a column, `predicted`.

    `like` is the corpus that the model was trained on: the same columns are then used, and read
    in the same way. The other keywords are those of `read`.
    """
    if not hasattr(model, "predict"):
        raise InputError(
            f"A {type(model).__name__} cannot label. Give a trained learner or an ensemble first."
        )
    if like is not None and not isinstance(like, Corpus):
        raise InputError(f"like is a {type(like).__name__}. Give the corpus that load() or read() returned.")
    new = read_unlabelled(source, None if like is None else like.X, **options)
    return new.with_labels(model.predict(new.inputs))

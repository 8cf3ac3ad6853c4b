"""Labels for a file that has none."""

from typing import Any

import pandas as pd

from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.reading.unlabelled import read_unlabelled


def label(model: Any, source: Any, like: Corpus | None = None, **options: Any) -> pd.DataFrame:
    """Label a file that has no labels.

    Parameters
    ----------
    model : learner or Ensemble
        A trained learner, or what `ensemble` returned.
    source : path or DataFrame
        The items to label.
    like : Corpus, optional
        The corpus that the model was trained on. The same columns are then used, and read in the same
        way.
    **options
        The keywords of `read`.

    Returns
    -------
    DataFrame
        A row for each item: a column for each of the source's own, and its label in `predicted`. Where
        no column tells the sequences apart, a first one, `sequence`, numbers them.

    Examples
    --------
    >>> import pandas as pd
    >>> model = sx.HMM().fit([["the", "dog"]], [["DET", "NOUN"]])
    >>> sx.label(model, pd.DataFrame({"word": ["the", "dog"]}))["predicted"].tolist()
    ['DET', 'NOUN']
    """
    if not hasattr(model, "predict"):
        raise InputError(
            f"A {type(model).__name__} cannot label. Give a trained learner or an ensemble first."
        )
    if like is not None and not isinstance(like, Corpus):
        raise InputError(f"like is a {type(like).__name__}. Give the corpus that load() or read() returned.")
    new = read_unlabelled(source, None if like is None else like.X, **options)
    return new.with_labels(model.predict(new.inputs))

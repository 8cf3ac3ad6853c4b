"""Trained models as files. A file holds arrays and settings, and can name only this package's classes."""

import inspect
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import seqexplore.learners.registry  # noqa: F401 (it imports every class that a file may name)
from seqexplore.core.disk.arrays import Array
from seqexplore.core.disk.bundle import Bundle, Place, name_of
from seqexplore.core.disk.stored import check_held, require
from seqexplore.core.errors import InputError
from seqexplore.data.form import Form
from seqexplore.learners.base import Learner
from seqexplore.learners.parameters import OWN_CLASSES

MODEL_SUFFIX = ".seqmodel"
_MODEL = Bundle("model", format=1)


def save_model(model: Any, path: Place) -> None:
    """Write a trained learner to a file of arrays and settings, which holds no code.

    Parameters
    ----------
    model : Learner or Ensemble
        One of seqexplore's own learners, or what `ensemble` returned. A window around a scikit-learn
        classifier cannot be saved. The file also says how the training data was read, for `label`.
    path : str, Path or binary stream
        By custom it ends in .seqmodel. A failure leaves any earlier file as it was.

    Examples
    --------
    >>> model = sx.HMM().fit([["dogs", "run"]], [["NOUN", "VERB"]])
    >>> sx.save_model(model, "tagger.seqmodel")
    >>> sx.load_model("tagger.seqmodel").predict([["dogs", "run"]])
    [['NOUN', 'VERB']]
    """
    model = as_learner(model)
    if not isinstance(model, Learner):
        raise InputError(
            f"save_model takes a trained learner or an ensemble and then a path, but got {model!r} first."
        )
    described, state = recipe(model), model.get_state()
    _MODEL.write(path, {"model": described, "form": model.form_ and vars(model.form_)}, state)


def load_model(
    path: Place,
    *,
    function: Callable[..., Any] | None = None,
    embeddings: str | os.PathLike[str] | None = None,
) -> Learner:
    """Read a model that `save_model` wrote.

    Parameters
    ----------
    path : str, Path or binary stream
        The model file.
    function : callable, optional
        Your feature function, for a model that was trained with one. The file holds only its name.
    embeddings : str or path, optional
        Where the model's file of vectors or encoder's folder is now, if it has moved.

    Returns
    -------
    Learner
        It predicts exactly as it did when it was saved. An ensemble comes back as an `SLE`.

    Examples
    --------
    >>> model = sx.HMM().fit([["dogs", "run"]], [["NOUN", "VERB"]])
    >>> sx.save_model(model, "tagger.seqmodel")
    >>> sx.load_model("tagger.seqmodel").predict([["dogs", "run"]])
    [['NOUN', 'VERB']]
    """
    with _MODEL.reading(path) as (header, state):
        given = {"function": function, "embeddings": embeddings and os.fspath(embeddings)}
        model = _built(header["model"], name_of(path), given).set_state(state)
        model.form_ = Form(**header["form"]) if header.get("form") else None
        check_held(model)
        _check_same_layout(state, model.get_state())
        return model


def _check_same_layout(read: Mapping[str, Array], restored: Mapping[str, Array]) -> None:
    """Restoring pads, cuts and converts arrays. A sound model gives them back as they were read."""
    for name in read.keys() & restored.keys():
        old, new = read[name], restored[name]
        is_text = new.dtype == np.uint8  # JSON, to which later versions add entries
        require(old.dtype.kind == new.dtype.kind and (is_text or old.shape == new.shape), f"{name} is wrong")


def as_learner(model: Any) -> Any:
    """An ensemble that was selected from an experiment, as one learner. Anything else is left as it is."""
    return model.to_learner() if hasattr(model, "to_learner") else model


def recipe(value: Any) -> Any:
    """A learner's class and arguments as JSON values. Raises InputError for one that cannot be saved."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        return [recipe(each) for each in value]
    if isinstance(value, dict):  # as pairs, since JSON's keys can only be text
        return {"pairs": [[recipe(key), recipe(each)] for key, each in value.items()]}
    name = type(value).__name__
    if OWN_CLASSES.get(name) is not type(value):
        raise InputError(
            f"This model cannot be saved: {name} is not one of seqexplore's own classes, and a model file "
            "holds no code. Use one of seqexplore's learners and classifiers, or train it again when needed."
        )
    arguments = value.get_params(deep=False)
    return {"class": name, "arguments": {key: recipe(each) for key, each in arguments.items()}}


def _built(described: Any, file: str, given: Mapping[str, Any]) -> Any:
    """What is `given` replaces the argument of that name, in every learner that was trained with one."""
    if isinstance(described, list):
        return [_built(each, file, given) for each in described]
    if not isinstance(described, dict):
        return described
    if "pairs" in described:
        return {tuple(key) if isinstance(key, list) else key: each for key, each in described["pairs"]}
    owner, arguments = OWN_CLASSES.get(described["class"]), described["arguments"]
    if owner is None or set(arguments) - set(inspect.signature(owner).parameters):
        raise InputError(
            f"{file} holds a kind of {described['class']} unknown to this version. Upgrade seqexplore."
        )
    replaced = {name: value for name, value in given.items() if value and arguments.get(name)}
    built = owner(**{name: _built(each, file, given) for name, each in arguments.items()} | replaced)
    built.check_parameters()
    return built

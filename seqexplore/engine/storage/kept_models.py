"""A neural trial's own model. Training it again on another processor, or another PyTorch, gives another."""

from collections.abc import Sequence

import numpy as np

from seqexplore.core.disk.stored import check_held
from seqexplore.core.errors import InputError, StoreError
from seqexplore.data.column import Column
from seqexplore.data.corpus import Corpus
from seqexplore.data.inputs import Inputs
from seqexplore.engine.storage.trial import Trial
from seqexplore.learners.base import Learner, form_of
from seqexplore.learners.registry import family


def kept_model(trial: Trial, training: Corpus) -> Learner:
    """From the weights that were stored with its predictions."""
    model = family(trial.learner).build(**trial.params)
    model.check_parameters()
    try:
        check_held(model.set_state(trial.outcome.weights))
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise StoreError(
            f"The weights of {trial} are damaged ({error}). Use refit to train it again."
        ) from error
    model.form_ = form_of(model, training.X, model.classes_)
    return model


def require_same(model: Learner, trial: Trial, test: Inputs, names: Sequence[str]) -> None:
    """For a bootstrap replicate, of which there are too many to keep the weights."""
    predicted = Column("label", model.predict_codes(test), tuple(map(str, model.classes_))).codes_in(names)
    if not np.array_equal(predicted, trial.predictions["test"]):
        raise InputError(
            f"The weights of a bootstrap replicate are not kept, and training {trial} again here gives "
            "other predictions. Use refit for a model that is like it."
        )

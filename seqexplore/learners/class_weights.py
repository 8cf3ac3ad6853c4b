"""Making the items of rare labels count for more in training."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.core.parameters import Parameter
from seqexplore.learners.base import Learner
from seqexplore.learners.parameters import parameter

_LIGHTEST, _HEAVIEST = 1e-6, 1e6


class ClassWeighted(Learner):
    """A subclass's training counts each item as often as `_class_weights` says."""

    class_weight: str | Mapping[Any, float] | None = parameter(
        None,
        "class weights",
        "balanced makes every label count as much in training as any other, however rare it is. Rare labels "
        "are then found more often, and common ones less. In Python, a dict can give labels their weights.",
        choices=(None, "balanced"),
    )

    def _checked(self, name: str, declared: Parameter) -> Any:
        if name != "class_weight" or not isinstance(self.class_weight, Mapping):
            return super()._checked(name, declared)
        for label, weight in self.class_weight.items():
            if not (isinstance(weight, Real) and _LIGHTEST <= float(weight) <= _HEAVIEST):
                raise InputError(
                    f"{type(self).__name__}'s class_weight for {label!r} is {weight!r}. "
                    f"It must be a number from {_LIGHTEST:g} to {_HEAVIEST:g}."
                )
        return self.class_weight

    def _class_weights(self, labels: Array) -> Array | None:
        """A weight for each of `classes_`, or None if every item counts once."""
        if self.class_weight is None:
            return None
        if isinstance(self.class_weight, str):
            return len(labels) / (len(self.classes_) * np.bincount(labels))
        # As in scikit-learn, a dict that covers every label may have more: a fold can lack a rare one.
        unknown = [label for label in self.class_weight if label not in self.classes_]
        if unknown and not all(label in self.class_weight for label in self.classes_):
            raise InputError(
                f"class_weight names {unknown[0]!r}, which no training item has. "
                f"The labels are: {', '.join(map(repr, self.classes_[:30]))}."
            )
        return np.array([self.class_weight.get(label, 1) for label in self.classes_], float)

"""The inside of one prediction: the trellis, and the parts of a label's score."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError, require_in
from seqexplore.data.conversion import as_inputs
from seqexplore.data.inputs import Inputs
from seqexplore.experiments.inspection.learnt_weights import START, Shape, images, pixel_names
from seqexplore.experiments.inspection.path_scores import Paths
from seqexplore.features.encoder import KERNEL_FEATURE
from seqexplore.learners.base import Learner
from seqexplore.learners.scorer import Probabilistic, Scorer, Terms


@dataclass(frozen=True, eq=False)
class Inspection:
    """One model looking at one sequence, as `inspect` returns it. Positions count from 1; labels are text.

    Attributes
    ----------
    predicted : list of str
        The model's label for each position.
    truth : list of str or None
        The true labels, if they were given.
    labels : list of str
        All the labels that the model knows.
    items : list of str
        A name for each position.
    linked : bool
        Whether the model scores pairs of neighbouring labels.
    """

    model: Scorer
    inputs: Inputs
    truth: list[str] | None = None
    image_shape: Shape | None = None

    @classmethod
    def of(
        cls, model: Learner, x: Any, y: Sequence[Any] | None = None, image_shape: Shape | None = None
    ) -> "Inspection":
        """Look inside a model's prediction for one sequence.

        Parameters
        ----------
        model : learner
            A trained chain learner, such as a `CRF`.
        x : sequence
            One input sequence.
        y : list, optional
            Its true labels, if they are known.
        image_shape : tuple of int, optional
            The rows and columns of an item, if items are images.

        Returns
        -------
        Inspection
            It has the `predicted` labels, the `trellis` behind them, and `why` each won.

        Examples
        --------
        >>> data = sx.load("sample-sounds")
        >>> model = sx.HMM().fit(data.X, data.y)
        >>> seen = sx.inspect(model, data.X[0], data.y[0])
        >>> len(seen.predicted) == len(data.y[0])
        True
        """
        if not isinstance(model, Learner) or not model.has("scores"):
            raise InputError(f"{type(model).__name__} has no scores to look into. Inspect a chain learner.")
        inputs = x if isinstance(x, Inputs) else as_inputs([x])
        if len(inputs) != 1 or not inputs.n_items or (y is not None and len(y) != inputs.n_items):
            raise InputError("Give one sequence of at least one item, and a true label for each or none.")
        return cls(cast(Scorer, model), inputs, None if y is None else list(map(str, y)), image_shape)

    def __len__(self) -> int:
        return self.inputs.n_items

    @property
    def _reuse_key_(self) -> object:
        return self.model, self.inputs, self.truth, self.image_shape

    @cached_property
    def labels(self) -> list[str]:
        return list(map(str, self.model.classes_))

    @cached_property
    def predicted(self) -> list[str]:
        return [self.labels[code] for code in self.model.predict_codes(self.inputs)]

    @cached_property
    def items(self) -> list[str]:
        """What to call each position: its number, and its token or else its true label."""
        names = self.inputs.text.tolist() if self.inputs.text else self.truth or [""] * len(self)
        return [f"{position}: {name}" if name else str(position) for position, name in enumerate(names, 1)]

    @property
    def linked(self) -> bool:
        return self.model.link_scores() is not None

    def path_score(self, path: Sequence[str]) -> float:
        """The model's score for a whole labelling.

        Parameters
        ----------
        path : list of str
            A label for each position.

        Returns
        -------
        float
            The score; NaN if the path has a label that training never saw, and −∞ if `constrained`
            forbids it.
        """
        if not set(path) <= set(self.labels):
            return np.nan
        return self._paths.score(list(map(self._code, path)))

    def trellis(self, first: int = 1, last: int | None = None) -> pd.DataFrame:
        """Viterbi's table: the best path that ends at each position with each label.

        Parameters
        ----------
        first : int, default 1
            The first position, from 1.
        last : int, optional
            The last position; by default the sequence's last.

        Returns
        -------
        DataFrame
            A row for each `position` (named in `item`) and `label`: that path's `score`, how far it is
            `behind` the position's leader, and its `previous` label. At the sequence's last position, the
            score includes that of ending. A label that no legal path reaches has no row. At order 2 a
            longer best path need not begin with one of these, as its next triple counts too.
        """
        best, before = (each[first - 1 : last] for each in self._paths.lattice)
        frame = self._grid(first, len(best)).assign(score=best.ravel())
        frame["behind"] = (best.max(axis=1, keepdims=True) - best).ravel()
        frame["previous"] = np.array([*self.labels, START], object)[before.ravel()]
        return frame[frame["score"] > -np.inf].reset_index(drop=True)

    def best_path(self, last: int | None = None) -> list[str]:
        """The labels that Viterbi would answer if it had to stop early.

        Parameters
        ----------
        last : int, optional
            The position at which it stops; by default the sequence's last.

        Returns
        -------
        list of str
            A label for each position up to `last`.
        """
        return [self.labels[code] for code in self._paths.best(last)]

    def marginals(self) -> pd.DataFrame | None:
        """The probability of each label at each position, given the whole sequence.

        Returns
        -------
        DataFrame or None
            A row for each `position` (named in `item`) and `label`, with its `probability`. None for a
            model that gives no probabilities.
        """
        if not self.model.has("probabilities"):
            return None
        marginals = cast(Probabilistic, self.model).item_marginals(self.inputs)
        return self._grid(1, len(self)).assign(probability=marginals.ravel())

    def rival(self, position: int) -> str:
        """The label that is most worth comparing with the predicted one.

        Parameters
        ----------
        position : int
            An item's position in the sequence, from 1.

        Returns
        -------
        str
            The true label where the prediction is wrong, and otherwise the runner-up.
        """
        own = self.predicted[position - 1]
        if self.truth and self.truth[position - 1] != own and self.truth[position - 1] in self.labels:
            return self.truth[position - 1]
        totals = sum(self._link_terms(position).values(), self._paths.items[position - 1])
        ranked = [self.labels[code] for code in np.argsort(-totals, kind="stable")]
        return next((label for label in ranked if label != own), own)

    def contenders(self, position: int) -> list[str]:
        """The labels to ask `why` about.

        Parameters
        ----------
        position : int
            An item's position in the sequence, from 1.

        Returns
        -------
        list of str
            The predicted label, and its `rival` if the model has another.
        """
        self._require(position)
        return list(dict.fromkeys([self.predicted[position - 1], self.rival(position)]))

    def why(self, position: int, labels: Sequence[str], most: int | None = None) -> pd.DataFrame:
        """Break some labels' scores at one position into their terms.

        The neighbours keep their predicted labels. A label's rows add up to all of the path's score that
        depends on it.

        Parameters
        ----------
        position : int
            An item's position in the sequence, from 1.
        labels : list of str
            The labels to set against each other.
        most : int, optional
            Keep this many features, those that best tell the labels apart, and add the rest into one row.

        Returns
        -------
        DataFrame
            A row for each `term` and `label`, with the term's `kind`, "feature" or "transition", and its
            `score`. A label that `constrained` forbids here gets a row that says so, with a score of 0.

        Examples
        --------
        >>> data = sx.load("sample-sounds")
        >>> model = sx.HMM().fit(data.X, data.y)
        >>> seen = sx.inspect(model, data.X[0], data.y[0])
        >>> seen.why(1, seen.contenders(1))["kind"].unique().tolist()
        ['feature', 'transition']
        """
        columns = [self._code(label) for label in labels]
        links, own = self._link_terms(position), self.model.item_terms(self.inputs, position - 1)
        features = pd.DataFrame(own.scores[:, columns].astype(float), self._grouped(own))
        features = features.groupby(level=0, sort=False).sum()
        telling = features.max(axis=1) - features.min(axis=1) if len(labels) > 1 else features[0].abs()
        features = features.loc[telling.sort_values(ascending=False, kind="stable").index]
        if most is not None and len(features) > most + 1:
            rest = features.iloc[most:].sum().to_frame(f"{len(features) - most:,} other features").T
            features = pd.concat([features.iloc[:most], rest])
        rows = [
            (term, kind, label, score)
            for kind, names, scores in (
                ("feature", features.index, features.to_numpy()),
                ("transition", list(links), [scores[columns] for scores in links.values()]),
            )
            for term, row in zip(names, scores, strict=True)
            for label, score in zip(labels, row, strict=True)
        ]
        for label in self._forbidden(position, labels):
            rows += [(f"{label} is forbidden beside these neighbours", "transition", label, 0.0)]
        return pd.DataFrame(rows, columns=["term", "kind", "label", "score"])

    def pixel_evidence(self, position: int, labels: Sequence[str]) -> pd.DataFrame | None:
        """What each pixel of an image adds to some labels' scores.

        Parameters
        ----------
        position : int
            An item's position in the sequence, from 1.
        labels : list of str
            The labels to set against each other.

        Returns
        -------
        DataFrame or None
            A row for each `label` and pixel, with the pixel's `row` and `column` and its `score`. None
            unless pixels have weights of their own.
        """
        terms = self.model.item_terms(self.inputs, position - 1)
        scores = pd.DataFrame(terms.scores[:, [self._code(label) for label in labels]], terms.names)
        if self.image_shape is None or not scores.index.isin(self._pixels).any():
            return None
        scores = scores[scores.index.isin(self._pixels)].reindex(self._pixels, fill_value=0.0)
        return images(scores.to_numpy(), labels, self.image_shape, "score")

    @cached_property
    def _paths(self) -> Paths:
        return Paths.of(self.model, self.inputs)

    @cached_property
    def _pixels(self) -> list[str]:
        return pixel_names(self.inputs, self.image_shape)

    def _grid(self, first: int, count: int) -> pd.DataFrame:
        positions = np.repeat(np.arange(first, first + count), len(self.labels))
        items = [self.items[position - 1] for position in positions]
        return pd.DataFrame({"position": positions, "item": items, "label": self.labels * count})

    def _code(self, label: str) -> int:
        if label not in self.labels:
            raise InputError(f"The model has no label {label!r}. It has: {', '.join(self.labels[:50])}.")
        return self.labels.index(label)

    def _require(self, position: int) -> None:
        require_in(position, range(1, len(self) + 1), "position")

    def _link_terms(self, position: int) -> dict[str, Array]:
        self._require(position)
        return self._paths.link_terms(list(map(self._code, self.predicted)), position - 1)

    def _forbidden(self, position: int, labels: Sequence[str]) -> list[str]:
        before, after = self.predicted[: position - 1], self.predicted[position:]
        return [label for label in labels if self.path_score([*before, label, *after]) == -np.inf]

    def _grouped(self, terms: Terms) -> list[str]:
        """The terms' names and values, with one name for those that mean little alone."""
        pixels = set(self._pixels)

        def shown(name: str, value: float) -> str:
            if name.startswith(KERNEL_FEATURE):
                return "likeness to training items (the kernel)"
            if name in pixels:
                return "the pixels"
            return name if value == 1 or np.isnan(value) else f"{name} (value {value:.3g})"

        return list(map(shown, terms.names, terms.values))

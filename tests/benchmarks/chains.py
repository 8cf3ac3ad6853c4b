"""The linear learners against CRFsuite and liblinear, from the same input.

On both sides, every setting that is not named here is the default.
"""

import tempfile
import warnings
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
import pycrfsuite
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC

import seqexplore as sx
from tests.benchmarks.timing import Race, Side, own_side, timed
from tests.benchmarks.workloads import OCR, POS, WNUT, as_arrays, as_dicts

C1 = C2 = 0.1
SIGMA = (2 * C2) ** -0.5  # the same penalty
C = 0.1
PASSES = 10


def crfsuite(title, algorithm, **settings):
    data = as_dicts(title)

    def fit():
        trainer = pycrfsuite.Trainer(algorithm, settings, verbose=False)
        for sequence, labels in zip(data.X, data.y, strict=True):
            trainer.append(sequence, labels)
        trainer.train(path)

    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "model")
        seconds = timed(fit).seconds
        tagger = pycrfsuite.Tagger()
        with tagger.open(path):
            return Side(seconds, data.error([tagger.tag(sequence) for sequence in data.held_out_X]))


@cache
def crfsuite_crf(title, c1):
    return crfsuite(title, "lbfgs", c1=c1, c2=C2, max_iterations=100)


def crf():
    for title in (POS, WNUT, OCR):
        own = own_side(sx.CRF(SIGMA), as_dicts(title))
        yield Race(f"CRF, {title}; CRFsuite", own, crfsuite_crf(title, 0), 4)


def crf_with_l1():
    for title in (POS, WNUT):
        own = own_side(sx.CRF(SIGMA, l1=C1), as_dicts(title))
        yield Race(f"CRF with `l1`, {title}; CRFsuite", own, crfsuite_crf(title, C1), 3)


def perceptron():
    for title in (POS, WNUT):
        own = own_side(sx.AveragedPerceptron(PASSES), as_dicts(title))
        yield Race(f"Perceptron, {title}; CRFsuite", own, crfsuite(title, "ap", max_iterations=PASSES), 1)


def structured():
    """No peer in common use has these, so the yardstick is the CRF that people would train instead."""
    for learner in (sx.StructuredSVM, sx.M3N):
        own = own_side(learner(C), as_dicts(POS))
        yield Race(f"{learner.title}, {POS}; CRFsuite's CRF", own, crfsuite_crf(POS, 0), 4)


def liblinear(data, tolerance):
    """Its side of the race, and its objective."""
    vectorizer, labels = DictVectorizer(), np.hstack(data.y)

    def matrix_of(X, vectorize):
        if isinstance(X[0], np.ndarray):
            return np.concatenate(X)
        matrix = vectorize(chain.from_iterable(X))
        # liblinear refuses the 64-bit indices that an iterable gives.
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
        return matrix

    def fit():
        matrix = matrix_of(data.X, vectorizer.fit_transform)
        return matrix, LinearSVC(C=C, multi_class="crammer_singer", tol=tolerance, random_state=0).fit(
            matrix, labels
        )

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        seconds, (matrix, peer) = timed(fit)
    scores, truth = peer.decision_function(matrix), labels[:, None] == peer.classes_
    penalty = (np.sum(peer.coef_**2) + np.sum(peer.intercept_**2)) / 2
    objective = penalty + C * np.sum((scores + ~truth).max(axis=1) - scores[truth])
    return Side(
        seconds, data.error(peer.predict(matrix_of(data.held_out_X, vectorizer.transform)))
    ), objective


def multiclass():
    for title, data in ((POS, as_dicts(POS)), (OCR, as_arrays(OCR))):
        own = own_side(sx.MulticlassSVM(C), data)
        usual, optimum = liblinear(data, LinearSVC().tol)
        # The loosest tolerance that ends within 1%, as seqexplore does: a choice that needs hindsight.
        loosened = (liblinear(data, tolerance) for tolerance in (1, 0.5, 0.25, 0.1, 0.03, 0.01, 1e-3))
        early = next((side for side, objective in loosened if objective <= 1.01 * optimum), usual)
        yield Race(f"Multiclass SVM, {title}; `LinearSVC` stopped at the same 1%", own, early, 4)
        yield Race(f"Multiclass SVM, {title}; `LinearSVC` at its default tolerance", own, usual, 4)

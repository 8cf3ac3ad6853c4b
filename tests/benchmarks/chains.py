"""The chain learners against CRFsuite and liblinear. The peers get the project's own features."""

import tempfile
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pycrfsuite
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC

import seqexplore as sx
from seqexplore.core.arrays import unflatten
from seqexplore.features.encoder import encode
from seqexplore.features.template import Template
from tests.benchmarks.timing import race, sample, timed, timed_fit

WORKLOADS = {"OCR fold 0": ("ocr", None), "2,000 POS sentences": ("pos", 2000)}
C = 0.1


@cache
def workload(title):
    """Training and held-out corpora, and the same as lists of feature names. Every value is 1."""
    corpora = sample(*WORKLOADS[title])
    encoder = encode(corpora[0].X, Template())[0]
    named = []
    for corpus in corpora:
        matrix = encoder.transform(corpus.X).matrix()
        assert (matrix.data == 1).all()
        named.append(unflatten(unflatten(list(map(str, matrix.indices)), matrix.indptr), corpus.X.offsets))
    return corpora, named


def crfsuite(title, algorithm, all_states=True, **settings):
    """Its seconds, its log's iterations and its held-out loss."""
    (train, held_out), (features, held_out_features) = workload(title)
    settings |= {"feature.possible_states": all_states, "feature.possible_transitions": True}

    def fit():
        trainer = _QuietTrainer(algorithm, settings)
        for sequence, labels in zip(features, train.y, strict=True):
            trainer.append(sequence, labels)
        trainer.train(path)
        return trainer.logparser.iterations

    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "model")
        seconds, iterations = timed(fit)
        tagger = pycrfsuite.Tagger()
        with tagger.open(path):
            predicted = [tagger.tag(sequence) for sequence in held_out_features]
    losses = [np.mean(np.array(a) != np.array(b)) for a, b in zip(predicted, held_out.y, strict=True)]
    return seconds, iterations, float(np.mean(losses))


class _QuietTrainer(pycrfsuite.Trainer):
    def message(self, message):
        self.logparser.feed(message)


@cache
def crfsuite_crf(title):
    return crfsuite(title, "lbfgs", c1=0, c2=0.5)


def crf():
    for title in WORKLOADS:
        peer, iterations, _ = crfsuite_crf(title)
        optimum = iterations[-1]["loss"]
        own, model = timed_fit(sx.CRF(sigma=1, boundaries=False), workload(title)[0][0])
        near = next(each["num"] for each in iterations if each["loss"] <= 1.0005 * optimum)
        detail = (
            f"objective {model.objective_:.2f} against {optimum:.2f}; "
            f"CRFsuite is within 0.05% after {near} of its {len(iterations)} iterations"
        )
        yield race(f"CRF, {title}", own, peer, 8, model.objective_ <= 1.0005 * optimum, detail)


def perceptron():
    for title in WORKLOADS:
        train, held_out = workload(title)[0]
        peer, _, peer_loss = crfsuite(title, "ap", max_iterations=10, epsilon=0)
        own, model = timed_fit(sx.AveragedPerceptron(10, boundaries=False), train)
        loss = 1 - model.score(held_out.X, held_out.y)
        seen_only = crfsuite(title, "ap", all_states=False, max_iterations=10, epsilon=0)[0]
        detail = (
            f"held-out loss {loss:.1%} against {peer_loss:.1%}; "
            f"with only the feature-label pairs seen in training, CRFsuite takes {seen_only:.3g} s"
        )
        yield race(f"Perceptron, 10 passes, {title}", own, peer, 4, loss <= peer_loss + 0.01, detail)


def liblinear(title, **settings):
    """Its seconds and its objective."""
    (train, _), (features, _) = workload(title)
    rows = [dict.fromkeys(item, 1) for sequence in features for item in sequence]
    labels = train.labels.compact().codes

    def fit():
        if train.X.kind == "numbers":
            matrix = np.pad(np.concatenate(arrays), ((0, 0), (0, 1)), constant_values=1)
        else:
            matrix = DictVectorizer(sort=False).fit_transform(rows)
            matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
        peer = LinearSVC(C=C, multi_class="crammer_singer", fit_intercept=False, random_state=0, **settings)
        return matrix, peer.fit(matrix, labels).coef_

    arrays = list(train.X)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        seconds, (matrix, weights) = timed(fit)
    scores, truth = matrix @ weights.T, np.eye(len(weights), dtype=bool)[labels]
    return seconds, np.sum(weights**2) / 2 + C * np.sum((scores + ~truth).max(axis=1) - scores[truth])


def liblinear_stopped_early(title, optimum):
    """Its seconds at the loosest tolerance that ends within 1%: a choice that needs hindsight."""
    for tolerance in (1, 0.5, 0.25, 0.1, 0.03, 0.01, 1e-3, 1e-4):
        seconds, objective = liblinear(title, tol=tolerance)
        if objective <= 1.01 * optimum:
            break
    return seconds


def multiclass():
    for title in WORKLOADS:
        peer, optimum = liblinear(title)
        own, model = timed_fit(sx.MulticlassSVM(C), workload(title)[0][0])
        early = liblinear_stopped_early(title, optimum)
        detail = (
            f"objective {model.objective_:.2f} against {optimum:.2f}; "
            f"with its tolerance loosened to end within 1%, LinearSVC takes {early:.3g} s"
        )
        yield race(f"Multiclass SVM, {title}", own, peer, 3, model.objective_ <= 1.01 * optimum, detail)


def structured():
    title = "OCR fold 0"
    for learner in (sx.StructuredSVM, sx.M3N):
        own, model = timed_fit(learner(C, boundaries=False), workload(title)[0][0])
        detail = f"objective {model.objective_:.2f}, gap {model.duality_gap_:.2%}; the peer is CRFsuite's CRF"
        yield race(f"{learner.title}, {title}", own, crfsuite_crf(title)[0], 8, model.converged_, detail)

"""Past the papers: how far a wider pool of learners gets, and SLE against ensembles of one family."""

from functools import partial
from typing import Any

from seqexplore.engine.results import Results
from seqexplore.engine.spec import Grids, Spec
from seqexplore.experiments.leaderboard import SLE
from seqexplore.features.windows import RIGHT_TO_LEFT
from seqexplore.teaching.papers.claims import Claim, Judgement, Reproduction, name_of
from seqexplore.teaching.papers.nguyen_guo import TEN_FOLDS, default_grids
from seqexplore.teaching.papers.scores import Score, standing, tuned

_RUNS_OF_THREE = {"ngrams": [3], "input_context": [4]}
_FROM_THE_RIGHT: dict[str, list[Any]] = {"input_context": [4], "direction": [RIGHT_TO_LEFT]}
_NETTALK: Grids = {
    "crf": {"sigma": [3.0], "ngrams": [3], "input_context": [3, 5]},
    "structured-svm": {"C": [0.1, 0.3], **_RUNS_OF_THREE},
    "perceptron": {"iterations": [10, 20], **_RUNS_OF_THREE},
    "searn": {"beta": [0.5], "iterations": [2], **_RUNS_OF_THREE},
    "window-boosted-c45": {"output_context": [6], "beam": [4], **_FROM_THE_RIGHT},
    "window-bagged-trees": {"output_context": [2, 4, 6], **_FROM_THE_RIGHT},
}
_PER_ITEM = {"decoding": ["per-item"]}
_PROTEIN: Grids = {
    "crf": {"sigma": [0.1, 0.3], "input_context": [6, 8], **_PER_ITEM},
    "memm": {"sigma": [0.3], "input_context": [7], **_PER_ITEM},
    "hmm": {"input_context": [0, 3], **_PER_ITEM},
    "window-naive-bayes": {"input_context": [6, 8]},
    "window-logistic": {"input_context": [7], "C": [0.1]},
    "window-bagged-c45": {"input_context": [4, 6]},
}
_MEMBERS: Grids = {
    "crf": {"sigma": [0.7]},
    "structured-svm": {"C": [0.3]},
    "perceptron": {"iterations": [10]},
}
_TARGET = "This project's target"
_FUTURE_WORK = "Nguyen and Guo's future work"


def beyond() -> Reproduction:
    committees = {
        f"{kind}-{name}": grid | {"n_members": [10]}
        for name, grid in _MEMBERS.items()
        for kind in ("bagged", "boosted")
    }
    specs = {
        "nettalk": Spec("nettalk", grids=_NETTALK, measure="item_error"),
        "protein": Spec("protein", grids=_PROTEIN, measure="item_error"),
        "ocr": Spec("ocr", TEN_FOLDS, default_grids("numbers")),
        "committees": Spec("ocr", TEN_FOLDS, _MEMBERS | committees),
    }
    differences = [
        "Neither paper ran these. The pools were put together from validation results, SLE selects from them "
        "on validation data, and the test data is scored once.",
        "Protein's models train on four fifths of the training proteins; Qian and Sejnowski used them all.",
        "Bagged and boosted learners have ten members, at one setting that suits the single learner.",
    ]
    title = "Beyond the papers"
    return Reproduction(
        "beyond", title, "Questions that the two papers leave open", specs, _claims(), differences
    )


def _claims() -> list[Claim]:
    targets = [
        ("78% of NETtalk's letters", "WEKA 72.1%, scikit-learn 76.2%", "nettalk", "item_error", 0.78),
        ("25% of NETtalk's words", "WEKA 17.3%, scikit-learn 22.5%", "nettalk", "sequence_error", 0.25),
        ("64.3% of protein's residues", "Qian and Sejnowski 64.3%", "protein", "item_error", 0.643),
    ]
    both = ("ocr", "committees")
    return [
        *(
            Claim(
                f"SLE gets at least {goal} right.",
                _TARGET,
                known,
                partial(_reaches, measure, target),
                (dataset,),
            )
            for goal, known, dataset, measure, target in targets
        ),
        *(
            Claim(
                f"On OCR, {doing} lowers each learner's loss.",
                _FUTURE_WORK,
                "Not tried",
                partial(_helps, kind),
                both[1:],
            )
            for doing, kind in [("bagging", "bagged"), ("boosting", "boosted")]
        ),
        Claim(
            "On OCR, SLE beats every bagged or boosted learner.",
            _FUTURE_WORK,
            "Not tried",
            _beats_committees,
            both,
        ),
        Claim(
            "On OCR, SLE over all learners beats SLE over any one learner's settings.",
            "Nguyen and Guo, section 4.3",
            "All learners contribute",
            _beats_single_families,
            ("ocr",),
        ),
    ]


def _reaches(measure: str, target: float, results: Results) -> Judgement:
    accuracy = 1 - tuned(results, SLE, measure)[-1].mean
    return Judgement.of(accuracy.percent(), [accuracy - target])


def _helps(kind: str, results: Results) -> Judgement:
    alone = {name: tuned(results, name)[-1] for name in _MEMBERS}
    together = {name: tuned(results, f"{kind}-{name}")[-1] for name in _MEMBERS}
    measured = "; ".join(
        f"{name_of(name)} {alone[name].mean.value:.2%} to {together[name].mean.value:.2%}"
        for name in _MEMBERS
    )
    return Judgement.of(measured, [(alone[name] - together[name]).steady for name in _MEMBERS])


def _beats_committees(results: Results, committees: Results) -> Judgement:
    names = [name for name in committees.spec.grids if name not in _MEMBERS]
    return _beats(results, {name: tuned(committees, name)[-1] for name in names})


def _beats_single_families(results: Results) -> Judgement:
    return _beats(results, {name: tuned(results.only(name), SLE)[-1] for name in results.spec.grids})


def _beats(results: Results, rivals: dict[str, Score]) -> Judgement:
    sle, best = tuned(results, SLE)[-1], min(rivals, key=lambda name: rivals[name].mean.value)
    measured = (
        f"SLE {sle.mean.value:.2%}; the best of those, {name_of(best)}, {rivals[best].mean.value:.2%}: "
        f"SLE is {standing([rivals[best] - sle])}"
    )
    return Judgement.of(measured, [(each - sle).steady for each in rivals.values()])

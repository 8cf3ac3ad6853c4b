"""Pools that differ in features, order and direction, and what bagged selection makes of them."""

from functools import partial
from statistics import fmean
from typing import Any

from seqexplore.analysis.measures import count_by_sequence
from seqexplore.analysis.selection import BAGGED_SELECTION
from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Grids, Spec
from seqexplore.experiments.comparing.leaderboard import SLE
from seqexplore.experiments.context.word_list import known_in_training
from seqexplore.experiments.sle.ensemble import ensemble
from seqexplore.features.windows import RIGHT_TO_LEFT
from seqexplore.teaching.papers.claims import Claim, Judgement, name_of
from seqexplore.teaching.papers.nguyen_guo import TEN_FOLDS
from seqexplore.teaching.papers.scores import Score, by_size, standing, tuned

TARGET = "This project's target"
_FIVE_DRAWS = Protocol(repeats=5)
_RUNS_OF_THREE = {"ngrams": [3], "input_context": [4]}
_FROM_THE_RIGHT: dict[str, list[Any]] = {"output_context": [6], "direction": [RIGHT_TO_LEFT]}
_NETTALK: Grids = {
    "crf": {"sigma": [3.0], "ngrams": [3], "input_context": [3]},
    "structured-svm": {"C": [0.05, 0.1], "ngrams": [4], "input_context": [3]},
    "perceptron": {"iterations": [10], "order": [1, 2], **_RUNS_OF_THREE},
    "searn": {"beta": [0.5], "iterations": [2], **_RUNS_OF_THREE},
    "window-boosted-c45": {"input_context": [4], "beam": [4], **_FROM_THE_RIGHT},
    "window-bagged-trees": {"input_context": [3], "n_trees": [25], **_FROM_THE_RIGHT},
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
_POS: Grids = {
    "crf": {"sigma": [4.0]},
    "structured-svm": {"C": [0.3], "ngrams": [1, 2]},
    "multiclass-svm": {"C": [0.3]},
    "perceptron": {"iterations": [10], "order": [1, 2]},
    "searn": {"beta": [0.3], "iterations": [2]},
    "suffix-hmm": {"alpha": [0.3], "input_context": [0, 1], "order": [1, 2]},
}
_OCR: Grids = {
    "crf": {"sigma": [10.0, 40.0], "order": [2], "kernel": ["rbf"]},
    "perceptron": {"iterations": [10], "order": [2], "kernel": ["linear", "rbf"]},
    "hmm": {"alpha": [0.2], "order": [2]},
}
_OCR_TARGET, _ALLOWANCE, _SHARE_REMOVED = 0.04, 0.001, 0.05
_OCR_RUNS = ("ocr-order-2", "ocr-new-words")


def specs() -> dict[str, Spec]:
    return {
        "pos": Spec("pos", _FIVE_DRAWS, _POS),
        "protein": Spec("protein", _FIVE_DRAWS, _PROTEIN, measure="item_error"),
        "nettalk": Spec("nettalk", _FIVE_DRAWS, _NETTALK, measure="item_error"),
        "ocr-order-2": Spec("ocr", TEN_FOLDS, _OCR),
        "ocr-new-words": Spec("ocr", Protocol("known-and-new", repeats=3), _OCR),
    }


def claims() -> list[Claim]:
    goals = [
        ("80% of NETtalk's letters", "WEKA 72.1%, scikit-learn 76.2%", "nettalk", "item_error", 0.8),
        ("30% of NETtalk's words", "WEKA 17.3%, scikit-learn 22.5%", "nettalk", "sequence_error", 0.3),
        ("64.3% of protein's residues", "Qian and Sejnowski 64.3%", "protein", "item_error", 0.643),
    ]
    datasets = {"OCR": _OCR_RUNS, "POS": ("pos",), "NETtalk": ("nettalk",), "protein": ("protein",)}
    return [
        Claim(
            f"With order 2, bagged selection loses at most {_OCR_TARGET:.0%} under the paper's OCR protocol.",
            TARGET,
            "SLE 20.58%, with order 1",
            _meets_ocr_target,
            _OCR_RUNS,
        ),
        *(
            Claim(
                f"On {title}, bagged selection is at most {100 * _ALLOWANCE:g} points behind the best model.",
                TARGET,
                "Not tried",
                _keeps_up,
                needs,
            )
            for title, needs in datasets.items()
        ),
        Claim(
            f"On POS, bagged selection removes at least {_SHARE_REMOVED:.0%} of the best model's loss.",
            TARGET,
            "SLE removes 7.9% at 500 sentences",
            _removes_enough,
            ("pos",),
        ),
        *(
            Claim(
                f"Bagged selection gets at least {goal} right.",
                TARGET,
                known,
                partial(_reaches, measure, target),
                (dataset,),
            )
            for goal, known, dataset, measure, target in goals
        ),
    ]


def _bagged(results: Results, measure: str | None = None) -> Score:
    return tuned(results.with_bagged_selection(), BAGGED_SELECTION, measure)[-1]


def _singles(results: Results) -> dict[str, Score]:
    """The best single model in both senses: as validation picks it, and the best learner in hindsight."""
    picked = by_size(results, lambda sample: ensemble(results, sample).best_single.predictions["test"])
    learners = {name: tuned(results, name)[-1] for name in results.spec.grids}
    best = min(learners, key=lambda name: learners[name].mean.value)
    return {
        "the model that validation picks": picked[-1],
        f"the best learner on the test data ({name_of(best)})": learners[best],
    }


def _on_new_words(results: Results) -> str:
    """What must stand beside any loss of order 2 on OCR."""
    losses = []
    for sample in range(len(results.samples)):
        truth, chosen = results.truth(sample), ensemble(results, sample, variant=BAGGED_SELECTION)
        by_word = count_by_sequence(truth, chosen.predictions() != truth.labels) / truth.lengths
        losses.append(by_word[~known_in_training(results, sample)].mean())
    return f"; but {fmean(losses):.1%} on words that training never saw"


def _meets_ocr_target(results: Results, held_out: Results) -> Judgement:
    loss = _bagged(results).mean
    return Judgement.of(loss.percent() + _on_new_words(held_out), [_OCR_TARGET - loss])


def _keeps_up(results: Results, held_out: Results | None = None) -> Judgement:
    ours, singles = _bagged(results), _singles(results)
    measured = f"It loses {ours.mean.value:.2%} (SLE {tuned(results, SLE)[-1].mean.value:.2%})"
    measured += _on_new_words(held_out) if held_out is not None else ""
    for name, single in singles.items():
        measured += f". Against {name}, at {single.mean.value:.2%}, it is {standing([single - ours])}"
    return Judgement.of(measured, [(single - ours).mean + _ALLOWANCE for single in singles.values()])


def _removes_enough(results: Results) -> Judgement:
    ours, singles = _bagged(results).mean, {name: each.mean for name, each in _singles(results).items()}
    measured = "; ".join(
        f"{1 - ours.value / single.value:.1%} of the loss of {name}" for name, single in singles.items()
    )
    return Judgement.of(measured, [single * (1 - _SHARE_REMOVED) - ours for single in singles.values()])


def _reaches(measure: str, target: float, results: Results) -> Judgement:
    accuracy, plain = 1 - _bagged(results, measure).mean, 1 - tuned(results, SLE, measure)[-1].mean
    return Judgement.of(f"{accuracy.percent()}; SLE {plain.percent()}", [accuracy - target])

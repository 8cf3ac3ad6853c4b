"""Pools that differ in features, order and direction, and what bagged selection makes of them."""

from functools import partial
from statistics import fmean
from typing import Any

from seqexplore.analysis.measures import count_by_sequence
from seqexplore.analysis.selection import BAGGED_SELECTION
from seqexplore.core.disk.arrays import Array
from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Grids, Spec
from seqexplore.experiments.comparing.leaderboard import SLE
from seqexplore.experiments.context.word_list import known_in_training
from seqexplore.experiments.sle.ensemble import ensemble
from seqexplore.features.windows import RIGHT_TO_LEFT
from seqexplore.teaching.papers.claims import Claim, Judgement, name_of
from seqexplore.teaching.papers.learner_checks import STRUCTURED_SVM
from seqexplore.teaching.papers.nguyen_guo import OCR_LOSS, POS_LOSSES, TEN_FOLDS
from seqexplore.teaching.papers.scores import Score, by_size, standing, tuned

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
_QIAN_AND_SEJNOWSKI = 0.643  # their share of residues right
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
    removed = 1 - POS_LOSSES[SLE][0] / POS_LOSSES[STRUCTURED_SVM][0]
    contests = {
        "OCR": (_OCR_RUNS, None),
        "POS": (("pos",), None),
        "NETtalk's letters": (("nettalk",), None),
        "NETtalk's whole words": (("nettalk",), "sequence_error"),
        "protein": (("protein",), None),
    }
    return [
        Claim(
            "On OCR, with order 2, bagged selection loses less than the paper's SLE.",
            "Nguyen and Guo, Figure 4",
            f"{OCR_LOSS:.2%}, with order 1",
            _beats_the_paper,
            _OCR_RUNS,
        ),
        *(
            Claim(
                f"On {title}, bagged selection beats the best single model.",
                "Nguyen and Guo, Table 1 and Figure 4",
                "Plain SLE does, on their POS and OCR",
                partial(_beats_singles, measure),
                needs,
            )
            for title, (needs, measure) in contests.items()
        ),
        Claim(
            "On POS, bagged selection removes more of the best model's loss than the paper's SLE did.",
            "Nguyen and Guo, Table 1",
            f"{removed:.1%} of it, at 500 sentences",
            partial(_removes, removed),
            ("pos",),
        ),
        Claim(
            "On protein, bagged selection gets more residues right than Qian and Sejnowski's network.",
            "Qian and Sejnowski 1988",
            f"{_QIAN_AND_SEJNOWSKI:.1%}",
            _beats_the_network,
            ("protein",),
        ),
    ]


def bagged(results: Results, measure: str | None = None) -> Score:
    return tuned(results.with_bagged_selection(), BAGGED_SELECTION, measure)[-1]


def singles(results: Results, measure: str | None = None) -> dict[str, Score]:
    """The best single model in both senses: as validation picks it, and the best learner in hindsight."""

    def validations_pick(sample: int) -> Array:
        return ensemble(results, sample, measure).best_single.predictions["test"]

    learners = {name: tuned(results, name, measure)[-1] for name in results.spec.grids}
    best = min(learners, key=lambda name: learners[name].mean.value)
    return {
        "the model that validation picks": by_size(results, validations_pick, measure)[-1],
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


def _beats_the_paper(results: Results, held_out: Results) -> Judgement:
    loss = bagged(results).mean
    return Judgement.of(loss.percent() + _on_new_words(held_out), [OCR_LOSS - loss])


def _beats_singles(measure: str | None, results: Results, held_out: Results | None = None) -> Judgement:
    ours, rivals = bagged(results, measure), singles(results, measure)
    measured = f"It loses {ours.mean.percent()}, and SLE {tuned(results, SLE, measure)[-1].mean.value:.2%}"
    measured += _on_new_words(held_out) if held_out is not None else ""
    for name, rival in rivals.items():
        measured += f". Against {name}, at {rival.mean.value:.2%}, it is {standing([rival - ours])}"
    return Judgement.of(measured, [(rival - ours).steady for rival in rivals.values()])


def _removes(share: float, results: Results) -> Judgement:
    ours, rivals = bagged(results).mean, {name: each.mean for name, each in singles(results).items()}
    measured = "; ".join(
        f"{1 - ours.value / rival.value:.1%} of the loss of {name}" for name, rival in rivals.items()
    )
    return Judgement.of(measured, [rival * (1 - share) - ours for rival in rivals.values()])


def _beats_the_network(results: Results) -> Judgement:
    right, plain = 1 - bagged(results).mean, 1 - tuned(results, SLE)[-1].mean
    return Judgement.of(f"{right.percent()}; SLE {plain.percent()}", [right - _QIAN_AND_SEJNOWSKI])

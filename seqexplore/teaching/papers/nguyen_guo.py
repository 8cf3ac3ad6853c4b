"""Nguyen and Guo 2007: seven learners and their ensemble, on handwriting and on parts of speech."""

from dataclasses import replace
from functools import partial

from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Grids, Spec
from seqexplore.experiments.comparing.leaderboard import SLE, by_fold
from seqexplore.learners.registry import PAPER_LEARNERS, family
from seqexplore.teaching.papers import learner_checks as checks
from seqexplore.teaching.papers.claims import Claim, Judgement, Reproduction, name_of
from seqexplore.teaching.papers.learner_checks import STRUCTURED_SVM
from seqexplore.teaching.papers.scores import tuned

PAPER = "Nguyen and Guo 2007, Comparisons of Sequence Labeling Algorithms and Extensions"
TEN_FOLDS = Protocol(repeats=10)
POS_SIZES = (500, 1000, 2000, 4000, 8000)

OCR_LOSS = 0.2058  # SLE's, in the paper's Figure 4
# The paper's Table 1 and Table 3, in per cent.
POS_LOSSES = {
    "multiclass-svm": (8.76, 6.93, 5.77, 4.92, 4.35),
    "structured-svm": (8.37, 6.58, 5.75, 4.71, 4.08),
    "m3n": (10.19, 7.26, 6.34, 5.26, 4.19),
    "perceptron": (10.16, 7.79, 6.38, 5.39, 4.49),
    "searn": (10.49, 8.92, 7.58, 6.44, 5.48),
    "crf": (16.53, 12.51, 9.84, 7.76, 6.38),
    "hmm": (23.46, 19.95, 17.96, 17.58, 15.87),
    "sle": (7.71, 5.93, 5.14, 4.19, 3.67),
}
_SELECTED = ("structured-svm", "multiclass-svm", "crf", "perceptron", "m3n", "searn", "hmm")
VOTE_SHARES = {
    "pos": dict(zip(_SELECTED, (53.55, 16.53, 7.79, 6.59, 6.54, 1.81, 7.19), strict=True)),
    "ocr": dict(zip(_SELECTED, (52.27, 25.70, 9.47, 3.61, 5.97, 0.79, 2.20), strict=True)),
}

_SAME_FEATURES = (
    "Here all learners but the HMM share one set of features and one code base. The paper used a different "
    "package for most, so its ranking also reflects their features and solvers."
)
_M3N_CONVERGES = (
    "M3N runs until it converges, so it is nearly the same model as the structured SVM and shares its votes "
    "in SLE. The paper stopped it after ten passes; one claim does the same."
)


def ocr(kernel: str = "linear") -> Reproduction:
    if kernel != "linear":
        return _kernel_ocr(kernel)
    main = Spec("ocr", TEN_FOLDS, default_grids("numbers"))
    claims = [
        *_ranking_claims("Figure 4", f"SLE {OCR_LOSS:.2%}, 0.58 points ahead", "21.16%"),
        Claim(
            "The HMM is competitive: at most 3 points behind the structured SVM.",
            "Section 4.2",
            "23.70% against 21.16%",
            partial(checks.keeps_up, "hmm", 0.03),
        ),
        *_solver_claims("Behind, in Figure 4", "main"),
        *_ensemble_claims("ocr", "20.60% against 20.78%", "At most 0.09 points"),
    ]
    differences = [
        "The data and the ten folds are the paper's. Each fold's 100 validation words are drawn at random. "
        "Claims are about means over the folds.",
        _SAME_FEATURES,
        "The Gaussian HMM adds a tuned amount to the diagonal of each covariance, most being singular.",
        _M3N_CONVERGES,
    ]
    specs = {"main": main, "ten-passes": _ten_passes(main)}
    return Reproduction("ocr", "Handwriting (OCR)", PAPER, specs, claims, differences)


def pos() -> Reproduction:
    full = default_grids("words")
    # The extreme values of the full grids are the slowest to train, so only Figure 1 has them, at one size.
    narrow: Grids = {
        "multiclass-svm": {"C": [0.1, 0.3, 1.0]},
        "structured-svm": {"C": [0.03, 0.1, 0.3]},
        "m3n": {"C": [0.03, 0.1, 0.3]},
        "searn": {"beta": [0.3, 1.0]},
        "crf": {"sigma": [1.0, 4.0]},
    }
    main = Spec("pos", Protocol(train_sizes=POS_SIZES), full | narrow)
    specs = {
        "main": main,
        "curves": Spec("pos", Protocol(train_sizes=(2000,)), full),
        "ten-passes": _ten_passes(main),
    }
    claims = [
        *_ranking_claims("Table 1", "SLE 7.71% to 3.67%, 0.41 to 0.66 points ahead", "8.37% to 4.08%"),
        *_size_claims(),
        *_solver_claims("Behind by 0.11 to 1.82 points", "curves"),
        *_ensemble_claims("pos", "By 0.03 to 0.15 points", "At most 0.13 points"),
    ]
    differences = [
        "The Penn Treebank is not free, so the English Web Treebank stands in, with the same kind of tags. "
        "Web text is harder than newswire: compare trends, not levels.",
        "The features are a word's form, shape and affixes and the two words on each side. The paper does "
        "not list its 450,000.",
        f"{_SAME_FEATURES} The HMM sees only the word.",
        _M3N_CONVERGES,
        "Figure 1 sweeps full grids at 2,000 sentences. The tables tune over two or three values of C, "
        "sigma and beta. A claim on Table 1 or 2 must hold at every size. Losses given as “a to b” run from "
        "500 to 8,000 sentences, and differences from the least to the greatest.",
    ]
    return Reproduction("pos", "Parts of speech", PAPER, specs, claims, differences)


def default_grids(input_kind: str) -> Grids:
    return {name: family(name).default_grid(input_kind) for name in PAPER_LEARNERS}


def _ten_passes(main: Spec) -> Spec:
    return replace(main, grids={"m3n": main.grids["m3n"] | {"max_passes": [10]}})


def _ranking_claims(source: str, sle: str, structured_svm: str) -> list[Claim]:
    return [
        Claim("SLE has a lower loss than every single learner.", source, sle, partial(checks.leads, SLE)),
        Claim(
            "The structured SVM is the best single learner.",
            source,
            structured_svm,
            partial(checks.leads, STRUCTURED_SVM),
        ),
    ]


def _size_claims() -> list[Claim]:
    return [
        Claim(
            "The multiclass SVM is competitive: at most 1 point behind the structured SVM.",
            "Section 4.1",
            "Behind by 0.02 to 0.39 points",
            partial(checks.keeps_up, "multiclass-svm", 0.01),
        ),
        Claim(
            "The CRF is behind the structured SVM.",
            "Table 1",
            "By 2.30 to 8.16 points",
            partial(checks.trails, "crf"),
        ),
        Claim("The HMM comes last.", "Table 1", "23.46% to 15.87%", partial(checks.comes_last, "hmm")),
        Claim(
            "Every learner has a lower loss with the most training data than with the least.",
            "Figure 2",
            "By 4.04 to 10.15 points",
            checks.more_data_helps,
        ),
        Claim(
            "The CRF's training time is a power of the size, to within a quarter.",
            "Figure 3",
            "A straight line on log-log axes",
            partial(checks.time_is_a_power, "crf", 0.25),
        ),
    ]


def _solver_claims(ten_passes: str, swept: str) -> list[Claim]:
    return [
        Claim(
            "Stopped after ten passes, M3N is behind the structured SVM.",
            "Section 4.1",
            ten_passes,
            partial(checks.trails, "m3n"),
            ("main", "ten-passes"),
        ),
        Claim(
            "Run to convergence, M3N is within 0.5 points of the structured SVM.",
            "Section 2.3",
            "Expected, not measured",
            partial(checks.matches, "m3n", 0.005),
        ),
        Claim(
            "For each learner, validation picks a setting within 1 point of the best on the test data.",
            "Figure 1, section 4.2",
            "The two curves agree",
            partial(checks.validation_guides, 0.01),
            (swept,),
        ),
    ]


def _ensemble_claims(dataset: str, combination: str, others: str) -> list[Claim]:
    shares = VOTE_SHARES[dataset]
    return [
        Claim(
            "SLE selects the structured SVM most often.",
            "Table 3",
            f"{shares[STRUCTURED_SVM]:.2f}% of the votes",
            partial(checks.most_selected, STRUCTURED_SVM),
        ),
        Claim(
            "Taking its ensembles together, SLE selects every learner.",
            "Table 3",
            f"The least is SEARN, with {shares['searn']:.2f}%",
            checks.all_are_selected,
        ),
        Claim("Weighted transition beats the vote.", "Table 2", combination, checks.transition_beats_vote),
        Claim(
            "SLE's other three decisions each move the loss by under 0.2 points.",
            "Table 2",
            others,
            partial(checks.other_decisions_are_idle, 0.002),
        ),
    ]


def _kernel_ocr(kernel: str) -> Reproduction:
    grids: Grids = {
        "multiclass-svm": {"C": [0.3]},
        "structured-svm": {"C": [0.1, 0.3]},
        "m3n": {"C": [0.3]},
        "perceptron": {"iterations": [10, 20]},
        "searn": {"beta": [1.0], "iterations": [2], "C": [0.3]},
        "crf": {"sigma": [2.0, 4.0, 8.0]},
    }
    grids = {name: grid | {"kernel": [kernel], "kernel_rank": [1000]} for name, grid in grids.items()}
    claims = [
        Claim(
            f"With the {kernel} kernel, SLE loses less than the paper's.",
            "Figure 4",
            f"{OCR_LOSS:.2%}, with linear models",
            _beats_the_paper,
        ),
        _ranking_claims("Figure 4", "0.58 points ahead, with linear models", "")[0],
    ]
    differences = [
        "The paper uses linear models. Here all learners but the HMM see Nystroem features of rank 1,000.",
        "The kernel's width and components are the defaults. Those were chosen on the folds' validation "
        "words, each of which is a test word for the other folds.",
    ]
    specs = {"main": Spec("ocr", TEN_FOLDS, grids | {"hmm": {"alpha": [0.1, 0.2]}})}
    return Reproduction("ocr", f"Handwriting (OCR), {kernel} kernel", PAPER, specs, claims, differences)


def _beats_the_paper(results: Results) -> Judgement:
    validation = by_fold(results).groupby("learner")["validation_loss"].mean()
    single = str(validation[list(results.spec.grids)].idxmin())
    together, alone = (tuned(results, name)[-1].mean for name in (SLE, single))
    measured = f"SLE {together.percent()}; validation's best learner, {name_of(single)}, {alone.percent()}"
    return Judgement.of(measured, [OCR_LOSS - together])

"""Past the papers: how far a wider pool of learners gets, and SLE against ensembles of one family."""

from functools import partial

from seqexplore.engine.results import Results
from seqexplore.engine.spec import Grids, Spec
from seqexplore.experiments.comparing.leaderboard import SLE
from seqexplore.teaching.papers import wider_pools
from seqexplore.teaching.papers.claims import Claim, Judgement, Reproduction, name_of
from seqexplore.teaching.papers.nguyen_guo import TEN_FOLDS, default_grids
from seqexplore.teaching.papers.scores import Score, standing, tuned

_MEMBERS: Grids = {
    "crf": {"sigma": [0.7]},
    "structured-svm": {"C": [0.3]},
    "perceptron": {"iterations": [10]},
}
_FUTURE_WORK = "Nguyen and Guo's future work"


def beyond() -> Reproduction:
    committees = {
        f"{kind}-{name}": grid | {"n_members": [10]}
        for name, grid in _MEMBERS.items()
        for kind in ("bagged", "boosted")
    }
    specs = wider_pools.specs() | {
        "ocr": Spec("ocr", TEN_FOLDS, default_grids("numbers")),
        "committees": Spec("ocr", TEN_FOLDS, _MEMBERS | committees),
    }
    differences = [
        "Neither paper ran these. The pools were put together from validation results and from draws within "
        "the training data. The ensembles select on validation data, and the test data is scored once.",
        "Bagged selection adds up 20 selections of 10 steps, each on a bootstrap of the validation data. Its "
        "figures are means over five draws, or OCR's ten folds. POS has 500 training sentences.",
        "OCR has only 55 words, which order 2 can memorise. The loss on words that training never saw is "
        "the same pool's on three folds, with a quarter of the words kept out of training and validation. "
        "The RBF kernel's defaults and this pool were chosen on validation words, which test other folds.",
        "Protein's models train on four fifths of the training proteins; Qian and Sejnowski used them all.",
        "Bagged and boosted learners have ten members, at one setting that suits the single learner.",
    ]
    title = "Beyond the papers"
    return Reproduction(
        "beyond", title, "Questions that the two papers leave open", specs, _claims(), differences
    )


def _claims() -> list[Claim]:
    both = ("ocr", "committees")
    return [
        *wider_pools.claims(),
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

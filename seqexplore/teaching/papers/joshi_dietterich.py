"""Joshi and Dietterich 2003: how much context a sliding window wants, and why."""

from collections.abc import Callable, Sequence
from functools import partial

from seqexplore.engine.spec import Spec
from seqexplore.experiments.context.windows import PAPER_CONTEXTS, window_grids
from seqexplore.features.windows import RIGHT_TO_LEFT
from seqexplore.teaching.papers import variance_checks, window_checks
from seqexplore.teaching.papers.claims import Claim, Judgement, Reproduction
from seqexplore.teaching.papers.window_checks import BAGGED, BAYES, BOOSTED, LEFT, RIGHT, TREE

PAPER = "Joshi and Dietterich 2003, Calibrating Recurrent Sliding Window Classifiers"

_OTHER_WORDS = (
    "The paper's random words are not published, so these are another 1,000 to train and 1,000 to test."
)
_PLOTS_ONLY = "The paper plots its accuracies and prints none, so the published column quotes its text."


def nettalk() -> Reproduction:
    claims = [
        Claim(
            "On letters, boosted trees beat bagged trees, then a single tree, then naive Bayes.",
            "Figure 5",
            "In that order",
            partial(window_checks.ranked, (BOOSTED, BAGGED, TREE, BAYES)),
        ),
        Claim(
            "On letters, the best window grows from a single tree to bagging to boosting.",
            "Figures 5, 8 and 9",
            "IC 1, OC R1; IC 2 or 3, OC R2; IC 4, OC R6",
            window_checks.windows_grow,
        ),
        Claim(
            "On letters, boosted trees do worse with naive Bayes's best window than with their own.",
            "Section 5",
            "IC 2, OC 0 against IC 4, OC R6",
            window_checks.borrowing_costs,
        ),
        Claim(
            "On letters, every classifier does better at its best input context than at IC 0.",
            "Figure 5",
            "Very poor at IC 0",
            partial(window_checks.best_input_context_beats, 0),
        ),
        Claim(
            "On letters, every classifier does better at its best input context than at IC 7.",
            "Figure 5",
            "All fall towards IC 7",
            partial(window_checks.best_input_context_beats, 7),
        ),
        Claim(
            "On letters, every classifier's best output context on the right beats its best on the left.",
            "Section 3.2, Figure 10",
            "For all four",
            window_checks.right_beats_left,
        ),
        *_output_context_claims(),
    ]
    differences = [
        _OTHER_WORDS,
        "Windows, pruning and numbers of trees are chosen on 1,000 further words. The paper reports the best "
        "on its test data, which flatters.",
        _PLOTS_ONLY,
        "Its text does not say which side's output context Figures 10 and 12 show, so each side is judged.",
    ]
    return Reproduction("nettalk", "Letters to sounds", PAPER, _calibration("nettalk"), claims, differences)


def protein() -> Reproduction:
    claims = [
        Claim(
            "Naive Bayes is the best classifier.",
            "Figure 6",
            "First, at IC 6",
            partial(window_checks.comes_first, BAYES),
        ),
        Claim(
            "Bagged trees come next, then boosted trees, and a single tree last.",
            "Figure 6",
            "In that order, at IC 4, 6 and 1",
            partial(window_checks.ranked, (BAGGED, BOOSTED, TREE)),
        ),
        Claim(
            "At its best input context, every classifier does best with no output context.",
            "Figure 11",
            "OC 0 for all four",
            window_checks.no_output_context_is_best,
        ),
        Claim(
            "No model gets a whole test protein right.",
            "Section 3.1",
            "Never seen",
            window_checks.no_sequence_is_right,
        ),
    ]
    differences = [
        "The data and its test set of 17 proteins are the paper's. So few leave wide intervals.",
        "A fifth of the training proteins is held out to choose windows, so models train on fewer than the "
        "paper's, which reports the best on its test data.",
        _PLOTS_ONLY,
    ]
    return Reproduction("protein", "Protein structure", PAPER, _calibration("protein"), claims, differences)


def bias_variance() -> Reproduction:
    specs = {
        "main": _replicated([0], PAPER_CONTEXTS),
        "by-input": _replicated(PAPER_CONTEXTS, [0, 5, 7]),
        "unpruned": _replicated(PAPER_CONTEXTS, [0], confidence=None),
    }
    claims = [
        Claim(
            "At IC 0, bias is lower at OC 7 than at OC 0.",
            "Figures 15 and 16",
            "It falls",
            partial(variance_checks.along_output_context, "bias", -1),
        ),
        Claim(
            "At IC 0, net variance is higher at OC 7 than at OC 0.",
            "Figures 15 and 16",
            "It rises",
            partial(variance_checks.along_output_context, "net_variance", 1),
        ),
    ]
    along_input: list[tuple[str, str, Callable[..., Judgement]]] = [
        ("Bias is lower at IC 3 than at IC 0.", "It falls steadily", variance_checks.bias_falls_at_first),
        (
            "Bias at IC 7 is within 2 points of that at IC 3.",
            "More or less constant",
            partial(variance_checks.bias_levels_off, 0.02),
        ),
        ("Net variance is higher at IC 7 than at IC 0.", "It rises", variance_checks.variance_rises),
        (
            "Averaged over IC, bagging lowers net variance.",
            "A huge gap",
            variance_checks.bagging_removes_variance,
        ),
        (
            "Bagging lowers net variance by more at IC 7 than at IC 0.",
            "It widens",
            variance_checks.variance_gap_widens,
        ),
        (
            "Averaged over IC, bagging moves bias by under 1 point.",
            "The curves almost overlap",
            partial(variance_checks.bagging_leaves_bias, 0.01),
        ),
        (
            "Bagged trees have their least error at a wider window than a single tree.",
            "IC 3 against 2 at OC 0",
            variance_checks.bagging_affords_more_context,
        ),
    ]
    claims += [
        Claim(text, "Figures 17 to 19", seen, judge, ("by-input",)) for text, seen, judge in along_input
    ]
    like_for_like: dict[str, Callable[..., Judgement]] = {
        "bagging lowers net variance": variance_checks.bagging_removes_variance,
        "bagging moves bias by under 1 point": partial(variance_checks.bagging_leaves_bias, 0.01),
    }
    claims += [
        Claim(
            f"Against an unpruned tree and averaged over IC, {text}.",
            "Section 4",
            "Not measured",
            judge,
            ("unpruned",),
        )
        for text, judge in like_for_like.items()
    ]
    differences = [
        _OTHER_WORDS,
        "As in the paper, the single tree is pruned at confidence 0.25 and the 50 bagged trees are not. That "
        "mixes the effects of pruning and bagging, so the last two claims use an unpruned tree, at OC 0.",
        "Its text gives Figure 18 an output context of 4, and its caption 5. This follows the caption, and "
        "decodes right to left. A claim on Figures 17 to 19 must hold in all three, and a range covers them.",
        "The intervals also cover the chance in drawing 200 replicates.",
    ]
    return Reproduction("bias-variance", "Bias and variance", PAPER, specs, claims, differences)


def _output_context_claims() -> list[Claim]:
    sides = {"right": RIGHT, "left": LEFT}
    return [
        Claim(
            "Naive Bayes does worse at OC 7, on either side, than at OC 0.",
            "Figures 10 and 12",
            "A rapid fall",
            window_checks.most_output_context_hurts_bayes,
        ),
        *(
            Claim(
                f"For trees, any output context on the {name} moves letter accuracy by under 2 points.",
                "Figure 10",
                "Nearly flat",
                partial(window_checks.output_context_is_idle, side, 0.02),
            )
            for name, side in sides.items()
        ),
        *(
            Claim(
                f"For trees, any output context on the {name} raises the accuracy on whole words.",
                "Figure 12",
                "Substantially; less so for bagging",
                partial(window_checks.output_context_helps_sequences, side),
            )
            for name, side in sides.items()
        ),
        Claim(
            "A single tree wants more output context for words than for letters.",
            "Figures 10 and 12",
            "OC 7 against OC 1",
            window_checks.sequences_want_more_output_context,
        ),
    ]


def _calibration(dataset: str) -> dict[str, Spec]:
    grids = window_grids(confidence=(0.1, 0.25, 0.5, 0.75, 1.0), n_trees=(10, 20, 30, 40, 50))
    return {"main": Spec(dataset, grids=grids, measure="item_error")}


def _replicated(
    input_contexts: Sequence[int], output_contexts: Sequence[int], confidence: float | None = 0.25
) -> Spec:
    grids = window_grids(
        (TREE, BAGGED),
        input_contexts,
        output_contexts,
        [RIGHT_TO_LEFT],
        confidence=[confidence],
        n_trees=[50],
    )
    return Spec("nettalk", grids=grids, replicates=200, measure="item_error")

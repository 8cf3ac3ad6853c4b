"""Judges of what Nguyen and Guo claim about learners and their ensemble. Each covers every training size."""

from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from seqexplore.analysis.estimates import Verdict
from seqexplore.analysis.selection import VARIANTS, Variant
from seqexplore.core.disk.arrays import Array
from seqexplore.engine.results import Results
from seqexplore.experiments.comparing.comparison import running_times
from seqexplore.experiments.comparing.leaderboard import SLE
from seqexplore.experiments.sle.ablation import DECISIONS
from seqexplore.experiments.sle.ensemble import ensemble, pool_of
from seqexplore.teaching.papers.claims import Judgement, name_of, span, spans, within
from seqexplore.teaching.papers.scores import (
    AGREEMENT,
    Score,
    by_size,
    gaps,
    losses_text,
    standing,
    standings,
    tuned,
)

STRUCTURED_SVM = "structured-svm"


def leads(learner: str, results: Results) -> Judgement:
    """It has a lower loss than every other single learner."""
    margins = [
        {name: score - at_size[learner] for name, score in at_size.items() if name not in (learner, SLE)}
        for at_size in standings(results)
    ]
    rivals = [min(each, key=lambda name: each[name].mean.value) for each in margins]
    closest = [each[rival] for each, rival in zip(margins, rivals, strict=True)]
    measured = (
        f"{name_of(learner)} {losses_text(tuned(results, learner))}; against the best of the rest "
        f"({', '.join(map(name_of, dict.fromkeys(rivals)))}), {standing(closest)}"
    )
    return Judgement.of(measured, [score.steady for each in margins for score in each.values()])


def comes_last(learner: str, results: Results) -> Judgement:
    margins = [
        [score - at_size[learner] for name, score in at_size.items() if name != learner]
        for at_size in standings(results)
    ]
    closest = [max(each, key=lambda score: score.mean.value) for each in margins]
    measured = f"{losses_text(tuned(results, learner))}; against the worst of the rest, {standing(closest)}"
    return Judgement.of(measured, [score.steady * -1 for each in margins for score in each])


def trails(learner: str, results: Results, own: Results | None = None) -> Judgement:
    """It has a higher loss than the structured SVM. Its trials are in `own`, if that is given."""
    measured, behind = _against_structured_svm(learner, results, own or results)
    return Judgement.of(measured, [each.steady for each in behind])


def keeps_up(learner: str, tolerance: float, results: Results) -> Judgement:
    """It is at most `tolerance` behind the structured SVM."""
    measured, behind = _against_structured_svm(learner, results, results)
    return Judgement.of(measured, [tolerance - each.mean for each in behind])


def matches(learner: str, tolerance: float, results: Results) -> Judgement:
    measured, behind = _against_structured_svm(learner, results, results)
    return Judgement.of(measured, within(tolerance, [each.mean for each in behind]))


def more_data_helps(results: Results) -> Judgement:
    smallest, *_, largest = standings(results)
    gains = [(smallest[name] - largest[name]).steady for name in smallest]
    return Judgement.of(f"The fall is {span(gains)}", gains)


def validation_guides(tolerance: float, results: Results) -> Judgement:
    """Validation's choice is nearly as good as the setting that is best in hindsight."""

    def in_hindsight(learner: str, sample: int) -> Array:
        own = [trial for trial in pool_of(results, sample) if trial.learner == learner]
        return min(own, key=lambda trial: results.loss(trial, "test")).predictions["test"]

    regrets = [
        each.mean
        for learner in results.spec.grids
        for each in gaps(tuned(results, learner), by_size(results, partial(in_hindsight, learner)))
    ]
    return Judgement.of(f"The learners give up {span(regrets)}", [tolerance - each for each in regrets])


def transition_beats_vote(results: Results) -> Judgement:
    gains = _departures(results)["combination"]
    return Judgement.of(f"Weighted transition is {standing(gains)}", [each.steady for each in gains])


def other_decisions_are_idle(tolerance: float, results: Results) -> Judgement:
    departures = _departures(results).items()
    moved = {name: [each.mean for each in scores] for name, scores in departures if name != "combination"}
    return Judgement.of(spans(moved), within(tolerance, chain.from_iterable(moved.values())))


def vote_shares(results: Results) -> pd.DataFrame:
    """Each learner's share of SLE's votes: a row per sample and a column per learner."""
    samples = range(len(results.samples))
    return pd.DataFrame([ensemble(results, each).shares().set_index("learner")["share"] for each in samples])


def most_selected(learner: str, results: Results) -> Judgement:
    """No test sequence bears on it, so the folds or sizes decide: four in five must agree."""
    shares = vote_shares(results)
    rest = shares.drop(columns=learner)
    ahead = shares[learner] - rest.max(axis=1)
    verdict: Verdict = "not distinguishable"
    if (ahead > 0).mean() >= AGREEMENT or (ahead < 0).mean() >= AGREEMENT:
        verdict = "holds" if ahead.median() > 0 else "does not hold"
    rival = str(rest.mean().idxmax())
    return Judgement(
        f"{shares[learner].mean():.1%} of the votes, and the most in {(ahead > 0).sum()} of {len(shares)} "
        f"ensembles; {name_of(rival)} has {shares[rival].mean():.1%}",
        verdict,
    )


def all_are_selected(results: Results) -> Judgement:
    shares = vote_shares(results).mean()
    measured = f"The least is {name_of(str(shares.idxmin()))}, with {shares.min():.1%} of the votes"
    return Judgement(measured, "holds" if shares.min() > 0 else "does not hold")


def time_is_a_power(learner: str, tolerance: float, results: Results) -> Judgement:
    times = running_times(results).query("learner == @learner and seconds > 0")
    if len(times) < 3:
        return Judgement("Any two sizes lie on a line", "not distinguishable")
    sizes, seconds = np.log(times["size"]), np.log(times["seconds"])
    line = np.polyfit(sizes, seconds, 1)
    worst = np.abs(np.expm1(seconds - np.polyval(line, sizes))).max()
    measured = (
        f"Time grows as size to the power {line[0]:.2f}; no size is more than {worst:.0%} off that line"
    )
    return Judgement(measured, "holds" if worst <= tolerance else "does not hold")


def _against_structured_svm(learner: str, results: Results, own: Results) -> tuple[str, list[Score]]:
    ours, theirs = tuned(own, learner), tuned(results, STRUCTURED_SVM)
    behind = gaps(ours, theirs)
    return f"{losses_text(ours)} against {losses_text(theirs)}: {standing(gaps(theirs, ours))}", behind


def _departures(results: Results) -> dict[str, list[Score]]:
    """For each of SLE's decisions and each size, how far the other choice raises the loss in Table 2."""

    def predict(variant: Variant, sample: int) -> Array:
        return ensemble(results, sample, variant=variant).predictions()

    scores = {each: by_size(results, partial(predict, each)) for each in VARIANTS}

    def means(decision: str, default: bool) -> list[Score]:
        usual = VARIANTS[0].described()[decision]
        chosen = [scores[each] for each in VARIANTS if (each.described()[decision] == usual) == default]
        return [Score.average(same_size) for same_size in zip(*chosen, strict=True)]

    return {each: gaps(means(each, default=False), means(each, default=True)) for each in DECISIONS}

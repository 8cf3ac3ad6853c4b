"""The sentences that say who is better. None is given before the trials that it rests on are in."""

from math import comb

from seqexplore.analysis import significance
from seqexplore.analysis.estimates import ALPHA
from seqexplore.charts.comparison import title_of
from seqexplore.core.reuse import reused
from seqexplore.core.wording import counted, upper_first
from seqexplore.engine.results import Results
from seqexplore.experiments.comparing import comparison
from seqexplore.experiments.comparing.leaderboard import by_fold
from seqexplore.experiments.sle.ensemble import Ensemble
from seqexplore.experiments.uncertainty import awaited, samples_of_size, tested_together


def no_verdict(results: Results) -> str:
    remedy = "" if results.pending else " Run the failed ones again, or leave their settings out."
    return f"No verdict yet: these results are {results.provisional}.{remedy}"


@reused
def few_groups_advice(results: Results, contestants: int = 2) -> str:
    """What to do where the test data has too few groups to tell any two contestants apart; else empty."""
    groups = results.truth(0).groups
    if groups is None or len(tested_together(results, 0)) > 1:
        return ""
    count = len(set(groups.tolist()))
    least_p = 2 * 0.5**count  # when every group favours the same contestant
    if least_p * comb(contestants, 2) <= ALPHA:
        return ""
    return (
        f"A split tests on only {counted(count, 'group')}, too few to tell the learners apart. "
        "To test on every group in turn, choose the protocol “Leave one group out” on the Compare page "
        "(method leave-one-group-out)."
    )


@reused
def ranking_verdict(results: Results, size: int, measure: str | None = None) -> str:
    """On the two contestants that lead at a training size."""
    samples = samples_of_size(results, size)
    if awaited(results, samples=samples):
        return no_verdict(results)
    first, second = comparison.ranking(results, size, measure)[:2]
    if samples == tested_together(results, samples[0]):
        return pair_verdict(results, samples[0], first, second, measure)
    losses = by_fold(results, measure).pivot(index="sample", columns="learner", values="test_loss")
    differences = (losses[first] - losses[second]).loc[samples]
    return comparison.fold_verdict(
        differences, title_of(first), title_of(second), measure or results.spec.measure
    )


@reused
def pair_verdict(results: Results, sample: int, first: str, second: str, measure: str | None = None) -> str:
    """On one pair among all those of a sample."""
    samples = tested_together(results, sample)
    if awaited(results, samples=samples):
        return no_verdict(results)
    pairs = comparison.both_orders(comparison.paired_differences(results, sample, measure))
    pair = pairs[(pairs["first"] == first) & (pairs["second"] == second)].iloc[0].to_dict()
    where = "on this test set" if len(samples) == 1 else "on the groups left out"
    titles = {"first": title_of(first), "second": title_of(second)}
    return significance.verdict(pair | titles, where, measure or results.spec.measure)


def ensemble_verdict(chosen: Ensemble) -> str:
    """On an ensemble against the model that validation would pick alone."""
    results, single = chosen.results, chosen.best_single
    if awaited(results, samples=[chosen.sample]):
        return no_verdict(results)
    name = f"the best single model ({title_of(single.learner)})"
    if [chosen.pool[place] for place in chosen.selection.models()] == [single]:
        return f"{chosen.title} kept just {name}, so the two are the same."
    predictions = {chosen.title: chosen.predictions(), name: single.predictions["test"]}
    pair = significance.compare(chosen.measure, results.truth(chosen.sample), predictions).iloc[0]
    return upper_first(significance.verdict(pair, measure=chosen.measure))

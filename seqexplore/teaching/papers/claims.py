"""A reproduction is some experiments, and the claims that their results can judge."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from seqexplore.analysis.estimates import Estimate, Verdict, all_positive
from seqexplore.core.wording import upper_first
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.experiments.derived import remembered
from seqexplore.learners.registry import FAMILIES

Runs = Mapping[str, Results]  # by the names of `Reproduction.specs`

NOT_RUN = "not run"
HOW_VERDICTS_ARE_REACHED = (
    "A claim holds when every difference that it asserts is significant at the 5% level, by the paired "
    "sign-flip test over the test sequences that Compare uses. It does not hold when one of them is "
    "significantly the other way, after Holm's correction. Otherwise it is not distinguishable. Over several "
    "folds, each test sequence counts once, and a lead must also keep its sign in four folds of five. Where "
    "a paper says only that two things are close, the claim states the tolerance used here, and each "
    "difference is tested against it. Claims about votes, times and counts are read off with no test; to be "
    "selected most often, a learner must be so in four ensembles of five. Brackets hold 95% intervals, each "
    "for its difference alone."
)


class Judgement(NamedTuple):
    measured: str
    verdict: Verdict

    @classmethod
    def of(cls, measured: str, positive: Iterable[Estimate]) -> "Judgement":
        """For a claim that some differences are all above zero."""
        given = list(positive)
        verdict = all_positive(given)
        doubt = _doubt(given) if verdict == "not distinguishable" else ""
        return cls(upper_first(measured) + doubt, verdict)


@dataclass(frozen=True, eq=False)
class Claim:
    text: str
    source: str  # the place in the paper
    published: str
    judge: Callable[..., Judgement]  # takes the results of `needs`, in that order
    needs: tuple[str, ...] = ("main",)

    def finding(self, runs: Runs) -> Judgement | None:
        """None until every trial that it needs has finished."""
        given = [runs[name] for name in self.needs]
        if not all(results.complete for results in given):
            return None
        return remembered(("claim", self.text, *(each.key for each in given)), lambda: self.judge(*given))


@dataclass(frozen=True, eq=False)
class Reproduction:
    name: str
    title: str
    paper: str
    specs: Mapping[str, Spec]
    claims: Sequence[Claim]
    differences: Sequence[str]  # from the paper, in data, features or method

    def table(self, runs: Runs) -> pd.DataFrame:
        """A row per claim: claim, source, published, measured, verdict."""
        rows = [(c.text, c.source, c.published, *(c.finding(runs) or ("", NOT_RUN))) for c in self.claims]
        return pd.DataFrame(rows, columns=["claim", "source", "published", "measured", "verdict"])


def within(tolerance: float, differences: Iterable[Estimate]) -> list[Estimate]:
    """What must be positive for every difference to lie within the tolerance, either way."""
    return [bound for each in differences for bound in (tolerance - each, each + tolerance)]


def span(estimates: Iterable[Estimate]) -> str:
    """One difference with its interval, or the range of several."""
    given = sorted(estimates, key=lambda each: each.value)
    if len(given) == 1:
        return given[0].points()
    return f"{100 * given[0].value:z.2f} to {100 * given[-1].value:z.2f} points".replace("-", "−")


def spans(differences: Mapping[str, Iterable[Estimate]]) -> str:
    return "; ".join(f"{name} {span(each)}" for name, each in differences.items())


def _doubt(positive: Sequence[Estimate]) -> str:
    """Why several differences settle nothing, though some of them may look clear."""
    if len(positive) < 2:
        return ""
    signs = [each.sign for each in positive]
    tested = f". Of the {len(signs)} tests that the claim needs, it passes {signs.count(1) or 'none'}"
    if -1 not in signs:
        return f"{tested} and leaves {signs.count(0)} undecided"
    return f"{tested} and fails {signs.count(-1)}, which among so many tests could be chance"


def name_of(learner: str) -> str:
    return FAMILIES[learner].short_title if learner in FAMILIES else learner.upper()

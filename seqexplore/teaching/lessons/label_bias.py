"""Label bias: the MEMM against the CRF on words that only their endings tell apart."""

from statistics import fmean

from seqexplore.core.parameters import Parameter
from seqexplore.engine.results import Results
from seqexplore.engine.source import Source
from seqexplore.engine.spec import Spec
from seqexplore.experiments.mistakes import tokens_of
from seqexplore.teaching.lessons.figures import contest_chart, telling_example
from seqexplore.teaching.lessons.lesson import Finding, Lesson, chosen_trial, contest, number_control

_WHY = {
    1: "That is label bias at work. ",
    0: "Here label bias did no harm that the test data can show. ",
    -1: "Here label bias did not decide the matter. ",
}


def _spec(rare: float, context: int) -> Spec:
    grid = {"sigma": [1, 10], "input_context": [context]}
    return Spec(Source("label-bias", options={"rare_share": rare}), grids={"crf": grid, "memm": grid})


def _misprinted(results: Results) -> float:
    """The share of the test words that are not spelt as their label is."""
    truth = results.samples[0].truth["test"]
    meant = [truth.names[code] for code in truth.labels[truth.offsets[:-1]]]
    return fmean("".join(tokens_of(results, 0, place) or ()) != word for place, word in enumerate(meant))


def _explain(results: Results) -> Finding:
    crf, memm = chosen_trial(results, "crf"), chosen_trial(results, "memm")
    trials = {"the CRF": crf, "the MEMM": memm}
    sign, verdict = contest(results, trials)
    return Finding(
        {1: "crf", 0: "neither", -1: "memm"}[sign],
        f"The CRF loses **{results.loss(crf, 'test'):.1%}** on test data and the MEMM "
        f"**{results.loss(memm, 'test'):.1%}**. {verdict} Of these test words "
        f"{_misprinted(results):.1%} are misprinted, so that is the loss of believing every ending.",
        f"{_WHY[sign]}In training, a word's label never changes on the way, so the MEMM learns to keep the "
        "previous label with a probability near one, almost whatever letter it sees. The ending can then "
        "hardly overrule an early guess, unless the first letter already sees it. The CRF's scores need not "
        "sum to one at each step, so one unlikely letter can sink a whole path.",
        contest_chart(results, trials, "Local and global normalisation"),
        telling_example(results, trials),
    )


LESSON = Lesson(
    "What is label bias?",
    "Every letter is to be labelled with its word. Words come in pairs that only their endings tell apart, "
    "such as *contract* and the rarer *contrast*, and a few are misprinted with their twin's ending. A "
    "maximum entropy Markov model (**MEMM**) gives each step probabilities that sum to one. A conditional "
    "random field (**CRF**) does that only for whole sequences. Both have the same features, and both "
    "search for their best whole path.",
    {
        "rare": Parameter.among("Share of rare words", {0.1: "10%", 0.3: "30%", 0.45: "45%"}, 0.3),
        "context": number_control("Letters seen on each side", 0, 3, 8, default=3),
    },
    "Which makes fewer mistakes?",
    {"memm": "The MEMM", "crf": "The CRF", "neither": "Too close to call"},
    _spec,
    _explain,
    "With 3 letters on each side, compare the MEMM's loss with the share of rare words. What changes with 8?",
    "inspect",
)

"""Label bias: the MEMM against the CRF on words that only their endings tell apart."""

from seqexplore.core.parameters import Parameter
from seqexplore.data.datasets import best_error
from seqexplore.engine.results import Results
from seqexplore.engine.source import Source
from seqexplore.engine.spec import Spec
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


def _explain(results: Results) -> Finding:
    crf, memm = chosen_trial(results, "crf"), chosen_trial(results, "memm")
    trials = {"the CRF": crf, "the MEMM": memm}
    sign, verdict = contest(results, trials)
    return Finding(
        {1: "crf", 0: "neither", -1: "memm"}[sign],
        f"The CRF loses **{results.loss(crf, 'test'):.1%}** on test data and the MEMM "
        f"**{results.loss(memm, 'test'):.1%}**. Misprints make "
        f"{best_error('label-bias', **results.spec.data.options):.1%} the least that anyone can expect. "
        f"{verdict}",
        f"{_WHY[sign]}In training, a word's label never changes on the way, so the MEMM learns to keep the "
        "previous label with a probability near one, whatever letter it sees. Its guess at the first letter "
        "then stands unless that letter can already see the ending. The CRF's scores need not sum to one at "
        "each step, so one unlikely letter can sink a whole path.",
        contest_chart(results, trials, "Local and global normalisation"),
        telling_example(results, trials),
    )


LESSON = Lesson(
    "What is label bias?",
    "Every letter is to be labelled with its word: *contract* or the rarer *contrast*, which part only at "
    "the seventh letter. A maximum entropy Markov model (**MEMM**) gives each step probabilities that sum to "
    "one. A conditional random field (**CRF**) does that only for whole sequences. Both have the same "
    "features, and both search for their best whole path.",
    {
        "rare": Parameter.among("Share of rare words", {0.1: "10%", 0.3: "30%", 0.45: "45%"}, 0.3),
        "context": number_control("Letters seen on each side", 0, 3, 8, default=3),
    },
    "Which makes fewer mistakes?",
    {"memm": "The MEMM", "crf": "The CRF", "neither": "Too close to call"},
    _spec,
    _explain,
    "Compare the MEMM's loss with the share of rare words. Then let it see 8 letters on each side.",
    "inspect",
)

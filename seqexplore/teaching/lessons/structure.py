"""Does structure help? One learner, with and without transitions."""

from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.teaching.lessons.figures import contest_chart, telling_example
from seqexplore.teaching.lessons.lesson import (
    Finding,
    Lesson,
    chosen_trial,
    contest,
    data_control,
    number_control,
)

_WHY = {
    1: "Some items are ambiguous alone, and the labels around them settle the matter. ",
    0: "Transitions only help where they tell the learner something that its inputs do not, and a small "
    "test set cannot show a small gain. ",
    -1: "Transitions are more weights to learn, and here they cost more than they told. ",
}


def _spec(data: str, context: int) -> Spec:
    return Spec(data, grids={"crf": {"order": [0, 1], "input_context": [context], "sigma": [1, 3, 10]}})


def _explain(results: Results) -> Finding:
    linked, alone = (chosen_trial(results, "crf", order=order) for order in (1, 0))
    trials = {"labelling together": linked, "labelling alone": alone}
    sign, verdict = contest(results, trials)
    return Finding(
        {1: "together", 0: "neither", -1: "alone"}[sign],
        f"On the test data the loss is **{results.loss(linked, 'test'):.1%}** with transitions and "
        f"**{results.loss(alone, 'test'):.1%}** without. {verdict}",
        f"{_WHY[sign]}Both see the same features. A neighbour's input also hints at its label, "
        "so a learner that sees its neighbours usually has less to gain from transitions.",
        contest_chart(results, trials, "With and without transitions"),
        telling_example(results, trials),
    )


LESSON = Lesson(
    "Does structure help?",
    "An ordinary classifier labels each item **alone**. A conditional random field (CRF) also scores "
    "**transitions**, which label follows which, and labels the whole sequence **together**. We train the "
    "same CRF with its transitions switched on and off.",
    {
        "data": data_control("sample-tagging", "sample-sounds", "digits", "four-cases"),
        "context": number_control("Neighbours seen on each side", 0, 1, 2, default=0),
    },
    "Which makes fewer mistakes on new sequences?",
    {"alone": "Labelling alone", "together": "Labelling together", "neither": "Too close to call"},
    _spec,
    _explain,
    "Compare 0 neighbours with 2. Do transitions gain more with neighbours, or less?",
    "sweep",
)

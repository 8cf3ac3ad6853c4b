"""The judges are tried on planted results, in which it is known whether each claim is true."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from seqexplore.analysis.estimates import Estimate
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.cli.reproduce import reproduce
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.splits import Protocol
from seqexplore.engine.jobs import queue
from seqexplore.engine.plan import plan
from seqexplore.engine.source import Source
from seqexplore.engine.storage.trial import Outcome
from seqexplore.experiments.context.word_list import known_and_new
from seqexplore.experiments.sle.ablation import decision_means
from seqexplore.teaching.papers import learner_checks, wider_pools
from seqexplore.teaching.papers.catalogue import REPRODUCTIONS, reproductions
from seqexplore.teaching.papers.claims import Judgement
from seqexplore.teaching.papers.exhibits import claims_table, exhibits
from seqexplore.teaching.papers.scores import Score, standing, tuned

HOLDS, FAILS, UNCLEAR = "holds", "does not hold", "not distinguishable"
CONTEXTS = {"input_context": [0, 3, 7], "output_context": [0, 2, 7]}


def shrunk(reproduction, data, protocol=None, **values):
    """The same claims on other data. Each grid keeps two values, unless `values` says which."""

    def smaller(spec):
        grids = {
            name: {
                key: values.get(key, given[:2]) if len(given) > 1 else given for key, given in grid.items()
            }
            for name, grid in spec.grids.items()
        }
        return replace(
            spec, data=data, protocol=protocol or Protocol(), grids=grids, replicates=min(spec.replicates, 21)
        )

    return replace(reproduction, specs={name: smaller(spec) for name, spec in reproduction.specs.items()})


def planted(reproduction, seed, chances):
    """Results in which a trial is wrong on fixed hard items and on random ones, at the two `chances`."""
    rng = np.random.default_rng(seed)
    # Each world has its own data, since what is derived from a trial is remembered by its key.
    y = rng.choice(list("abcdef"), (4000, 4)).tolist()
    source = Source.of(Corpus.from_lists(y, y))
    hardness, runs = rng.random((4000, 4)), {}
    for name, spec in reproduction.specs.items():
        empty, outcomes = plan(replace(spec, data=source)).empty, {}
        for slot in empty.slots:
            sample, predictions = empty.samples[slot.sample], {}
            bias, variance = chances(slot.learner, slot.params, sample.size)
            for part, truth in sample.truth.items():
                stray = rng.random(len(truth.labels)) < variance
                wrong = stray | (hardness[sample.sequences(part)].ravel() < bias)
                predictions[part] = ((truth.labels + wrong) % 6).astype(np.uint8)
            outcomes[slot.key] = Outcome(predictions, seconds=sample.size**1.5)
        runs[name] = replace(empty, outcomes=outcomes)
    return runs


def verdicts(reproduction, runs):
    for label, draw in exhibits(reproduction, runs).items():
        item = draw()
        assert len(item.data) and (not isinstance(item, Chart) or item.spec["datasets"]), label
    table = reproduction.table(runs)
    assert not table["measured"].str.contains("=").any(), "a value is shown as Python would print it"
    return table["verdict"].tolist()


def windows_world(favourites):
    """Each classifier is best at its own window, and worse with every step away from it."""

    def chances(learner, params, size):
        base, input_context, side = favourites[learner.removeprefix("window-")]
        ours = params["output_context"] * (1 if params["direction"] == "right-to-left" else -1)
        return base + 0.04 * abs(params["input_context"] - input_context) + 0.01 * abs(ours - side), 0

    return chances


def test_the_claims_on_windows_follow_the_results():
    nettalk = shrunk(REPRODUCTIONS["nettalk"](), "digits", **CONTEXTS, confidence=[0.25], n_trees=[10])
    like_the_paper = {"naive-bayes": (0.3, 3, 0), "c45": (0.2, 3, 0), "bagged-c45": (0.1, 3, 2)}
    found = verdicts(nettalk, planted(nettalk, 1, windows_world(like_the_paper | {"boosted-c45": (0, 3, 7)})))
    # Naive Bayes and the single tree have no favourite side, and one measure's best is the other's.
    assert found == [HOLDS] * 5 + [UNCLEAR, HOLDS, *[FAILS] * 4, UNCLEAR]
    unlike = {
        "naive-bayes": (0, 3, 7),
        "c45": (0.1, 7, -7),
        "bagged-c45": (0.2, 3, 7),
        "boosted-c45": (0.3, 0, 7),
    }
    found = verdicts(nettalk, planted(nettalk, 2, windows_world(unlike)))
    assert found == [FAILS, FAILS, HOLDS, UNCLEAR, UNCLEAR, *[FAILS] * 6, UNCLEAR]


def findings(reproduction, runs, words):
    table = reproduction.table(runs)
    return table[table["claim"].str.contains(words)]


def test_the_claims_on_windows_quote_the_curves_that_their_figures_draw():
    nettalk = shrunk(REPRODUCTIONS["nettalk"](), "digits", **CONTEXTS, confidence=[0.25], n_trees=[10])

    def chances(learner, params, size):
        wide, fed = params["input_context"], params["output_context"]
        if not wide:  # output context makes up for some of what is missing, off Figure 5's curves
            return 0.6 - 0.03 * fed, 0
        return 0.2 + 0.1 * (fed == 2 and params["direction"] == "left-to-right"), 0

    runs = planted(nettalk, 11, chances)
    drawn = exhibits(nettalk, runs)
    by_input, by_side = (
        100 * drawn[figure]().data.query("learner == 'window-c45'").set_index(along)["test"]
        for figure, along in [("Figure 5", "input_context"), ("Figure 10", "side")]
    )
    (needed,) = findings(nettalk, runs, "than at IC 0")["measured"]
    assert by_input[3] - by_input[0] > 35 and f"; C4.5 {by_input[3] - by_input[0]:.1f} points" in needed
    right, left = findings(nettalk, runs, "under 2 points").itertuples()
    assert (right.verdict, left.verdict) == (HOLDS, FAILS)
    assert f": C4.5 −{by_side[0] - by_side[-2]:.2f} to 0.00 points" in left.measured


def test_an_undecided_claim_says_what_became_of_its_tests():
    def difference(value):
        return Estimate.ratio(value + np.tile([-0.2, 0.2], 200), np.ones(400))  # a standard error of 1 point

    clear, unclear, against = difference(0.05), difference(0.01), difference(-0.021)
    assert Judgement.of("so", [clear, clear]) == ("So", HOLDS)
    assert Judgement.of("so", [clear, unclear]).measured.endswith("passes 1 and leaves 1 undecided")
    excused = Judgement.of("so", [against, unclear, unclear])
    assert excused.verdict == UNCLEAR and "passes none and fails 1, which among" in excused.measured
    assert standing([Score([difference(1e-6)])]) == "level"
    assert standing([Score([clear, clear, against])]).endswith("but in only 2 of 3 folds")


def test_a_decision_of_sle_is_judged_at_each_size_of_table_2():
    pos = shrunk(REPRODUCTIONS["pos"](), "digits", Protocol(train_sizes=(30, 60)))
    pos = replace(pos, specs={"main": replace(pos.specs["main"], grids={"hmm": {"alpha": [1, 2, 3, 4]}})})
    main = planted(pos, 12, lambda learner, params, size: (0.05, 0.3))["main"]
    table = decision_means(main).query("decision == 'added back'")
    losses = table.pivot(index="size", columns="choice", values="test_loss")
    least, most = sorted(100 * (losses["yes"] - losses["no"]))
    quoted = f"added back {least:z.2f} to {most:z.2f} points".replace("-", "−")
    assert least < most and quoted in learner_checks.other_decisions_are_idle(0.002, main).measured


@pytest.mark.parametrize(
    ("bases", "side", "verdict"), [((0, 0.3, 0.1, 0.2), 0, HOLDS), ((0.3, 0, 0.2, 0.1), 2, FAILS)]
)
def test_the_claims_on_protein_follow_the_results(bases, side, verdict):
    protein = shrunk(REPRODUCTIONS["protein"](), "digits", **CONTEXTS, confidence=[0.25], n_trees=[10])
    names = ["naive-bayes", "c45", "bagged-c45", "boosted-c45"]
    world = windows_world({name: (base, 3, side) for name, base in zip(names, bases, strict=True)})
    assert verdicts(protein, planted(protein, 3 + side, world)) == [verdict] * 3 + [FAILS]


def test_the_claims_on_bias_and_variance_follow_the_results():
    study = shrunk(REPRODUCTIONS["bias-variance"](), "digits", **CONTEXTS)

    def like_the_paper(learner, params, size):
        wide, fed = params["input_context"], params["output_context"]
        bias = 0.5 - 0.04 * min(wide, 3) - 0.01 * fed - 0.01 * (wide == 7)
        return bias, (0.012 * wide + 0.005 * fed) * (0.1 if "bagged" in learner else 1)

    def unlike(learner, params, size):
        context = params["input_context"] + params["output_context"]
        bagged = "bagged" in learner
        return 0.1 + 0.02 * context + 0.05 * bagged, 0.15 - 0.01 * context + 0.01 * bagged * params[
            "input_context"
        ]

    assert verdicts(study, planted(study, 6, like_the_paper)) == [HOLDS] * 11
    assert verdicts(study, planted(study, 7, unlike)) == [FAILS] * 8 + [UNCLEAR] + [FAILS] * 2


def test_the_claims_on_learners_follow_the_results():
    pos = shrunk(REPRODUCTIONS["pos"](), "digits", Protocol(train_sizes=(200, 400, 800)))
    behind = {"structured-svm": 0, "m3n": 0, "multiclass-svm": 0.04, "crf": 0.08, "hmm": 0.2}

    def chances(learner, params, size):
        return 20 / size + behind.get(learner, 0.1) + 0.1 * ("max_passes" in params), 0

    # With no errors of their own, the others add nothing to the structured SVM and its twin.
    runs = planted(pos, 8, chances)
    assert verdicts(pos, runs) == [UNCLEAR, UNCLEAR, FAILS, *[HOLDS] * 7, FAILS, FAILS, UNCLEAR, HOLDS]
    assert "power 1.50" in pos.table(runs)["measured"][6]


def test_the_claims_beyond_the_papers_follow_the_results():
    beyond = shrunk(REPRODUCTIONS["beyond"](), "digits", Protocol(train_sizes=(60,)))

    wider = {name: beyond.specs[name] for name in wider_pools.specs()}
    wider["ocr-new-words"] = replace(wider["ocr-new-words"], protocol=Protocol("known-and-new", (60,)))

    def chances(learner, params, size):
        return {"bagged": 0.05, "boosted": 0.3}.get(learner.partition("-")[0], 0.2), 0

    runs = planted(beyond, 10, chances)
    # Where all make the same mistakes no ensemble gains.
    runs |= planted(replace(beyond, specs=wider), 11, lambda *_: (0.3, 0))
    found = verdicts(beyond, runs)
    assert found[:8] == [FAILS, *[UNCLEAR] * 5, FAILS, HOLDS]
    assert found[8:] == [HOLDS, FAILS, FAILS, UNCLEAR]
    new = known_and_new(runs["ocr-new-words"])["new"][0]
    for measured in beyond.table(runs)["measured"][:2]:
        assert f"but {new:.1%} on words that training never saw" in measured

    # Where each errs at random, a vote mends nearly everything.
    runs = planted(replace(beyond, specs=wider), 12, lambda *_: (0, 0.05))
    assert [claim.finding(runs).verdict for claim in wider_pools.claims()] == [HOLDS] * 8


def test_a_lead_must_keep_its_sign_across_folds_and_words_count_once():
    ocr = shrunk(REPRODUCTIONS["ocr"](), "digits", Protocol("one-fold-trains", k=5))
    main = planted(ocr, 9, lambda learner, params, size: (0.1 + 0.1 * (learner == "hmm"), 0))["main"]
    assert learner_checks.trails("hmm", main).verdict == HOLDS
    (score,) = tuned(main, "hmm")
    assert score.mean.margin > 0.85 * score.folds[0].margin  # not 1 / sqrt(5) of it
    wavering = replace(
        score, folds=[each * sign for each, sign in zip(score.folds, [1, 1, 1, -1, -1], strict=True)]
    )
    assert (wavering.mean.sign, wavering.steady.sign) == (1, 0)


def test_a_claim_is_not_judged_on_unfinished_results():
    ocr = shrunk(REPRODUCTIONS["ocr"](), "digits")
    runs = {name: plan(spec).empty for name, spec in ocr.specs.items()}
    assert set(ocr.table(runs)["verdict"]) == {"not run"}
    assert not exhibits(ocr, runs)
    runs = planted(ocr, 13, lambda *_: (0.1, 0))
    waiting = runs["ten-passes"]
    runs["ten-passes"] = replace(waiting, outcomes={waiting.slots[0].key: waiting.trials[0].outcome})
    (stopped,) = (claim for claim in ocr.claims if "ten-passes" in claim.needs)
    assert stopped.finding(runs) is None and ocr.claims[0].finding(runs)
    total = sum(len(each.slots) for each in runs.values())
    table = claims_table(replace(ocr, claims=[stopped]), runs)
    assert f"provisional, {total - 1} of {total} trials" in table.to_markdown()


def test_the_full_experiments_have_the_papers_sizes(real_data):
    ocr, pos, nettalk, protein, study = (plan(each.specs["main"]).empty for each in reproductions("all"))
    assert [len(each.truth["validation"]) for each in ocr.samples] == [100] * 10
    assert [len(each.truth["train"]) for each in pos.samples] == [450, 900, 1800, 3600, 7200]
    assert len(ocr.spec.grids) == len(pos.spec.grids) == 7
    assert len(nettalk.slots) == len(protein.slots) == 120 * (1 + 5 + 5 + 5)
    assert len(study.slots) == 200 * 8 * 2
    assert [len(truth) for truth in study.samples[0].truth.values()] == [1000] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["ocrr"], "Use one of: ocr"), (["pos", "rbf"], "ocr alone"), (["ocr", "cubic"], "linear, rbf")],
)
def test_bad_names_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        reproductions(*arguments)


def test_the_command_writes_everything_and_resumes(tmp_path, monkeypatch):
    small = {
        "ocr": shrunk(REPRODUCTIONS["ocr"](), "digits", Protocol(train_sizes=(20,), repeats=2)),
        "protein": shrunk(REPRODUCTIONS["protein"](), "sample-sounds", Protocol(train_sizes=(20,))),
    }
    for name in reversed(list(REPRODUCTIONS)):  # so that they are put back in their order
        monkeypatch.delitem(REPRODUCTIONS, name)
    for name, each in small.items():
        monkeypatch.setitem(REPRODUCTIONS, name, lambda *_, each=each: each)
    command = typer.Typer()
    command.command()(reproduce)
    first = CliRunner().invoke(command, ["all", "--out", str(tmp_path)], catch_exceptions=False)
    assert first.exit_code == 0
    summary = pd.read_csv(tmp_path / "ocr" / "summary.csv").set_index("learner")
    assert set(summary.index) == {*small["ocr"].specs["main"].grids, "SLE"}
    assert f"SLE {summary.loc['SLE', 'test_loss']:.2%}" in (tmp_path / "claims.md").read_text(
        encoding="utf-8"
    )
    assert set(pd.read_csv(tmp_path / "claims.csv")["verdict"]) <= {HOLDS, FAILS, UNCLEAR}
    assert {"figure-4.svg", "table-2.csv", "table-3.tex"} <= {
        p.name for p in (tmp_path / "ocr/figures").iterdir()
    }
    assert "the paper&#x27;s Figure 11" in (tmp_path / "report.html").read_text(encoding="utf-8")
    monkeypatch.delattr(queue.Queue, "_start")  # nothing may be trained again
    again = CliRunner().invoke(command, ["ocr"], catch_exceptions=False)
    assert again.exit_code == 0
    assert again.stdout in first.stdout

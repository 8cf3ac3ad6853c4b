from pathlib import Path

import pandas as pd

import seqexplore as sx
from tests.cli.test_commands import command  # noqa: F401 (a fixture)

RELEASED = Path(__file__).parent.parent / "formats" / "samples" / "0.1.0"


def test_compare_saves_the_model_that_validation_chooses_and_label_applies_it(command):  # noqa: F811
    rows = [
        f"{n};wa;{gloss};{tag}"
        for n in range(30)
        for gloss, tag in [("dog", "N"), ("run", "V")][:: n % 2 or -1]
    ]
    Path("mine.csv").write_text("\n".join(["sentence;word;gloss;tag", *rows]))
    line = "compare mine.csv --option token=gloss --option features=[] --learner hmm --learner perceptron"
    code, printed = command(f"{line} --out out")
    trials = pd.read_csv("out/trials.csv")
    best = trials.loc[trials["validation_loss"].idxmin()]
    assert code == 0 and f"best.seqmodel: {best['learner']} with {best['setting']}" in printed
    assert not isinstance(sx.load_model("out/best.seqmodel"), sx.SLE)

    Path("new.csv").write_text("sentence;word;gloss\n1;-1,423;run\n1;wa;dog\n")
    expected = "sentence;word;gloss;predicted\n1;-1,423;run;V\n1;wa;dog;N\n"
    assert command("label out/best.seqmodel new.csv --probabilities none") == (0, expected)
    assert command("label out/best.seqmodel new.csv --out new.conll")[0] == 0
    assert Path("new.conll").read_text() == "run\tV\ndog\tN\n\n"
    for wrong, said in [
        ("out/best.seqmodel new.csv --out new.csv", "would replace"),
        ("out/best.seqmodel new.csv --out new.pdf", "gives no format"),
        ("new.csv out/best.seqmodel", "not a seqexplore model"),
        ("out/best.seqmodel absent.csv", "cannot be opened"),
    ]:
        code, printed = command(f"label {wrong}")
        assert code == 1 and said in printed


def test_a_model_of_the_first_release_labels_text(command):  # noqa: F811
    Path("new.txt").write_text("The dog runs.\n")
    assert command(f"label {RELEASED / 'crf.seqmodel'} new.txt --out out.csv")[0] == 0
    frame, words = pd.read_csv("out.csv"), ["The", "dog", "runs", "."]
    assert list(frame["token"]) == words
    assert [list(frame["predicted"])] == sx.load_model(RELEASED / "crf.seqmodel").predict([words])

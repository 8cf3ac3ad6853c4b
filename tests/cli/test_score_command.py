from pathlib import Path

import pandas as pd

import seqexplore as sx
from tests.cli.test_commands import command  # noqa: F401 (a fixture)


def test_score_ranks_the_submissions_to_wnut(command, real_data):  # noqa: F811
    files = " ".join(map(str, sorted((real_data / "wnut" / "submissions").iterdir())))
    code, printed = command(f"score wnut {files} --out out")
    assert code == 0 and printed.index("41.86") < printed.index("40.78") < printed.index("37.06")
    assert "uh_ritual and spinningbytes.txt are not distinguishable" in printed
    assert pd.read_csv("out/differences.csv")["distinguishable"].tolist() == [False, True, True]


def test_one_file_may_hold_the_true_labels_and_the_predictions(command):  # noqa: F811
    Path("both.txt").write_text("Ann B-X B-X\nand O O\nBo B-X O\n\n" * 8)
    assert command("score both.txt both.txt --out out")[0] == 0
    assert pd.read_csv("out/scores.csv").loc[0, ["span_precision", "span_recall"]].tolist() == [1, 0.5]
    Path("short.txt").write_text("B-X\nO\nO\n\nB-X\nO\n")
    code, printed = command("score both.txt short.txt")
    assert code == 1 and "short.txt, line 5: sentence 2 has 2 labels" in printed


def test_compare_writes_its_split_and_takes_predictions_for_it(command):  # noqa: F811
    line = "compare sample-entities --learner hmm --grid hmm.alpha=1 --out out"
    assert command(f"{line} --write-splits")[0] == 0
    Path("out/splits/test.conll").rename("crf.conll")
    assert command(f"{line} --predictions crf.conll,out/splits/validation.conll")[0] == 0
    best = pd.read_csv("out/summary.csv").set_index("learner").loc["crf (outside)"]
    assert best["validation_loss"] == best["test_loss"] == 0
    assert isinstance(sx.load_model("out/best.seqmodel"), sx.HMM)
    assert "“crf (outside)” is outside predictions" in Path("out/report.html").read_text("utf-8")
    code, printed = command(f"{line} --predictions out/splits/train.conll")
    assert code == 1 and "train.conll, line 1: sentence 1" in printed


def test_compare_ranks_a_rival_on_every_fold_and_writes_what_a_paper_needs(command):  # noqa: F811
    data = sx.load("sample-entities")
    rows = (zip(words, labels, strict=True) for words, labels in zip(data.tokens, data.y, strict=True))
    blocks = ["".join(f"{x} {y.replace('I-', 'B-')}\n" for x, y in each) for each in rows]
    Path("rival.conll").write_text("\n".join(reversed(blocks)))
    line = "compare sample-entities --learner hmm --grid hmm.alpha=1 --protocol k-fold --k 2 --predictions"
    code, printed = command(f"{line} rival.conll --out out")
    assert code == 0 and "Leaderboard: average loss" in printed and "give the measure span_f1_loss" in printed
    assert "Fold 0: " in printed and "of 2 folds" in printed.partition("Fold 0: ")[2]
    assert pd.read_csv("out/summary.csv").set_index("learner").loc["rival", "folds"] == 2
    pairs = pd.read_csv("out/differences.csv").query("first == 'hmm' and second == 'rival'")
    assert pairs["sample"].tolist() == [0, 1]
    assert "rival" in Path("out/ranking.tex").read_text("utf-8")
    assert Path("out/figures/ranking.pdf").read_bytes().startswith(b"%PDF")
    Path("part.conll").write_text("\n".join(blocks[:20]))
    code, printed = command(f"{line} part.conll")
    assert code == 1 and "That is on fold 0. Each fold here has its own test data" in printed

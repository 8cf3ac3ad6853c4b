import io

import numpy as np
import pandas as pd
import pytest

import seqexplore as sx
from seqexplore.experiments.labelling import label


def trained(content, learner=None):
    corpus = sx.read(io.StringIO(content))
    return (learner or sx.AveragedPerceptron()).fit(corpus.X, corpus.y), corpus


@pytest.mark.parametrize(
    "new",
    [
        "cats = sleep\nsleep cats\n",
        "cats\n=\nsleep\n\nsleep\ncats\n",
        "cats\t?\n=\t?\nsleep\t?\n\nsleep\t?\ncats\t?\n",
        "Sentence,Word,Tag\n1,cats,\n1,=,\n1,sleep,\n2,sleep,\n2,cats,\n",
        "id,text\n1,cats = sleep\n2,sleep cats\n",
        '{"tokens": ["cats", "=", "sleep"]}\n{"tokens": ["sleep", "cats"]}\n',
    ],
)
def test_new_text_in_any_layout(new):
    model, corpus = trained("cats/N =/=SYM sleep/V\nsleep/V cats/N\n" * 3)
    frame = label(model, io.StringIO(new), like=corpus)
    assert list(frame["predicted"]) == ["N", "=SYM", "V", "V", "N"]
    assert list(frame.iloc[:, 1]) == ["cats", "=", "sleep", "sleep", "cats"]
    assert b"'=SYM" in sx.Table("Labelled", frame).export("csv")


@pytest.mark.parametrize("learner", [sx.AveragedPerceptron(), sx.SlidingWindow(sx.NaiveBayes(), 0)])
def test_columns_are_matched_by_name_and_rows_keep_their_order(learner):
    rows = "".join(
        f"{n // 3},{n % 3}.5,on,cold\n" if n % 5 % 2 else f"{n // 3},9{n % 3}.5,off,hot\n" for n in range(60)
    )
    model, corpus = trained(f"seq,heat,mode,label\n{rows}", learner)
    frame = label(
        model, io.StringIO("MODE;Heat;extra;seq\noff;91,0;7;b\non;1,0;8;a\non;2;9;b\n"), like=corpus
    )
    assert frame.to_numpy().tolist() == [
        ["off", "91,0", "7", "b", "hot"],
        ["on", "1,0", "8", "a", "cold"],
        ["on", "2", "9", "b", "cold"],
    ]
    with pytest.raises(sx.InputError, match="also needs 'heat'"):
        label(model, io.StringIO("seq,mode\n1,on\n"), like=corpus)


def test_a_model_of_letters_takes_a_list_of_words():
    model, corpus = trained("a/V t/C\nt/C a/V t/C\n" * 3)
    frame = label(model, io.StringIO("tat\nat\n"), like=corpus)
    assert (list(frame["sequence"]), "".join(frame["predicted"])) == ([1, 1, 1, 2, 2], "CVCVC")


def test_a_model_of_arrays_takes_any_columns_of_numbers():
    corpus = sx.Corpus.from_lists([np.eye(2), np.eye(2)[::-1]] * 3, [[1, 2], [2, 1]] * 3)
    model = sx.AveragedPerceptron().fit(corpus.X, corpus.y)
    assert list(label(model, pd.DataFrame({"a": [0.0, 1.0], "b": [1.0, 0.0]}), like=corpus)["predicted"]) == [
        2,
        1,
    ]

"""The lessons in teaching order. A key stands in links, so it never changes."""

from seqexplore.teaching.lessons import (
    bagging,
    ensemble,
    generative,
    label_bias,
    regularisation,
    structure,
    unlucky,
    window,
    word_list,
)
from seqexplore.teaching.lessons.lesson import Lesson

LESSONS: dict[str, Lesson] = {
    "structure": structure.LESSON,
    "regularisation": regularisation.LESSON,
    "generative": generative.LESSON,
    "label-bias": label_bias.LESSON,
    "window": window.LESSON,
    "bagging": bagging.LESSON,
    "unlucky": unlucky.LESSON,
    "ensemble": ensemble.LESSON,
    "word-list": word_list.LESSON,
}

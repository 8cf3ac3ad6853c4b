"""Teach and compare sequence labellers.

What is named here is promised for good; the modules behind it may change. Each name is imported
on first use, so that the command line and the app's first screen do not wait for numba.
"""

from typing import TYPE_CHECKING

from seqexplore.core.lazy import lazy_exports
from seqexplore.engine.provisional import marking_tables

__version__ = "0.1.0"

if TYPE_CHECKING:
    import seqexplore.experiments.bias_variance as _bias_variance
    import seqexplore.experiments.comparing.comparison as _comparison
    import seqexplore.experiments.comparing.mistakes as _mistakes
    import seqexplore.experiments.context.four_cases as _four_cases
    import seqexplore.experiments.context.propagation as _propagation
    import seqexplore.experiments.context.windows as _windows
    import seqexplore.experiments.inspection.prediction as _inspection
    import seqexplore.experiments.sle.ablation as _ablation
    import seqexplore.plot as _plot
    from seqexplore.analysis.combination import combine as combine
    from seqexplore.analysis.decomposition import decompose as decompose
    from seqexplore.analysis.selection import Variant as Variant
    from seqexplore.core.errors import InputError as InputError
    from seqexplore.data.corpus import Corpus as Corpus
    from seqexplore.data.datasets import best_error as best_error
    from seqexplore.data.datasets import load as load
    from seqexplore.data.reading.reader import read as read
    from seqexplore.data.splits import Protocol as Protocol
    from seqexplore.engine.runner import run as run
    from seqexplore.engine.shortcuts import sweep as sweep
    from seqexplore.engine.source import Source as Source
    from seqexplore.engine.spec import Spec as Spec
    from seqexplore.experiments.comparing.comparison import all_measures as all_measures
    from seqexplore.experiments.comparing.comparison import fold_differences as fold_differences
    from seqexplore.experiments.comparing.comparison import label_scores as label_scores
    from seqexplore.experiments.comparing.comparison import running_times as running_times
    from seqexplore.experiments.comparing.entities import entities as entities
    from seqexplore.experiments.comparing.entities import entity_scores as entity_scores
    from seqexplore.experiments.comparing.leaderboard import leaderboard as leaderboard
    from seqexplore.experiments.comparing.mistakes import disagreements as disagreements
    from seqexplore.experiments.comparing.mistakes import side_by_side as side_by_side
    from seqexplore.experiments.comparing.outside import score as score
    from seqexplore.experiments.context.four_cases import helpful_contexts as helpful_contexts
    from seqexplore.experiments.context.windows import best_windows as best_windows
    from seqexplore.experiments.context.windows import window_grids as window_grids
    from seqexplore.experiments.context.word_list import known_and_new as known_and_new
    from seqexplore.experiments.feature_sets import feature_gains as feature_gains
    from seqexplore.experiments.labelling import label as label
    from seqexplore.experiments.sle.ablation import leave_one_out as leave_one_out
    from seqexplore.experiments.sle.ballots import contested as contested
    from seqexplore.experiments.sle.ensemble import ensemble as ensemble
    from seqexplore.inference.plain import forward_backward as forward_backward
    from seqexplore.inference.plain import viterbi as viterbi
    from seqexplore.learners.ensembles.bagging import Bagged as Bagged
    from seqexplore.learners.ensembles.boosting import Boosted as Boosted
    from seqexplore.learners.ensembles.sle import SLE as SLE
    from seqexplore.learners.generative.hmm import HMM as HMM
    from seqexplore.learners.linear.crf import CRF as CRF
    from seqexplore.learners.linear.m3n import M3N as M3N
    from seqexplore.learners.linear.memm import MEMM as MEMM
    from seqexplore.learners.linear.multiclass_svm import MulticlassSVM as MulticlassSVM
    from seqexplore.learners.linear.perceptron import AveragedPerceptron as AveragedPerceptron
    from seqexplore.learners.linear.searn import SEARN as SEARN
    from seqexplore.learners.linear.structured_svm import StructuredSVM as StructuredSVM
    from seqexplore.learners.neural.bilstm import BiLSTM as BiLSTM
    from seqexplore.learners.registry import register as register
    from seqexplore.learners.saving import load_model as load_model
    from seqexplore.learners.saving import save_model as save_model
    from seqexplore.learners.windows.c45 import C45 as C45
    from seqexplore.learners.windows.c45 import BaggedC45 as BaggedC45
    from seqexplore.learners.windows.c45 import BoostedC45 as BoostedC45
    from seqexplore.learners.windows.naive_bayes import NaiveBayes as NaiveBayes
    from seqexplore.learners.windows.sliding_window import SlidingWindow as SlidingWindow
    from seqexplore.reports.report import Report as Report
    from seqexplore.reports.study import load_study as load_study
    from seqexplore.reports.study import save_study as save_study
    from seqexplore.reports.tables import Table as Table
    from seqexplore.teaching.homework.check import check_homework as check_homework
    from seqexplore.teaching.lessons.catalogue import LESSONS as LESSONS
    from seqexplore.teaching.papers.reproduce import reproduce as reproduce

    ensemble_variants = _ablation.variants
    ensemble_decisions = _ablation.decision_means
    intervals = _comparison.loss_intervals
    differences = _comparison.paired_differences
    confusion = _mistakes.confusion_table
    inspect = _inspection.Inspection.of
    window_cells = _windows.cell_table
    window_transfer = _windows.transfer_costs
    bias_variance = _bias_variance.term_table
    extreme_sequences = _bias_variance.extreme_table
    propagation = _propagation.propagation_table
    four_cases_spec = _four_cases.case_spec
    plot = _plot
else:
    __getattr__, __dir__ = lazy_exports(__name__, marking_tables)

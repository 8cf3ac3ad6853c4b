"""Teach and compare sequence labellers.

What is named here is promised for good; the modules behind it may change. Each name is imported
on first use, so that the command line and the app's first screen do not wait for numba.
"""

from seqexplore.core.lazy import lazy_attributes

__version__ = "0.1.0"

_PLACES = {
    "InputError": "core.errors:InputError",
    "Corpus": "data.corpus:Corpus",
    "load": "data.datasets:load",
    "read": "data.reading.reader:read",
    "Protocol": "data.splits:Protocol",
    "combine": "analysis.combination:combine",
    "decompose": "analysis.decomposition:decompose",
    "MulticlassSVM": "learners.linear.multiclass_svm:MulticlassSVM",
    "StructuredSVM": "learners.linear.structured_svm:StructuredSVM",
    "M3N": "learners.linear.m3n:M3N",
    "AveragedPerceptron": "learners.linear.perceptron:AveragedPerceptron",
    "SEARN": "learners.linear.searn:SEARN",
    "CRF": "learners.linear.crf:CRF",
    "HMM": "learners.generative.hmm:HMM",
    "MEMM": "learners.linear.memm:MEMM",
    "SLE": "learners.ensembles.sle:SLE",
    "Bagged": "learners.ensembles.bagging:Bagged",
    "Boosted": "learners.ensembles.boosting:Boosted",
    "SlidingWindow": "learners.windows.sliding_window:SlidingWindow",
    "NaiveBayes": "learners.windows.naive_bayes:NaiveBayes",
    "C45": "learners.windows.c45:C45",
    "BaggedC45": "learners.windows.c45:BaggedC45",
    "BoostedC45": "learners.windows.c45:BoostedC45",
    "register": "learners.registry:register",
    "save_model": "learners.saving:save_model",
    "load_model": "learners.saving:load_model",
    "Source": "engine.source:Source",
    "Spec": "engine.spec:Spec",
    "run": "engine.runner:run",
    "sweep": "engine.shortcuts:sweep",
    "leaderboard": "experiments.leaderboard:leaderboard",
    "ensemble": "experiments.sle.ensemble:ensemble",
    "Variant": "analysis.selection:Variant",
    "ensemble_variants": "experiments.sle.ablation:variants",
    "ensemble_decisions": "experiments.sle.ablation:decision_means",
    "leave_one_out": "experiments.sle.ablation:leave_one_out",
    "contested": "experiments.sle.ballots:contested",
    "intervals": "experiments.comparison:loss_intervals",
    "differences": "experiments.comparison:paired_differences",
    "fold_differences": "experiments.comparison:fold_differences",
    "all_measures": "experiments.comparison:all_measures",
    "label_scores": "experiments.comparison:label_scores",
    "running_times": "experiments.comparison:running_times",
    "confusion": "experiments.mistakes:confusion_table",
    "disagreements": "experiments.mistakes:disagreements",
    "side_by_side": "experiments.mistakes:side_by_side",
    "inspect": "experiments.inspection:Inspection.of",
    "reproduce": "teaching.papers.reproduce:reproduce",
    "save_study": "reports.study:save_study",
    "load_study": "reports.study:load_study",
    "Report": "reports.report:Report",
    "Table": "reports.tables:Table",
    "label": "experiments.labelling:label",
    "window_grids": "experiments.context.windows:window_grids",
    "window_cells": "experiments.context.windows:cell_table",
    "best_windows": "experiments.context.windows:best_windows",
    "window_transfer": "experiments.context.windows:transfer_costs",
    "bias_variance": "experiments.bias_variance:term_table",
    "extreme_sequences": "experiments.bias_variance:extreme_table",
    "propagation": "experiments.context.propagation:propagation_table",
    "best_error": "data.datasets:best_error",
    "four_cases_spec": "experiments.context.four_cases:case_spec",
    "helpful_contexts": "experiments.context.four_cases:helpful_contexts",
    "LESSONS": "teaching.lessons.catalogue:LESSONS",
    "plot": "plot",
}
__all__ = sorted(_PLACES)
__getattr__ = lazy_attributes(__name__, _PLACES)


def __dir__() -> list[str]:
    return __all__

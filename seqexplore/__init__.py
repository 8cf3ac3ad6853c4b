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
    "read": "data.reading:read",
    "Protocol": "data.splits:Protocol",
    "combine": "analysis.combination:combine",
    "decompose": "analysis.decomposition:decompose",
    "MulticlassSVM": "learners.multiclass_svm:MulticlassSVM",
    "StructuredSVM": "learners.structured_svm:StructuredSVM",
    "M3N": "learners.m3n:M3N",
    "AveragedPerceptron": "learners.perceptron:AveragedPerceptron",
    "SEARN": "learners.searn:SEARN",
    "CRF": "learners.crf:CRF",
    "HMM": "learners.hmm:HMM",
    "MEMM": "learners.memm:MEMM",
    "SLE": "learners.sle:SLE",
    "Bagged": "learners.bagging:Bagged",
    "Boosted": "learners.boosting:Boosted",
    "SlidingWindow": "learners.sliding_window:SlidingWindow",
    "NaiveBayes": "learners.classifiers.naive_bayes:NaiveBayes",
    "C45": "learners.classifiers.c45:C45",
    "BaggedC45": "learners.classifiers.c45:BaggedC45",
    "BoostedC45": "learners.classifiers.c45:BoostedC45",
    "register": "learners.registry:register",
    "save_model": "learners.saving:save_model",
    "load_model": "learners.saving:load_model",
    "Source": "experiments.source:Source",
    "Spec": "experiments.spec:Spec",
    "run": "experiments.runner:run",
    "sweep": "experiments.shortcuts:sweep",
    "leaderboard": "experiments.leaderboard:leaderboard",
    "ensemble": "experiments.ensemble:ensemble",
    "Variant": "analysis.selection:Variant",
    "ensemble_variants": "experiments.ablation:variants",
    "ensemble_decisions": "experiments.ablation:decision_means",
    "leave_one_out": "experiments.ablation:leave_one_out",
    "contested": "experiments.ballots:contested",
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
    "reproduce": "charts.reproduction:reproduce",
    "save_study": "experiments.study:save_study",
    "load_study": "experiments.study:load_study",
    "Report": "charts.report:Report",
    "Table": "charts.tables:Table",
    "label": "experiments.labelling:label",
    "window_grids": "experiments.windows:window_grids",
    "window_cells": "experiments.windows:cell_table",
    "best_windows": "experiments.windows:best_windows",
    "window_transfer": "experiments.windows:transfer_costs",
    "bias_variance": "experiments.bias_variance:term_table",
    "extreme_sequences": "experiments.bias_variance:extreme_table",
    "propagation": "experiments.propagation:propagation_table",
    "best_error": "data.datasets:best_error",
    "four_cases_spec": "experiments.four_cases:case_spec",
    "helpful_contexts": "experiments.four_cases:helpful_contexts",
    "LESSONS": "ui.lessons.catalogue:LESSONS",
    "plot": "plot",
}
__all__ = sorted(_PLACES)
__getattr__ = lazy_attributes(__name__, _PLACES)


def __dir__() -> list[str]:
    return __all__

"""The app's charts, for notebooks. Each displays inline, and has `.data` and `.save(path)`."""

from seqexplore.core.lazy import lazy_attributes

_PLACES = {
    "labels": "charts.overview:label_chart",
    "lengths": "charts.overview:length_chart",
    "transitions": "charts.overview:transition_chart",
    "sequence": "charts.sequences:LabelledSequence.of",
    "four_cases": "charts.four_cases:context_chart",
    "loss_curve": "charts.sweeps:loss_curve_chart",
    "leaderboard": "charts.sweeps:leaderboard_chart",
    "loss_by_pass": "charts.sweeps:loss_by_pass_chart",
    "objective": "charts.sweeps:objective_chart",
    "surface": "charts.contours:surface_chart",
    "window_contours": "charts.windows:contour_chart",
    "window_heatmap": "charts.windows:heatmap_chart",
    "window_curves": "charts.windows:curve_chart",
    "window_ranking": "charts.windows:ranking_chart",
    "window_rivals": "charts.windows:rivals_chart",
    "window_transfer": "charts.windows:transfer_chart",
    "bias_variance": "charts.bias_variance:terms_chart",
    "bias_variance_overlay": "charts.bias_variance:overlay_chart",
    "waterfall": "charts.bias_variance:waterfall_chart",
    "bias_by_label": "charts.bias_variance:label_terms_chart",
    "case_tree": "charts.cases:case_tree_chart",
    "votes": "charts.cases:vote_chart",
    "propagation": "charts.propagation:propagation_chart",
}
__all__ = sorted(_PLACES)
__getattr__ = lazy_attributes(__name__, _PLACES)


def __dir__() -> list[str]:
    return __all__

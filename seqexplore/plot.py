"""The app's charts, for notebooks. Each displays inline, and has `.data` and `.save(path)`."""

from collections.abc import Callable
from functools import cache, wraps
from inspect import signature
from typing import Any

from seqexplore.core.errors import InputError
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
    "ranking": "charts.comparison:ranking_chart",
    "differences": "charts.comparison:matrix_chart",
    "fold_differences": "charts.comparison:fold_differences_chart",
    "loss_by_size": "charts.comparison:size_chart",
    "time_by_size": "charts.comparison:time_chart",
    "loss_by_time": "charts.comparison:cost_chart",
    "confusion": "charts.mistakes:confusion_chart",
    "label_scores": "charts.mistakes:label_chart",
    "disagreements": "charts.mistakes:disagreement_chart",
    "ensemble": "charts.ensemble:single_chart",
    "ensemble_shares": "charts.ensemble:shares_chart",
    "ensemble_steps": "charts.ensemble:steps_chart",
    "ensemble_gap": "charts.ensemble:gap_chart",
    "ensemble_votes": "charts.ensemble:lattice_chart",
    "ensemble_variants": "charts.ensemble:variants_chart",
    "ensemble_decisions": "charts.ensemble:decisions_chart",
    "leave_one_out": "charts.ensemble:leave_one_out_chart",
    "trellis": "charts.inspection:trellis_chart",
    "why": "charts.inspection:why_chart",
    "marginals": "charts.inspection:marginals_chart",
    "transition_scores": "charts.inspection:transitions_chart",
    "features": "charts.inspection:features_chart",
    "weight_images": "charts.inspection:weights_chart",
    "decodings": "charts.inspection:decodings_chart",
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
_SUBJECTS = {
    "Results": "results, from sweep(), run() or load_study()",
    "Trial": "a trial, from results.trials",
    "Ensemble": "an ensemble, from ensemble(results)",
    "Corpus": "a corpus, from load() or read()",
    "Inspection": "an inspection, from inspect(model, x)",
    "Scorer": "a trained chain learner, such as CRF().fit(X, y)",
}
_resolve = lazy_attributes(__name__, _PLACES)


@cache
def __getattr__(name: str) -> Callable[..., Any]:
    """Charts are drawn from six kinds of thing, which are easy to mix up."""
    draw = _resolve(name)
    first = next(iter(signature(draw).parameters.values()))

    @wraps(draw)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        given = arguments[0] if arguments else keywords.get(first.name)
        if not isinstance(given, first.annotation):
            wanted = _SUBJECTS[first.annotation.__name__]
            raise InputError(f"plot.{name} got {type(given).__name__} as its first argument. Give {wanted}.")
        return draw(*arguments, **keywords)

    return checked


def __dir__() -> list[str]:
    return __all__

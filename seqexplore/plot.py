"""The app's charts, for notebooks. Each displays inline, and has `.data` and `.save(path)`."""

from collections.abc import Callable
from functools import cache, wraps
from inspect import signature
from typing import TYPE_CHECKING, Any

from seqexplore.core.errors import InputError
from seqexplore.core.lazy import lazy_exports
from seqexplore.engine.provisional import mark

_SUBJECTS = {
    "Results": "results, from sweep(), run() or load_study()",
    "Trial": "a trial, from results.trials",
    "Ensemble": "an ensemble, from ensemble(results)",
    "Corpus": "a corpus, from load() or read()",
    "Inspection": "an inspection, from inspect(model, x)",
    "Scorer": "a trained chain learner, such as CRF().fit(X, y)",
}


@cache
def _checked(name: str, draw: Callable[..., Any]) -> Callable[..., Any]:
    """Charts are drawn from six kinds of thing, which are easy to mix up."""
    first = next(iter(signature(draw).parameters.values()))

    @wraps(draw)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        given = arguments[0] if arguments else keywords.get(first.name)
        if not isinstance(given, first.annotation):
            wanted = _SUBJECTS[first.annotation.__name__]
            raise InputError(f"plot.{name} got {type(given).__name__} as its first argument. Give {wanted}.")
        return mark(draw(*arguments, **keywords), given)

    checked.__name__ = name  # for the heading of help()
    return checked


if TYPE_CHECKING:
    import seqexplore.charts.bias_variance as _bias_variance
    import seqexplore.charts.cases as _cases
    import seqexplore.charts.comparison as _comparison
    import seqexplore.charts.context.four_cases as _four_cases
    import seqexplore.charts.context.propagation as _propagation
    import seqexplore.charts.context.windows as _windows
    import seqexplore.charts.contours as _contours
    import seqexplore.charts.ensemble as _ensemble
    import seqexplore.charts.entities as _entities
    import seqexplore.charts.feature_sets as _feature_sets
    import seqexplore.charts.inspection as _inspection
    import seqexplore.charts.knob as _knob
    import seqexplore.charts.mistakes as _mistakes
    import seqexplore.charts.overview as _overview
    import seqexplore.charts.sequences as _sequences
    import seqexplore.charts.sweeps as _sweeps

    labels = _overview.label_chart
    lengths = _overview.length_chart
    transitions = _overview.transition_chart
    sequence = _sequences.LabelledSequence.of
    four_cases = _four_cases.context_chart
    sweep = _knob.sweep_chart
    loss_curve = _sweeps.loss_curve_chart
    leaderboard = _sweeps.leaderboard_chart
    loss_by_pass = _sweeps.loss_by_pass_chart
    objective = _sweeps.objective_chart
    surviving_weights = _sweeps.survivors_chart
    feature_sets = _feature_sets.feature_sets_chart
    surface = _contours.surface_chart
    ranking = _comparison.ranking_chart
    differences = _comparison.matrix_chart
    fold_differences = _comparison.fold_differences_chart
    loss_by_size = _comparison.size_chart
    time_by_size = _comparison.time_chart
    loss_by_time = _comparison.cost_chart
    confusion = _mistakes.confusion_chart
    label_scores = _mistakes.label_chart
    disagreements = _mistakes.disagreement_chart
    entity_scores = _entities.scores_chart
    entity_mistakes = _entities.mistakes_chart
    ensemble = _ensemble.single_chart
    ensemble_shares = _ensemble.shares_chart
    ensemble_steps = _ensemble.steps_chart
    ensemble_gap = _ensemble.gap_chart
    ensemble_votes = _ensemble.lattice_chart
    ensemble_overlap = _ensemble.overlap_chart
    ensemble_mends = _ensemble.mends_chart
    ensemble_variants = _ensemble.variants_chart
    ensemble_decisions = _ensemble.decisions_chart
    leave_one_out = _ensemble.leave_one_out_chart
    trellis = _inspection.trellis_chart
    why = _inspection.why_chart
    marginals = _inspection.marginals_chart
    transition_scores = _inspection.transitions_chart
    features = _inspection.features_chart
    weight_images = _inspection.weights_chart
    decodings = _inspection.decodings_chart
    window_contours = _windows.contour_chart
    window_heatmap = _windows.heatmap_chart
    window_curves = _windows.curve_chart
    window_ranking = _windows.ranking_chart
    window_rivals = _windows.rivals_chart
    window_transfer = _windows.transfer_chart
    bias_variance = _bias_variance.terms_chart
    bias_variance_overlay = _bias_variance.overlay_chart
    waterfall = _bias_variance.waterfall_chart
    bias_by_label = _bias_variance.label_terms_chart
    case_tree = _cases.case_tree_chart
    votes = _cases.vote_chart
    propagation = _propagation.propagation_chart
else:
    __getattr__, __dir__ = lazy_exports(__name__, _checked)

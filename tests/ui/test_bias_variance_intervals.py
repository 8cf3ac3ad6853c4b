import pytest

from seqexplore.engine.runner import run
from seqexplore.engine.spec import Spec
from seqexplore.ui.pages import bias_variance
from tests.ui.test_compare_and_ensemble_pages import corpus, opened


@pytest.mark.parametrize("view", ["curves", "propagation"])
@pytest.mark.parametrize("groups", [None, list(range(15)) * 3])
def test_intervals_are_explained_only_where_there_are_some(view, groups):
    grids = {"window-naive-bayes": {"output_context": [0, 1]}}
    app = opened(
        bias_variance, run(Spec(corpus("ab", 0.4, groups), grids=grids, replicates=3), progress=False)
    )
    app.session_state["controls-chosen"] = {"view": view}
    text = " ".join(each.value for each in app.run().markdown)
    assert ("Brackets hold" in text) == (groups is None)
    assert ("more test groups than the 3 here" in text) == (groups is not None)

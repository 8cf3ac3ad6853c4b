"""What could make one default setting's passes far dearer than another's, counted rather than timed."""

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.inference.marginals import forward_backward
from seqexplore.learners.linear import crf
from seqexplore.learners.linear.likelihood import Likelihood
from seqexplore.learners.registry import FAMILIES

# A neural model is saved in half precision, whose denormal numbers are normal ones when it predicts.
CHAINS = [name for name, each in FAMILIES.items() if each.group == "chain" and not each.has("neural")]


def denormals(array):
    return np.count_nonzero((array != 0) & (np.abs(array) < np.finfo(array.dtype).tiny))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", CHAINS)
def test_no_default_setting_leaves_denormal_numbers(name, monkeypatch):
    data, family, found = sx.load("sample-entities").take(range(40)), FAMILIES[name], []
    evaluate = Likelihood.evaluate

    def counting(self, weights, gradient):
        value = evaluate(self, weights, gradient)
        found.append(denormals(gradient))
        return value

    monkeypatch.setattr(Likelihood, "evaluate", counting)
    for parameter, values in family.default_grid("words").items():
        for value in values:
            state = family.build(**{parameter: value}).fit(data.X, data.y).get_state()
            found += [denormals(array) for array in state.values() if array.dtype.kind == "f"]
    assert found and not any(found)


def test_the_crf_seldom_needs_logarithms_on_entities(real_data, monkeypatch):
    data, redone = sx.load("wnut").take(range(3394)), []

    def counting(*arguments):
        posterior = forward_backward(*arguments)
        redone.append(posterior.redone / (len(arguments[2]) - 1))
        assert not denormals(posterior.marginals)
        return posterior

    monkeypatch.setattr(crf, "forward_backward", counting)
    model = sx.CRF(sigma=30, max_passes=40).fit(data.X, data.y)
    assert max(redone) < 0.01
    # The same with transitions that are nearly impossible.
    redone.clear()
    model.weights_[model.n_features_ :] *= 40 / np.ptp(model.link_scores())
    for scores, offsets in model._scored(data.X):
        counting(scores, model.weights_[model.n_features_ :], offsets)
    assert max(redone) < 0.05

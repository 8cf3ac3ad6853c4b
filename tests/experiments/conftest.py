import pytest

from seqexplore.learners.registry import FAMILIES


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def _forget_registered_learners():
    before = set(FAMILIES)
    yield
    for name in set(FAMILIES) - before:
        del FAMILIES[name]

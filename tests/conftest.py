import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from seqexplore.learners.registry import FAMILIES

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.browser_fixtures"]


@pytest.fixture(scope="session", autouse=True)
def _private_home(tmp_path_factory):
    """No test touches the user's own store."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEQEXPLORE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("SEQEXPLORE_AUTORUN_SECONDS", "0")  # so that a test trains only what it asks for
        yield


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def real_data():
    """The folder of the real datasets."""
    folder = os.environ.get("SEQEXPLORE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the real datasets: set SEQEXPLORE_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def _forget_registered_learners():
    before = set(FAMILIES)
    yield
    for name in set(FAMILIES) - before:
        del FAMILIES[name]


@pytest.fixture(autouse=True)
def _restore_main():
    """AppTest leaves its script as `__main__`, which any process spawned later would run."""
    main = sys.modules["__main__"]
    yield
    sys.modules["__main__"] = main


@pytest.fixture(autouse=True)
def _neural_learners_need_the_extra(request):
    cases = request.node.callspec.params.values() if hasattr(request.node, "callspec") else ()
    if any(isinstance(each, str) and each in FAMILIES and FAMILIES[each].has("neural") for each in cases):
        pytest.importorskip("torch")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("SEQEXPLORE_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI: {report.longrepr}"
    return report

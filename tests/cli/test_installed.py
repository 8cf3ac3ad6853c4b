"""The package as a user installs it: in a new environment, away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.browser_fixtures import ROOT, Visitor, serve

OFFLINE = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]


def install(folder, source):
    """A new environment that borrows this one's dependencies, but not its seqexplore."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = Path(paths["scripts"], "python")
    subprocess.run(
        [python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", source], check=True, cwd=folder
    )
    return Path(paths["scripts"], "seqexplore"), Path(paths["purelib"], "seqexplore")


def test_a_wheel_compares_and_serves_the_app(tmp_path, empty_home, browser):
    subprocess.run([sys.executable, "-m", "pip", "wheel", *OFFLINE, "-w", tmp_path, ROOT], check=True)
    program, package = install(tmp_path / "env", next(tmp_path.glob("seqexplore-*.whl")))
    line = ["compare", "sample-tagging", "--learner", "hmm", "--grid", "hmm.alpha=0.1", "--out", "out"]
    subprocess.run([program, *line], check=True, cwd=tmp_path)
    assert "hmm" in (tmp_path / "out" / "summary.csv").read_text()
    assert list(package.rglob("*.nbi")), "the installed copy ran, and cached its machine code"
    with serve(tmp_path / "served", [program, "app", "--no-browser", "--port"], cwd=tmp_path) as url:
        visitor = Visitor(browser, url).open("sweep?data=sample-tagging&learners=hmm").run()
        visitor.page.get_by_text("loss against its knob").first.wait_for()


def test_a_git_url_installs_the_whole_app(tmp_path):
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        pytest.skip("needs git and a git checkout")
    program, package = install(tmp_path / "env", f"git+{ROOT.as_uri()}")
    sample = package / "_app" / "sample_data" / "tagging.conll"
    printed = subprocess.run(
        [program, "inspect", sample], check=True, cwd=tmp_path, capture_output=True, text=True
    )
    assert "sequences" in printed.stdout
    assert {"app.py", "pages", ".streamlit"} <= {path.name for path in (package / "_app").iterdir()}

"""A protocol, a file format and a measure are each one new file, and one entry in a registry."""

import os
import shutil
import subprocess
import sys

from seqexplore.core.disk.folders import PACKAGE

PROTOCOL = """
from seqexplore.data.protocols.method import Method

class Forward(Method):
    title = "Test on later sequences"
    sentence = "Each of the last {k} sequences was tested after training on those before it"

    def pools(self, cutter, fold):
        place = len(cutter.everything) - cutter.protocol.k + fold
        return cutter.pools(cutter.everything[:place], cutter.everything[[place]], cutter.random(0, fold))
"""
FORMAT = """
from seqexplore.data.reading.raw_table import Format, tabulate

def recognise(source):
    return "the first bytes say so" if source.data.startswith(b"\\0BITS") else None

def read(source):
    rows = []
    for number, byte in enumerate(source.data[5:], 1):
        rows += [(number, [bit, "on" if bit == "1" else "off"]) for bit in f"{byte:08b}"] + [(number, [])]
    return tabulate(source.report, ["token", "label"], rows)

FORMAT = Format("Bits", recognise, read, binary="a file of bits")
"""
MEASURE = """
import numpy as np
from seqexplore.analysis.scoring import Measure, one_ratio

def tally(truth, predicted):
    return one_ratio((predicted != truth.labels)[truth.offsets[1:] - 1], np.ones(len(truth)))

MEASURE = Measure("last_error", "Last error", "The share of wrong last labels.", tally)
"""
# The new file, its registry, where the entry goes, and the entry.
ADDITIONS = [
    ("data/protocols/forward", PROTOCOL, "data/splits", '    "holdout": ', '"forward": forward.Forward(),'),
    (
        "data/reading/formats/bits",
        FORMAT,
        "data/reading/formats/registry",
        '    "csv": ',
        '"bits": bits.FORMAT,',
    ),
    ("analysis/last", MEASURE, "analysis/measures", '        Measure("item_error"', "last.MEASURE,"),
]
USE = """
import os
import seqexplore as sx
from seqexplore.reports.methods import methods_paragraph

assert sx.__file__.startswith(os.getcwd())

class Off:
    def fit(self, X, y):
        pass

    def predict(self, X):
        return [["off"] * len(sequence) for sequence in X]

sx.Spec("bytes.bin", sx.Protocol("forward", k=3), {sx.register(Off): {}}, measure="last_error").save("s.toml")
results = sx.run("s.toml", progress=False)
assert results.corpus.tokens[5] == list("00000101")
assert [sample.sequences("test").tolist() for sample in results.samples] == [[17], [18], [19]]
assert results.best()["test_loss"].tolist() == [1, 0, 1]
assert "last_error" in sx.all_measures(results)
print(methods_paragraph(results))
"""


def test_a_copy_of_the_package_with_all_three_added_runs_and_reports_an_experiment(tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "seqexplore")
    for module, code, registry, before, entry in ADDITIONS:
        (package / f"{module}.py").write_text(code)
        folder, _, name = module.rpartition("/")
        imported = f"\nfrom seqexplore.{folder.replace('/', '.')} import {name}\nfrom seqexplore."
        text = (package / f"{registry}.py").read_text(encoding="utf-8")
        assert text.count(before) == 1
        text = text.replace(before, f"{entry}\n{before}").replace("\nfrom seqexplore.", imported, 1)
        (package / f"{registry}.py").write_text(text, encoding="utf-8")
    (tmp_path / "bytes.bin").write_bytes(b"\0BITS" + bytes(range(20)))
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONIOENCODING": "ascii:replace"}
    done = subprocess.run(
        [sys.executable, "-c", USE], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Each of the last 3 sequences was tested after training on those before it." in done.stdout
    assert "the share of wrong last labels" in done.stdout

import errno
import json
import os
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pytest

from seqexplore.core.disk.folders import PACKAGE
from seqexplore.core.jit import caching, decorator
from seqexplore.core.jit.decorator import compiled
from seqexplore.learners.solvers.margin.simplex import _simplex_level


def run(script, cwd=PACKAGE.parent, **environment):
    command = [sys.executable, "-B", "-W", "error::RuntimeWarning", "-c", script]
    return json.loads(subprocess.check_output(command, cwd=cwd, env=os.environ | environment))


HEADER = "from seqexplore.core.jit.decorator import compiled\n"
INNER = HEADER + "@compiled\ndef inner():\n    return 1\n"
# Each module has one compiled function, which gets its answer from elsewhere in its own way.
CALLERS = {
    "function": ("from seqexplore.core.inner import inner", "inner()"),
    "indirect": ("from seqexplore.core.function import (\n    compiled,\n    answer as other,\n)", "other()"),
    "module": ("from seqexplore.core import errors, inner", "inner.inner()"),
    "constant": ("from seqexplore.core.plain import NUMBER", "NUMBER"),
    "derived": ("from seqexplore.core.copied import TABLE", "TABLE[0]"),
    "fields": ("from seqexplore.core.plain import Pair", "Pair(1, 2).first"),
    "intrinsic": ("from seqexplore.core.jit.lanes import largest, splat", "largest(splat(1.0))"),
    "unrelated": ("from seqexplore.core.plain import SAME", "SAME"),
}
PLAIN = "import collections\nNUMBER = 1\nSAME = 1\nPair = collections.namedtuple('Pair', 'first second')\n"
COPIED = "import numpy\nfrom seqexplore.core.plain import NUMBER\nTABLE = numpy.array([NUMBER])\n"
CALL_ALL = f"""
import importlib, json
found = {{name: importlib.import_module("seqexplore.core." + name).answer for name in {list(CALLERS)}}}
print(json.dumps({{name: [int(each()), bool(each.stats.cache_hits)] for name, each in found.items()}}))
"""


def test_cached_code_is_compiled_again_when_anything_built_into_it_changes(tmp_path):
    core = shutil.copytree(PACKAGE / "core", tmp_path / "seqexplore" / "core")
    (core.parent / "__init__.py").touch()
    for name, text in {"inner": INNER, "plain": PLAIN, "copied": COPIED}.items():
        (core / f"{name}.py").write_text(text)
    for name, (imports, answer) in CALLERS.items():
        (core / f"{name}.py").write_text(
            f"{HEADER}{imports}\n@compiled\ndef answer():\n    return {answer}\n"
        )

    def edit(name, old, new):
        (core / name).write_text((core / name).read_text("utf-8").replace(old, new), "utf-8")

    assert run(CALL_ALL, tmp_path) == {name: [1, False] for name in CALLERS}
    edit("inner.py", "return 1", "return 2")
    edit("plain.py", "NUMBER = 1", "NUMBER = 2")
    edit("plain.py", "first second", "second first")
    still_cached = {"intrinsic": [1, True], "unrelated": [1, True]}
    assert run(CALL_ALL, tmp_path) == {name: [2, False] for name in CALLERS} | still_cached
    edit("jit/intrinsics.py", "lambda left, right: _larger(builder, left, right)", "builder.fadd")
    assert run(CALL_ALL, tmp_path)["intrinsic"] == [16, False]


def double(number):
    return 2 * number


def test_compiled_functions_work_where_nothing_can_be_cached():
    namespace = {}
    exec("def double(x): return 2 * x", namespace)  # numba finds no folder for a function without a file
    assert compiled(namespace["double"])(21) == 42


def test_this_numba_has_every_private_part_that_saves_time():
    assert decorator.INTRINSICS
    assert _simplex_level.stats.cache_path
    assert compiled(allocates=False)(double).targetoptions["_nrt"] is False


@pytest.mark.parametrize("missing", ["class", "stamp"])
def test_functions_go_uncached_rather_than_stale_if_numbas_cache_changes(missing, monkeypatch):
    monkeypatch.setattr(caching, "_stamp", str)
    monkeypatch.setattr(double, "__module__", "seqexplore")
    assert compiled(double).stats.cache_path
    if missing == "class":
        monkeypatch.delattr("numba.core.caching.FunctionCache")
    else:
        monkeypatch.setattr("numba.core.caching.IndexDataCacheFile.__init__", lambda *_, **__: None)
    function = compiled(double)
    assert (function(21), function.stats.cache_path) == (42, None)


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Gives what a new process would: a function's answer, and whether its code came from the cache."""
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    (tmp_path / "cached.py").write_text("def answer():\n    return NUMBER\n")

    def call(number):
        monkeypatch.setattr(caching, "_stamp", lambda _: number)
        plain = runpy.run_path(tmp_path / "cached.py", run_name=__name__)["answer"]
        plain.__globals__["NUMBER"] = number
        function = compiled(plain)
        return function(), bool(function.stats.cache_hits)

    return call


def test_old_code_does_not_run_if_the_disk_fills_between_the_index_and_the_data(fresh, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert fresh(1) == (1, False)
    with monkeypatch.context() as patch:
        patch.setattr("numba.core.caching.IndexDataCacheFile._save_data", full)
        assert fresh(2) == (2, False)
    assert [fresh(2), fresh(2)] == [(2, False), (2, True)]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda whole: whole[:100], lambda whole: whole[:300] + bytes(200) + whole[500:]],
    ids=["empty", "cut", "zeroed"],
)
def test_a_damaged_cache_heals(fresh, tmp_path, suffix, damage):
    fresh(1)
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert [fresh(1), fresh(1)] == [(1, False), (1, True)]


WITHOUT = """
import json, numba.core.cgutils, numba.core.cpu, numpy as np
{take_away}
from seqexplore.core.jit.decorator import INTRINSICS, compiled
{put_back}
from seqexplore.core.jit.lanes import exp, keep, largest, load, maximum, prefetch, splat, store, total

@compiled(allocates=False)
def use_all(matrix):
    prefetch(matrix, 0)
    store(matrix, 1, 0, keep(maximum(load(matrix, 0, 0), splat(2.0)), 4, exp(splat(0.0))))
    return total(load(matrix, 1, 0)), largest(load(matrix, 1, 0))

found = use_all(np.arange(32, dtype=np.float32).reshape(2, 16))
print(json.dumps([found, bool(INTRINSICS), "_nrt" in use_all.targetoptions]))
"""


@pytest.mark.parametrize(
    ("owner", "name", "has_intrinsics"),
    [("numba.core.cgutils", "create_struct_proxy", False), ("numba.core.cpu.CPUTargetOptions", "_nrt", True)],
)
def test_vectors_work_without_a_private_part_of_numba(owner, name, has_intrinsics):
    # numba needs the part itself, so it is only missing while this package looks for it.
    script = WITHOUT.format(
        take_away=f"""
holder = next(each for each in getattr({owner}, "__mro__", [{owner}]) if "{name}" in vars(each))
part = holder.{name}
del holder.{name}""",
        put_back=f"holder.{name} = part",
    )
    assert run(script) == [[2 + 2 + 2 + 3 + 12, 3], has_intrinsics, False]


FIT_ALL = """
import numpy as np
from seqexplore.learners.ensembles.sle import SLE
from seqexplore.learners.registry import FAMILIES

labels = [list("xyzx"), list("yz"), list("zxyyz"), list("x")]
letters = [[label.upper() for label in each] for each in labels]
numbers = [np.array([[ord(label) - 121.0, label == "y"] for label in each]) for each in labels]
small = {"n_trees": 2, "n_members": 2, "iterations": 3, "beam": 2, "output_context": 1}
found = {}
for name, family in FAMILIES.items():
    if family.has("neural"):  # it has no compiled code of its own, and PyTorch is slow to import
        continue
    for form, X in {"letters": letters, "numbers": numbers}.items():
        model = family.build(**{key: value for key, value in small.items() if key in family.parameters})
        found[f"{name} on {form}"] = model.fit(X * 3, labels * 3).predict(X)
pool = [FAMILIES[name].build() for name in ("hmm", "perceptron")]
found["sle"] = SLE(pool).fit(letters * 5, labels * 5).predict(letters)
"""


def test_every_learner_runs_as_plain_python_and_predicts_as_it_does_compiled():
    is_plain = "import inspect, json; from seqexplore.inference.viterbi import viterbi\n"
    is_plain += "assert inspect.isfunction(viterbi)\n"
    namespace = {}
    exec(FIT_ALL, namespace)
    assert run(is_plain + FIT_ALL + "print(json.dumps(found))", NUMBA_DISABLE_JIT="1") == namespace["found"]


def test_the_simplex_level_is_summed_in_order_so_that_a_warm_cache_changes_no_result():
    for point in 0.03 + np.random.default_rng(0).random((50, 26)) / 100:  # all stay above the level
        assert _simplex_level(point, 26) == (np.cumsum(point)[-1] - 1) / 26

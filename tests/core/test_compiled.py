import shutil
import subprocess
import sys

import numpy as np

from seqexplore.core.folders import PACKAGE
from seqexplore.learners.solvers.margin.simplex import _simplex_level

HEADER = "from seqexplore.core.jit.decorator import compiled\n"
INNER = HEADER + "@compiled\ndef inner():\n    return {}\n"
OUTER = HEADER + "from seqexplore.core.inner import inner\n@compiled\ndef outer():\n    return inner()\n"
CALL = "from seqexplore.core.outer import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


def test_a_cached_function_is_compiled_again_when_one_that_it_calls_changes(tmp_path):
    core = shutil.copytree(PACKAGE / "core", tmp_path / "seqexplore" / "core")
    (core.parent / "__init__.py").touch()
    (core / "outer.py").write_text(OUTER)

    def call_with(answer):
        (core / "inner.py").write_text(INNER.format(answer))
        return subprocess.check_output([sys.executable, "-B", "-c", CALL], cwd=tmp_path, text=True).split()

    assert [call_with(1), call_with(1), call_with(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_compiled_functions_work_where_nothing_can_be_cached():
    from seqexplore.core.jit.decorator import compiled

    namespace = {}
    exec("def double(x): return 2 * x", namespace)  # numba finds no folder for a function without a file
    assert compiled(namespace["double"])(21) == 42


def test_the_simplex_level_is_summed_in_order_so_that_a_warm_cache_changes_no_result():
    for point in 0.03 + np.random.default_rng(0).random((50, 26)) / 100:  # all stay above the level
        assert _simplex_level(point, 26) == (np.cumsum(point)[-1] - 1) / 26

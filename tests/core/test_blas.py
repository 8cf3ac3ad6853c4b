"""In a process of its own, since other tests' fits may still hold the limit in this one."""

import os
import subprocess
import sys

TAKING_TURNS = """
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import product

import numpy
from threadpoolctl import threadpool_info

from seqexplore.core.blas import one_blas_thread

def threads():
    return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]

usual, workers = threads(), [(ThreadPoolExecutor(1), ExitStack()) for _ in range(2)]
for beginning, ending in product([workers, workers[::-1]], repeat=2):
    for worker, fit in beginning:
        worker.submit(fit.enter_context, one_blas_thread()).result()
    for worker, fit in ending:
        assert worker.submit(threads).result() == [1] * len(usual), "a fit has several threads"
        worker.submit(fit.close).result()
    assert threads() == usual, "the threads were not given back"
"""


def test_blas_has_one_thread_whichever_fit_begins_or_ends_first():
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "2"}
    ended = subprocess.run(
        [sys.executable, "-c", TAKING_TURNS], env=environment, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr

"""Times the project against its peers and prints a Markdown table: python -m tests.benchmarks [NAME ...]"""

import argparse
import os
import platform
import re
import sys
from importlib.metadata import version
from pathlib import Path

import psutil
from threadpoolctl import threadpool_limits

from tests.benchmarks import app, chains, passes, scaling, selection, trees
from tests.benchmarks.timing import Row, Unavailable

BENCHMARKS = {
    "crf": chains.crf,
    "perceptron": chains.perceptron,
    "multiclass": chains.multiclass,
    "structured": chains.structured,
    "trees": trees.ensembles,
    "sle": selection.selection,
    "cores": app.cores,
    "redraw": app.redraw,
    "gaps": scaling.gaps,
    "passes": passes.evenness,
    "order2": passes.order_2,
    "scaling": scaling.scaling,
}


def hardware():
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.is_file() else None
    packages = ", ".join(f"{name} {version(name)}" for name in ("numba", "scikit-learn", "python-crfsuite"))
    return (
        f"{model[1] if model else platform.processor()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB; {platform.system()}, "
        f"Python {platform.python_version()}, {packages}."
    )


def rows(name):
    try:
        yield from BENCHMARKS[name]()
    except Unavailable as reason:
        yield Row(name, "not run", "", False, str(reason))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; all if none"
    )
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark called {unknown[0]!r}. Choose from: {', '.join(BENCHMARKS)}.")
    print(f"{hardware()}\n\n| Work | Measured | Target | Met | Detail |\n|---|---|---|---|---|", flush=True)
    all_met = True
    with threadpool_limits(1):
        for name in names:
            for row in rows(name):
                all_met &= row.met
                cells = row._replace(met="yes" if row.met else "**no**")
                print(f"| {' | '.join(cells)} |", flush=True)
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())

"""Times the project against its peers and prints Markdown tables: python -m tests.benchmarks [NAME ...]"""

import argparse
import os
import platform
import re
import sys
from importlib.metadata import version
from pathlib import Path

import psutil
from threadpoolctl import threadpool_limits

from tests.benchmarks import accuracy, app, chains, passes, scaling, selection, start, trees
from tests.benchmarks.timing import Unavailable

RACES = {
    "crf": chains.crf,
    "l1": chains.crf_with_l1,
    "perceptron": chains.perceptron,
    "multiclass": chains.multiclass,
    "structured": chains.structured,
    "trees": trees.ensembles,
}
CHECKS = {
    "sle": selection.selection,
    "cores": app.cores,
    "redraw": app.redraw,
    "start": start.first_picture,
    "gaps": scaling.gaps,
    "passes": passes.evenness,
    "order2": passes.order_2,
    "scaling": scaling.scaling,
}
BENCHMARKS = RACES | CHECKS | {"accuracy": accuracy.goals}


def hardware():
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.is_file() else None
    packages = ", ".join(f"{name} {version(name)}" for name in ("numba", "scikit-learn", "python-crfsuite"))
    return (
        f"{model[1] if model else platform.processor()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB; {platform.system()}, "
        f"Python {platform.python_version()}, {packages}."
    )


def print_tables(names):
    """Print each row as it is measured, and return a line for each shortfall."""
    shortfalls, headings = [], None
    for name in names:
        try:
            for row in BENCHMARKS[name]():
                if headings != row.HEADINGS:
                    headings = row.HEADINGS
                    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
                print(f"| {' | '.join(row.cells())} |", flush=True)
                if not row.met:
                    shortfalls.append(f"Missed: {row.work}. The target is {row.target}.")
        except Unavailable as reason:
            shortfalls.append(f"Not run: {name} {reason}.")
    return shortfalls


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    choices = (
        f"{', '.join(RACES)} (these if none is named); {', '.join(CHECKS)} (these for 'checks'); accuracy"
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=choices)
    asked = parser.parse_args().names or RACES
    names = [name for each in asked for name in (CHECKS if each == "checks" else [each])]
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark called {unknown[0]!r}. Choose from: {choices}.")
    print(hardware())
    with threadpool_limits(1):
        shortfalls = print_tables(names)
    print("", *shortfalls or ["Every target is met."], sep="\n")
    return 1 if shortfalls else 0


if __name__ == "__main__":
    sys.exit(main())

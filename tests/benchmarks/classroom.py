"""A class at once, on one server on loopback: python -m tests.benchmarks.classroom [SCENE ...]"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.browser_fixtures import ROOT, serve
from tests.classroom import SERVER, hold_class, server_at

SWEEP = "sweep?data=digits"
TOUR = [SWEEP, f"{SWEEP}&view=leaderboard", "ensemble?data=digits"]
HEADINGS = ("Visitors", "Redraws", "Median (s)", "Slowest (s)", "Errors", "All done (s)", "Server's CPU (s)")


class Group(NamedTuple):
    title: str
    size: int
    links_of: Callable[[int], list[str]]  # of a visitor's number in the class
    most_median: float = np.inf  # seconds


SCENES = {
    "stored": [Group("30 on one stored sweep, then its leaderboard and ensemble", 30, lambda _: TOUR, 1)],
    "hundred": [
        Group("90 of 100 on those three stored pages", 90, lambda _: TOUR, 3),
        Group(
            "The other 10, each on a new sweep of seven learners", 10, lambda n: [f"{SWEEP}&seed={n + 1}"], 3
        ),
    ],
    "same": [Group("30 on the same new sweep of seven learners", 30, lambda _: [f"{SWEEP}&seed=1"])],
    "different": [
        Group(
            "30, each on a new sweep of two learners",
            30,
            lambda n: [f"{SWEEP}&learners=crf,hmm&seed={n + 2}"],
        )
    ],
}


def play(groups, checkout):
    """Print a row for each group, and yield a line for each shortfall."""
    # The groups are mixed evenly, so that none has the head of the queue.
    places = sorted((n / group.size, kind) for kind, group in enumerate(groups) for n in range(group.size))
    seats = [groups[kind] for _, kind in places]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        serve(home, SERVER, checkout, PYTHONPATH=str(checkout)) as url,
    ):
        hold_class(url, lambda _: [SWEEP], 1)  # the teacher, beforehand
        server = server_at(url)
        started, used = time.monotonic(), sum(server.cpu_times()[:2])
        students = hold_class(url, lambda number: seats[number].links_of(number), len(seats))
        seconds, used = time.monotonic() - started, sum(server.cpu_times()[:2]) - used
        if "Traceback" in (Path(home) / "server.log").read_text():
            yield f"Missed: {groups[0].title}. The server logged a traceback."
    for group in groups:
        own = [student for student, seat in zip(students, seats, strict=True) if seat is group]
        waits = [wait for student in own for wait in student.waits]
        errors = [error for student in own for error in student.errors]
        median = np.median(waits)
        figures = (
            f"{len(waits)} | {median:.2f} | {max(waits):.1f} | {len(errors)} | {seconds:.0f} | {used:.1f}"
        )
        print(f"| {group.title} | {figures} |", flush=True)
        if errors:
            yield f"Missed: {group.title}. The first error was: {errors[0]}"
        if median >= group.most_median:
            yield f"Missed: {group.title}. The target is a median under {group.most_median} s."


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.classroom", description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=f"{', '.join(SCENES)}; by default all")
    parser.add_argument("--checkout", type=Path, default=ROOT, help="another checkout, whose app is measured")
    given = parser.parse_args()
    if unknown := [name for name in given.scenes if name not in SCENES]:
        parser.error(f"there is no scene called {unknown[0]!r}. Choose from: {', '.join(SCENES)}.")
    if not (given.checkout / "seqexplore").is_dir():
        parser.error(f"{given.checkout} is not a checkout of seqexplore.")
    print(f"| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|")
    scenes = [SCENES[name] for name in given.scenes or SCENES]
    shortfalls = [line for groups in scenes for line in play(groups, given.checkout.resolve())]
    print("", *shortfalls or ["Every target is met."], sep="\n")
    return 1 if shortfalls else 0


if __name__ == "__main__":
    sys.exit(main())

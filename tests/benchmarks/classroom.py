"""Thirty visitors at once on loopback: python -m tests.benchmarks.classroom"""

import tempfile
import time

import numpy as np

from tests.browser_fixtures import serve
from tests.classroom import SERVER, Student, hold_class

SCENES = {
    "The same stored sweep, then its leaderboard and ensemble": lambda _: [
        "sweep?data=digits",
        "sweep?data=digits&view=leaderboard",
        "ensemble?data=digits",
    ],
    "The same new sweep of seven learners": lambda _: ["sweep?data=digits&seed=1"],
    "A different new sweep of two learners each": lambda number: [
        f"sweep?data=digits&learners=crf,hmm&seed={number + 2}"
    ],
}


def main():
    print("| Thirty visitors ask for | All done (s) | Median redraw (s) | Slowest (s) | Errors |")
    print("|---|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as home, serve(home, SERVER) as url:
        Student(url).finish("sweep?data=digits")
        for scene, links_of in SCENES.items():
            started = time.monotonic()
            students = hold_class(url, links_of)
            waits = [wait for student in students for wait in student.waits]
            errors = sum(len(student.errors) for student in students)
            seconds = time.monotonic() - started
            print(f"| {scene} | {seconds:.0f} | {np.median(waits):.1f} | {max(waits):.1f} | {errors} |")


if __name__ == "__main__":
    main()

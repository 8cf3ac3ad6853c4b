"""Fuzz one target with atheris, as in `python -m tests.fuzz.run model -max_total_time=180`.

Each new kind of fault is printed with the picks that repeat it. libFuzzer itself reports crashes and hangs.
"""

import os
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import atheris

PACKAGE = Path(__file__).parents[2] / "seqexplore"
# numba cannot compile instrumented code.
COMPILED = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in PACKAGE.rglob("*.py")
    if path.parent.name == "jit" or "@compiled" in path.read_text("utf-8")
]


def main(name, *options):
    with atheris.instrument_imports(include=["seqexplore"], exclude=COMPILED):
        from seqexplore import InputError
        from tests.fuzz.targets import TARGETS
    seen = set()

    def attempt(content):
        provider, picks = atheris.FuzzedDataProvider(content), []

        def pick(count):
            picks.append(provider.ConsumeIntInRange(0, max(count - 1, 0)))
            return picks[-1]

        try:
            TARGETS[name](pick)
        except InputError:
            pass
        except Exception as error:
            frames = [
                each for each in traceback.extract_tb(error.__traceback__) if "seqexplore" in each.filename
            ]
            kind = (type(error).__name__, *(f"{each.filename}:{each.lineno}" for each in frames[-1:]))
            if kind not in seen:
                seen.add(kind)
                print("FAULT", *kind, repr(str(error)[:150]), picks, flush=True)

    warnings.simplefilter("ignore")
    attempt(b"")  # it trains the models to be damaged, which would count as a hang
    atheris.Setup([sys.argv[0], "-len_control=0", "-max_len=64", *options], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["SEQEXPLORE_HOME"] = home
        main(*sys.argv[1:])

"""Output that suits where it goes: a terminal, a notebook or a log."""

import codecs
import io
import sys
import time
from typing import Any

_PLAIN_SIGNS = {"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "≤": "<=", "≥": ">=", "≠": "!=", "→": "->"}
_SECONDS_BETWEEN_LINES = 5


def print_any_character() -> None:
    """Have the standard streams spell out what their encoding lacks. Windows redirects them as cp1252."""
    codecs.register_error("spelled", _spelled)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spelled")


def _spelled(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(_PLAIN_SIGNS.get(each, ascii(each)[1:-1]) for each in lacking), error.end


class ProgressBar:
    """A bar where someone watches. A log cannot redraw a line, so it gets one for each tenth at most."""

    def __init__(self, title: str, unit: str) -> None:
        self._title, self._unit = title, unit
        # A notebook paints the error stream red, and a text bar needs no widget extension.
        in_notebook = "ipykernel" in sys.modules
        self._stream = sys.stdout if in_notebook else sys.stderr
        self._watched = in_notebook or self._stream.isatty()
        self._bar: Any = None
        self._tenths = -1
        self._next_line = 0.0

    def show(self, done: int, total: int) -> None:
        """`total` is 0 when it is not known."""
        if self._watched:
            self._draw(done, total)
            return
        tenths = 10 * done // total if total else 0
        if tenths > self._tenths and (done == total or time.monotonic() >= self._next_line):
            self._tenths, self._next_line = tenths, time.monotonic() + _SECONDS_BETWEEN_LINES
            count = f"{done:,} of {total:,}" if total else f"{done:,}"
            print(f"{self._title}: {count} {self._unit}", file=self._stream, flush=True)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _draw(self, done: int, total: int) -> None:
        from tqdm import tqdm  # slow to import, and --help draws no bar

        if self._bar is None:
            units: dict[str, Any] = {"unit": f" {self._unit}", "unit_scale": total >= 100_000}
            self._bar = tqdm(desc=self._title, total=total, file=self._stream, **units)
        self._bar.update(done - self._bar.n)

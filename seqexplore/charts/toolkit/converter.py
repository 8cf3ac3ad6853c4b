"""vl-convert, in a process of its own, since it aborts on a fault where Python would raise.

The process starts on first use, stays for later charts, and ends when this one does. It runs this file,
so the file imports little. A request is a line of JSON, and so is its answer.
"""

import atexit
import base64
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

import vl_convert

from seqexplore.core.errors import DrawingError
from seqexplore.core.machine import address_space

_ADDRESSES_NEEDED = 70 * 2**30  # JavaScript's engine reserves 64 GB as it starts, and uses next to none


class _Converter:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, request: bytes) -> bytes:
        """The answer, which is cut short if the process died."""
        with self._lock:
            answer = b""
            try:
                if self._process is None or self._process.poll() is not None:
                    self.stop()
                    self._process = _start()
                assert self._process.stdin and self._process.stdout
                self._process.stdin.write(request)
                self._process.stdin.flush()
                answer = self._process.stdout.readline()
            finally:
                if not answer.endswith(b"\n"):  # after an interrupt, the next chart would get this answer
                    self.stop()
            return answer

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                process.kill()


_converters: dict[int, _Converter] = {}  # by process, so that a fork does not share its parent's


def convert(function: str, *arguments: Any, **options: Any) -> bytes:
    """What a function of vl-convert returns, with text as UTF-8."""
    converter = _converters.setdefault(os.getpid(), _Converter())
    try:
        answer = converter.ask(json.dumps([function, arguments, options]).encode() + b"\n")
    except OSError:
        answer = b""
    if not answer.endswith(b"\n"):
        raise DrawingError(_why_it_stopped())
    content, problem = json.loads(answer)
    if problem:
        raise DrawingError(f"The chart could not be drawn ({problem}). Save it in another format.")
    return base64.b64decode(content)


def _why_it_stopped() -> str:
    limit = address_space()
    if limit is not None and limit < _ADDRESSES_NEEDED:
        return (
            f"Pictures cannot be drawn while ulimit -v holds this program to {limit / 2**30:.1f} GB of "
            f"addresses. Raise that to {_ADDRESSES_NEEDED // 2**30} GB, of which little is used, "
            "or save a chart's numbers as CSV."
        )
    return (
        "The program that draws pictures stopped, perhaps for lack of memory. "
        "Try again, or save the chart's numbers as CSV."
    )


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


@atexit.register
def _stop() -> None:
    if converter := _converters.get(os.getpid()):
        converter.stop()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the program that asks
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # an abort leaves no core file among the results
    with open(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # whatever Vega prints must not pass for an answer
        for request in sys.stdin.buffer:
            function, arguments, options = json.loads(request)
            try:
                made = getattr(vl_convert, function)(*arguments, **options)
                answer = [base64.b64encode(made.encode() if isinstance(made, str) else made).decode(), ""]
            except Exception as error:
                answer = ["", " ".join(str(error).splitlines()[:2]).strip(". ") or type(error).__name__]
            answers.write(json.dumps(answer).encode() + b"\n")
            answers.flush()


if __name__ == "__main__":
    _serve()

"""Cancelling other libraries' work, which calls no `checkpoint()`.

On a cancel, `aside` stops waiting for the work, `interruptible` also interrupts it, and `killable` kills
its process. Outside a job there is nobody to cancel it, and the last two simply do the work.
"""

import ctypes
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import TypeVar

from seqexplore.core import machine
from seqexplore.core.cancellation import can_be_cancelled, checkpoint, is_cancelled
from seqexplore.core.errors import Cancelled

T = TypeVar("T")

_POLL_SECONDS = 0.05
_CHILD = """
import pickle, sys, time
work = pickle.load(sys.stdin.buffer)
started = time.process_time()
pickle.dump((work(), time.process_time() - started), sys.stdout.buffer)
"""
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}


class _Borrowed(threading.local):
    seconds = 0.0


_borrowed = _Borrowed()
_left_behind: set[threading.Thread] = set()


def borrowed_seconds() -> float:
    """The CPU time that other threads and processes have spent on this thread's work."""
    return _borrowed.seconds


def awaited(future: Future[T]) -> T:
    """Wait for another thread's result, until a cancel."""
    checkpoint()
    while not wait([future], timeout=_POLL_SECONDS).done:
        checkpoint()
    return future.result()


def aside(work: Callable[[], T]) -> T:
    """For what later fits need too, such as a download or an import. Its time is not counted as the fit's."""
    return awaited(_on_a_thread(work)[1])


def interruptible(work: Callable[[], T]) -> T:
    """Do the work on a thread of its own, and on a cancel interrupt that as Ctrl-C would.

    Python code stops at once. A call into C cannot, so it is left behind to end by itself.
    """
    if not can_be_cancelled():
        return work()
    thread, outcome = _on_a_thread(lambda: (work(), time.thread_time()))
    while thread.is_alive():
        if is_cancelled():
            _interrupt(thread)
            raise Cancelled
        thread.join(_POLL_SECONDS)
    result, seconds = outcome.result()
    _borrowed.seconds += seconds
    return result


def _on_a_thread(work: Callable[[], T]) -> tuple[threading.Thread, Future[T]]:
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=copy_context().run, args=[run], name="seqexplore-borrowed", daemon=True)
    thread.start()
    return thread, outcome


def _interrupt(thread: threading.Thread) -> None:
    if thread.is_alive():  # SystemExit passes `except Exception`, and ends a thread quietly
        ident = ctypes.c_ulong(thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(SystemExit))
    _left_behind.difference_update([each for each in _left_behind.copy() if not each.is_alive()])
    _left_behind.add(thread)
    if len(_left_behind) > 2 * machine.cores():  # or running and cancelling could pile up work without end
        thread.join()


def killable(work: Callable[[], T]) -> T:
    """Do one long call into C in a process of its own, which a cancel kills. Starting it takes a second.

    The work and its result are pickled, but only through the pipes between the two processes.
    """
    if not can_be_cancelled():
        return work()
    pipe, command = subprocess.PIPE, [sys.executable, "-P", "-c", _CHILD]
    environment = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    try:
        child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)
    except OSError:
        return interruptible(work)
    try:
        answer, _ = interruptible(lambda: child.communicate(pickle.dumps(work)))
    finally:
        child.kill()
        child.wait()
    if child.returncode:  # here the work either succeeds, or raises what went wrong
        return interruptible(work)
    result, seconds = pickle.loads(answer)
    _borrowed.seconds += seconds
    return result

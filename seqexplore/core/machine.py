"""The memory, cores and time that this process gets, which in a container or a job are not all there are."""

import math
import os
import sys
import threading
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

import psutil

_MEMBERSHIP = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
_TICK = 1 / 64 if sys.platform == "win32" else 0  # the seconds by which a thread's CPU time moves


@cache
def memory() -> int:
    """In bytes."""
    limits = [psutil.virtual_memory().total, address_space()]
    for group in _groups("memory"):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            limits += _numbers(group / name)
    return min(filter(None, limits))


def cores() -> int:
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for group in _groups("cpu"):
        share = _numbers(group / "cpu.max", group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us")
        if len(share) == 2:  # so much processor time in each period; with no quota, only the period is there
            limits.append(math.ceil(share[0] / share[1]))
    return min(limits)


def address_space() -> int | None:
    """The bytes that `ulimit -v` allows, if it is set."""
    if sys.platform == "win32":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


def thread_seconds() -> float:
    """This thread's CPU time. Only differences mean anything."""
    return _fine_clock.read() if _TICK else time.thread_time()


class _FineClock(threading.local):
    """Where CPU time ticks too seldom for a short fit, the wall clock counts, up to one tick more than it.

    So a thread that had a core to itself is timed exactly, and one that waited is at most a tick or two off.
    """

    seconds = wall = used = 0.0

    def read(self) -> float:
        wall, used = time.perf_counter(), time.thread_time()
        self.seconds += min(wall - self.wall, used - self.used + _TICK)
        self.wall, self.used = wall, used
        return self.seconds


_fine_clock = _FineClock()


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's Linux control group and of those above it, whose limits all apply.

    A container may see only its own group, at the top, while the path still names it as the host does.
    """
    for line in _text(_MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # version 2 lists none
            top, group = _GROUPS / controller if controllers else _GROUPS, PurePosixPath(path.lstrip("/"))
            yield from (top / each for each in (group, *group.parents))


def _numbers(*files: Path) -> list[int]:
    """The positive numbers in some files. No limit is written as "max" or as -1."""
    return [int(word) for file in files for word in _text(file).split() if word.isdecimal() and int(word)]


def _text(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""

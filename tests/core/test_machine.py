import os
from types import SimpleNamespace

import psutil
import pytest

from seqexplore.core import limits, machine
from seqexplore.core.errors import LimitError
from seqexplore.engine import fitting
from seqexplore.engine.runner import workers_for

MB = 2**20
VERSION_1 = "4:memory:/jobs/7\n2:cpu,cpuacct:/jobs/7\n1:name=systemd:/other\n0::/\n"


@pytest.fixture
def confine(tmp_path, monkeypatch):
    """A machine of eight cores, with made-up control groups."""

    def confined(membership, files):
        for name, text in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(str(text))

    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    machine.memory.cache_clear()
    yield confined
    machine.memory.cache_clear()


def version_1(group, memory, quota):
    return {
        f"memory/{group}/memory.limit_in_bytes": memory,
        f"cpu/{group}/cpu.cfs_quota_us": quota,
        f"cpu/{group}/cpu.cfs_period_us": 100_000,
    }


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/\n", {"memory.max": 400 * MB, "cpu.max": "250000 100000\n"}),
        ("0::/a/b\n", {"a/b/memory.max": "max", "a/memory.high": 400 * MB, "a/cpu.max": "3000 1000"}),
        (VERSION_1, version_1("jobs/7", 400 * MB, 300_000) | version_1("jobs", 800 * MB, -1)),
        (VERSION_1, version_1(".", 400 * MB, 300_000)),  # as a container sees its own group
    ],
)
def test_the_tightest_group_sets_the_budgets_and_the_threads(confine, membership, files):
    confine(membership, files)
    assert (limits.memory_budget(), limits.cache_budget(), workers_for().count) == (240 * MB, 100 * MB, 3)
    with pytest.raises(LimitError):
        limits.check_memory("A fit", 300 * MB)


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("", {}),
        ("0::/\n", {"memory.max": "max\n", "cpu.max": "max 100000\n"}),
        ("0::/\n", {"cpu.max": "6400000 100000\n"}),
        (VERSION_1, version_1("jobs/7", 2**63 - 4096, -1) | version_1("other", MB, 1000)),
    ],
)
def test_with_no_tighter_limit_the_machine_and_the_affinity_count(confine, membership, files):
    confine(membership, files)
    assert (machine.memory(), machine.cores()) == (psutil.virtual_memory().total, 8)


def test_short_fits_are_timed_where_cpu_time_ticks_as_on_windows(monkeypatch):
    now = {"wall": 100.0, "used": 0.0}
    clocks = SimpleNamespace(perf_counter=lambda: now["wall"], thread_time=lambda: now["used"] * 64 // 1 / 64)
    monkeypatch.setattr(machine, "time", clocks)
    monkeypatch.setattr(machine, "_TICK", 1 / 64)

    def timed(working, waiting=0.0):
        started = fitting._clock()
        now.update(wall=now["wall"] + working + waiting, used=now["used"] + working)
        return fitting._clock() - started

    assert [timed(seconds) for seconds in (0.002, 0.004, 0.02)] == pytest.approx([0.002, 0.004, 0.02])
    assert timed(0.5, waiting=3) == pytest.approx(0.5, abs=2 / 64)
    assert timed(0.001) == pytest.approx(0.001)

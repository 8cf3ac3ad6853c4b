"""What Windows does differently, as far as another system can act it."""

import ast
from pathlib import Path

import pytest

import seqexplore
from seqexplore.core.disk import files
from seqexplore.core.errors import StoreError


def held_open(monkeypatch, method, times):
    """Have a method of paths fail at first, as it does on a file that another program has open."""
    real, refusals = getattr(Path, method), iter(range(times))

    def refusing(*arguments, **options):
        if next(refusals, None) is None:
            return real(*arguments, **options)
        error = PermissionError(13, "Access is denied")
        error.winerror = 5
        raise error

    monkeypatch.setattr(Path, method, refusing)
    monkeypatch.setattr(files, "_PAUSES", (0, 0, 0))


def test_a_file_that_is_open_for_a_moment_is_replaced(tmp_path, monkeypatch):
    held_open(monkeypatch, "replace", 2)
    assert files.write_file(tmp_path / "pins.json", b"new").read_bytes() == b"new"


def test_a_file_that_stays_open_is_kept_and_the_remedy_is_to_close_it(tmp_path, monkeypatch):
    path = files.write_file(tmp_path / "summary.csv", b"old")
    held_open(monkeypatch, "replace", 99)
    with pytest.raises(StoreError, match=r"summary.csv could not be written.*Close it in any program"):
        files.write_file(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
    held_open(monkeypatch, "unlink", 99)
    with pytest.raises(StoreError, match=r"summary.csv is out of date.*Close it in any program"):
        files.remove_file(path)


def test_no_text_file_is_left_to_the_systems_encoding():
    unnamed = [
        f"{path.name}:{call.lineno}"
        for path in Path(seqexplore.__file__).parent.rglob("*.py")
        if "_text(" in (source := path.read_text("utf-8"))
        for call in ast.walk(ast.parse(source))
        if isinstance(call, ast.Call)
        and getattr(call.func, "attr", "") in ("read_text", "write_text")
        and "utf-8" not in ast.unparse(call)
    ]
    assert unnamed == []

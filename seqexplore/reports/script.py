"""An experiment as a Python program that gives the same numbers."""

import json
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.source import Source
from seqexplore.engine.spec import Spec

_WIDTH = 100


def to_python(spec: Spec, ending: Sequence[str] = ()) -> str:
    """Files are named without their folders, so run it beside them."""
    spec = spec.portable()
    protocol = {each.name: getattr(spec.protocol, each.name) for each in fields(Protocol)}
    chosen = {name: value for name, value in protocol.items() if value != getattr(Protocol, name)}
    lines = ["import seqexplore as sx", "", _data(spec.data), "spec = sx.Spec(", "    data,"]
    lines.append(f"    sx.Protocol({_arguments(chosen | {'seed': spec.protocol.seed})}),")
    if spec.grids:
        lines += ["    grids={", *(_grid(name, grid) for name, grid in spec.grids.items()), "    },"]
    if spec.replicates:
        lines.append(f"    replicates={spec.replicates},")
    lines += [f"    measure={_literal(spec.measure)},", ")", "results = sx.run(spec)"]
    if spec.replicates:
        lines.append('print(results.table().groupby(["learner", "size", "setting"])["test_loss"].mean())')
    else:
        lines.append("print(results.best().to_string())  # results.table() has every trial")
    return "\n".join([*lines, *ending]) + "\n"


def outside_lines(results: Results) -> list[str]:
    """The end of a program, which adds the outside predictions from their files."""
    lines = []
    for each in results.submissions:
        parts = {n: found for n, sample in enumerate(results.samples) if (found := each.parts_in(n, sample))}
        # One call will do if all samples have this test data, and the first has this validation data.
        serves_all = len(parts) == len(results.samples) and len(parts[0]) == len(each.labels)
        for number in [0] if serves_all else parts:
            given: dict[str, Any] = {part: each.files.get(part, f"{part}.txt") for part in parts[number]}
            given |= {} if serves_all else {"sample": number}
            lines.append(f"results = results.with_predictions({_literal(each.name)}, {_arguments(given)})")
    return [*lines, "print(sx.leaderboard(results).to_string())"] if lines else []


def _data(source: Source) -> str:
    if source.dataset is None and source.file is None:
        return f"data = sx.read({_literal(source.title)})  # or however you first read this data"
    if not source.options:
        return f"data = {_literal(source.dataset or source.file)}"
    return f"data = sx.Source({_arguments(source.to_dict())})"


def _grid(name: str, grid: dict[str, list[Any]]) -> str:
    line = f"        {_literal(name)}: {_literal(grid)},"
    if len(line) <= _WIDTH:
        return line
    entries = [f"            {_literal(key)}: {_literal(values)}," for key, values in grid.items()]
    return "\n".join([f"        {_literal(name)}: {{", *entries, "        },"])


def _arguments(given: dict[str, Any]) -> str:
    return ", ".join(f"{name}={_literal(value)}" for name, value in given.items())


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else ascii(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return repr(value)

"""What a release promised is still there. After adding to the interface: python -m tests.test_interface"""

import inspect
import re
from pathlib import Path

import typer

import seqexplore as sx
from seqexplore.cli import commands
from seqexplore.data.datasets import DATASETS
from seqexplore.learners.registry import FAMILIES
from seqexplore.ui.shell import SECTIONS

PROMISED = Path(__file__).with_name("interface.txt")
POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def interface():
    """Each name with its arguments; a number marks one that can be given by position."""
    found = {"datasets": list(DATASETS), "lessons": list(sx.LESSONS)}
    found["pages"] = [entry[0] for entries in SECTIONS.values() for entry in entries]
    for prefix, module in (("sx", sx), ("sx.plot", sx.plot)):
        for name in module.__all__:
            found[f"{prefix}.{name}"] = arguments(getattr(module, name))
    for name, command in typer.main.get_command(commands()).commands.items():
        found[f"seqexplore {name}"] = [
            flag for each in command.params for flag in each.opts if flag[0] == "-"
        ]
    return found | {f"learner {name}": list(each.parameters) for name, each in FAMILIES.items()}


def arguments(value):
    if not callable(value) or value is sx.InputError:
        return []
    parameters = inspect.signature(value).parameters.values()
    return [
        f"{place}={each.name}" if each.kind in POSITIONAL else each.name
        for place, each in enumerate(parameters)
    ]


def promised():
    lines = PROMISED.read_text().splitlines() if PROMISED.exists() else []
    return {name: parts.split() for name, parts in (re.split(": ?", line) for line in lines)}


def test_nothing_promised_has_gone():
    today = interface()
    assert promised()
    assert [name for name in promised() if name not in today] == []
    assert [
        (name, part) for name, parts in promised().items() for part in parts if part not in today[name]
    ] == []


if __name__ == "__main__":
    recorded = promised()
    for name, parts in interface().items():
        recorded[name] = list(dict.fromkeys([*recorded.get(name, []), *parts]))
    PROMISED.write_text(
        "".join(f"{name}: {' '.join(parts)}".strip() + "\n" for name, parts in recorded.items())
    )

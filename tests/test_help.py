"""`help()` answers the question: whatever is public says what it takes and returns, and its example runs."""

import ast
import doctest
import inspect
import re
from functools import cache, wraps
from pathlib import Path
from typing import get_args

import pandas as pd
import pytest

import seqexplore as sx
from seqexplore.analysis.measures import MEASURES
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.engine.storage.trial import Trial
from seqexplore.learners.registry import FAMILIES

PACKAGE = Path(sx.__file__).parent
EXPORTS = {
    f"{prefix}.{name}": (module, name)
    for prefix, module in (("sx", sx), ("sx.plot", sx.plot))
    for name in module.__all__
    if callable(getattr(module, name))
}


def is_ours(value):
    return getattr(value, "__module__", "").startswith("seqexplore.")


def public_classes():
    """Those that are exported, those that an exported function returns, and a result's trials."""
    found = [Trial]
    for module, name in EXPORTS.values():
        value = getattr(module, name)
        if inspect.isclass(value):
            found.append(value)
        elif inspect.ismethod(value):  # a constructor, such as sx.inspect
            found.append(value.__self__)
        else:
            returned = inspect.signature(value).return_annotation
            found += get_args(returned) or [returned]
    return [each for each in dict.fromkeys(found) if inspect.isclass(each) and is_ours(each)]


CLASSES = public_classes()
METHODS = {
    f"{owner.__name__}.{name}": (owner, name)
    for each in CLASSES
    for name in dir(each)
    for owner in [next(base for base in each.__mro__ if name in vars(base))]
    if not name.startswith("_") and inspect.isroutine(getattr(each, name)) and is_ours(getattr(each, name))
    if not hasattr(vars(owner)[name], "attrname")  # a cached property
}
PUBLIC = EXPORTS | METHODS


def sections(text):
    """A NumPy-style docstring by heading. The summary is under ""."""
    summary, *rest = re.split(r"^(\w[\w ]*)\n-{3,}\n", text, flags=re.MULTILINE)
    return {"": summary, **dict(zip(rest[::2], rest[1::2], strict=True))}


def help_of(value):
    # A class may not borrow its parent's text, but a method may.
    return inspect.cleandoc(value.__doc__ or "") if inspect.isclass(value) else inspect.getdoc(value) or ""


def arguments(value):
    if inspect.isclass(value) and issubclass(value, Exception):
        return []
    return [name for name in inspect.signature(value).parameters if name != "self"]


@cache
def internal_names():
    """The package's modules, and its functions, classes and constants that could not be plain words."""
    names = set()
    for path in PACKAGE.rglob("*.py"):
        names.add(f"{path.stem}.")
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            for each in getattr(node, "targets", [getattr(node, "target", node)]):
                name = getattr(each, "name", getattr(each, "id", ""))
                if "_" in name or not name.islower():
                    names.add(name)
    known = {"", "plot.", "results.", "data.", "model.", "corpus.", "trial.", *MEASURES}
    known |= {name for each in CLASSES for name in [each.__name__, *dir(each)] if not name.startswith("_")}
    for owner, name in PUBLIC.values():
        known |= {name, *arguments(getattr(owner, name))}
    return names - known


def faults(value):
    text = help_of(value)
    parts, taken = sections(text), arguments(value)
    if not parts[""].strip() or re.match(r"\w+\(.*\)$", parts[""]):  # a dataclass writes the latter itself
        yield "no summary"
    entries = re.findall(r"^([*\w][*\w, ]*?)(?: ?:.*)?\n +\S", parts.get("Parameters", ""), re.MULTILINE)
    described = [name.strip("* ") for entry in entries for name in entry.split(",")]
    yield from (f"Parameters lacks {name}" for name in taken if name not in described)
    kinds = [each.kind for each in inspect.signature(value).parameters.values()] if taken else []
    if inspect.Parameter.VAR_KEYWORD not in kinds:
        yield from (
            f"Parameters has {name}, which it does not take" for name in described if name not in taken
        )
    gives = not inspect.isclass(value) and inspect.signature(value).return_annotation not in (None, "None")
    if gives and not parts.get("Returns", parts.get("Yields", "")).strip():
        yield "no Returns"
    # A table's column may share its name with a function.
    is_table = "DataFrame" in parts.get("Returns", "")
    cited = re.findall(r"`(\w+\.?)", text.replace(parts["Returns"], "") if is_table else text)
    yield from (f"cites {name}" for name in cited if {name, name.rstrip(".")} & internal_names())


@pytest.mark.parametrize("name", PUBLIC)
def test_help_says_what_it_takes_and_returns(name):
    assert list(faults(getattr(*PUBLIC[name]))) == []


def test_poor_help_is_noticed():
    def poor(results, size) -> int:
        """The rows of `by_fold`.

        Parameters
        ----------
        results : Results
            A sweep.
        measure : str
            A measure.
        """

    assert list(faults(poor)) == [
        "Parameters lacks size",
        "Parameters has measure, which it does not take",
        "no Returns",
        "cites by_fold",
    ]


def unnamed_columns(function, frame, example):
    """Those that Returns leaves out. It may say "a column for each" learner, measure or parameter."""
    returns = " ".join(sections(help_of(function)).get("Returns", "").split())
    named = {*re.findall(r"\w+", returns), *re.findall("`(.*?)`", returns)}
    if re.search("column (for each|per|named after)", returns):
        named |= {*MEASURES, *FAMILIES, "sle", "baseline", *re.findall(r"[\w-]+", example)}
        named |= {name for each in FAMILIES.values() for name in each.parameters}
    return [column for column in frame.columns if column not in named]


@pytest.fixture
def tables(monkeypatch):
    """Collects each table that a public callable returns, a chart's data included."""
    returned = []

    def watched(function):
        @wraps(function)
        def call(*given, **keywords):
            value = function(*given, **keywords)
            frame = value.data if isinstance(value, Chart) else value
            if isinstance(frame, pd.DataFrame):
                returned.append((function, frame.head(0)))
            return value

        return call

    for owner, name in PUBLIC.values():
        function = vars(owner)[name] if inspect.isclass(owner) else getattr(owner, name)
        if inspect.isfunction(function):
            monkeypatch.setattr(owner, name, watched(function))
    return returned


@pytest.mark.parametrize(
    "name", [name for name in PUBLIC if name in EXPORTS or ">>>" in help_of(getattr(*PUBLIC[name]))]
)
def test_example_runs_and_its_tables_have_the_columns_named(name, tables, tmp_path, monkeypatch):
    """The examples share the session's store, so those that ask the same experiment train it once."""
    monkeypatch.chdir(tmp_path)
    text = sections(help_of(getattr(*PUBLIC[name]))).get("Examples", "")
    example = doctest.DocTestParser().get_doctest(text, {"sx": sx}, name, None, 0)
    assert example.examples, "no Examples"
    assert not re.search(r"(from|import) seqexplore\.", text)
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    assert not runner.run(example, out=report.append).failed, "".join(report)
    unnamed = {function.__qualname__: unnamed_columns(function, frame, text) for function, frame in tables}
    assert {function: columns for function, columns in unnamed.items() if columns} == {}

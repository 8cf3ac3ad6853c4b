"""The lazy exports are what editors and type checkers read, and cost nothing until they are used."""

import ast
import inspect
import pydoc
import re
import subprocess
import sys
from pathlib import Path

import pytest

import seqexplore as sx


@pytest.mark.parametrize("module", [sx, sx.plot], ids=["sx", "sx.plot"])
def test_type_checkers_see_the_very_objects_that_are_exported(module):
    block = next(node for node in ast.parse(inspect.getsource(module)).body if isinstance(node, ast.If))
    assert ast.unparse(block.test) == "TYPE_CHECKING"
    seen = {}
    exec(compile(ast.Module(block.body, []), module.__file__, "exec"), seen)
    assert sorted(name for name in seen if not name.startswith("_")) == module.__all__ == dir(module)
    assert all(inspect.unwrap(getattr(module, name)) == inspect.unwrap(seen[name]) for name in module.__all__)
    # Without `as`, a strict checker would take an import for the module's private business.
    imports = [node for node in block.body if isinstance(node, ast.ImportFrom)]
    assert all(each.asname == each.name for node in imports for each in node.names)


def test_the_package_says_that_it_is_typed():
    assert Path(sx.__file__).with_name("py.typed").exists()


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="has no attribute '_mistakes'"):
        sx._mistakes  # noqa: B018


def test_importing_and_listing_the_names_loads_no_library():
    code = "import sys, seqexplore as sx; dir(sx), dir(sx.plot); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "seqexplore.plot" in loaded.split()
    assert not {"numpy", "pandas", "numba", "altair", "sklearn"} & set(loaded.split())


def test_help_on_a_chart_shows_its_public_name_arguments_and_text():
    shown = pydoc.render_doc(sx.plot.loss_curve, renderer=pydoc.plaintext)
    assert re.search(r"^loss_curve\(\s*results: .*parameter: str", shown, re.MULTILINE | re.DOTALL)
    assert ">>> sx.plot.loss_curve(" in shown

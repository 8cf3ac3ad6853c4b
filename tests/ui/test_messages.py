"""What a page says of a fault: no path of the server, and no remedy that needs Python."""

import ast
import re

import pytest

import seqexplore as sx
from seqexplore.core.disk.folders import PACKAGE
from seqexplore.engine.storage.store import Store
from seqexplore.ui.session import messages
from seqexplore.ui.session.messages import for_the_page
from seqexplore.ui.widgets.show import plain


def raised_by(call, *arguments):
    with pytest.raises(sx.InputError) as raised:
        call(*arguments)
    return raised.value


def test_only_the_owner_is_told_where_a_damaged_store_is(empty_home, monkeypatch):
    empty_home.mkdir()
    (empty_home / "results.sqlite").write_text("not a database" * 100)
    message = str(raised_by(Store(empty_home / "results.sqlite").experiments, "anyone"))
    assert for_the_page(message) == (
        "The result store results.sqlite is damaged. What it holds is left as it is, and new results last "
        "only until this program stops. Whoever started this app can mend that, and sees the details on this "
        "page."
    )
    monkeypatch.setattr(messages, "is_owner", lambda: True)
    assert for_the_page(message) == message


def test_a_missing_dataset_names_no_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SEQEXPLORE_DATA", str(tmp_path / "class data"))
    shown = plain(raised_by(sx.load, "ocr"))
    assert "is missing" in shown
    assert "/" not in shown


def test_an_upload_is_known_by_its_name(empty_home):
    path = empty_home / "uploads" / "visitor" / "upload-1" / "files" / "my words.csv"
    assert for_the_page(f"{path}, line 3: no label. Add one.") == "my words.csv, line 3: no label. Add one."


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("No such data. Choose ocr, or open a file with read().", "No such data. Choose ocr."),
        ("No loss. Use table(), or run it again.", "No loss. Run it again."),
        ("No variance. Add replicates, as in run(Spec(data, grids=...)).", "No variance. Add replicates."),
        (
            "The label 'f()' is rare. Pick weight(kg) or /usr/bin",
            "The label 'f()' is rare. Pick weight(kg) or /usr/bin",
        ),
    ],
)
def test_remedies_in_python_go_and_the_rest_stays(message, shown):
    assert for_the_page(message) == shown


def test_no_remedy_in_the_package_reaches_a_page_naming_a_function(monkeypatch):
    monkeypatch.setattr(messages, "is_owner", lambda: True)  # who is told the most
    functions = "|".join(name for name in sx.__all__ if name.islower())
    names_one = re.compile(rf"\b({functions})\(|\b(?=\w+_)({functions})\b")
    remedies = []
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call) and node.exc.args:
                parts = getattr(node.exc.args[0], "values", node.exc.args[:1])
                text = "".join(str(part.value) if isinstance(part, ast.Constant) else "X" for part in parts)
                remedies.append(for_the_page(text).partition(". ")[2])
    assert len(remedies) > 100
    assert not list(filter(names_one.search, remedies))


def test_a_label_has_only_the_backslashes_that_markdown_needs():
    spoken = "Passes: (sigma=0.7, 1 to 1,000; it's 2.5%). More?"
    assert plain(spoken) == spoken
    assert plain("1. a\n 2) *b* [c](d.org)") == "1\\. a\n 2\\) \\*b\\* \\[c\\](d\\.org)"

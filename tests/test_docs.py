"""The docs' examples and the notebooks run, and their links lead somewhere."""

import re
from pathlib import Path

import pytest

import seqexplore as sx
from seqexplore.engine.spec import Spec

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_examples_run_with_promised_names_alone(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(blocks(page, "python"))
    assert not re.search(r"^(from|import) seqexplore\.", code, re.MULTILINE)
    exec(compile(code, page.name, "exec"), {"__name__": "example"})


def test_example_specs_are_valid():
    specs = [Spec.from_toml(text, ROOT).checked() for page in PAGES for text in blocks(page, "toml")]
    assert specs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_pages_that_the_code_names_exist():
    code = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "seqexplore").rglob("*.py"))
    named = set(re.findall(r"docs/[\w-]+\.md", code))
    assert named and [name for name in named if not (ROOT / name).exists()] == []


def test_every_export_is_documented():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = [*sx.__all__, *(f"plot.{name}" for name in sx.plot.__all__)]
    assert [name for name in names if not re.search(rf"(sx\.|`){name}\b", text)] == []


@pytest.mark.parametrize(
    "path", sorted((ROOT / "docs" / "notebooks").glob("*.ipynb")), ids=lambda path: path.name
)
def test_notebooks_run_and_draw_their_charts_inline(path, tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(path, 4)
    nbclient.NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {"image/svg+xml", "text/html"} <= {kind for output in outputs for kind in output.get("data", {})}
    assert "Warning" not in "".join(output.get("text", "") for output in outputs)

"""Where the project keeps things."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parents[2]


def home() -> Path:
    """The folder of the store, downloads and uploads. It may not exist yet."""
    chosen = os.environ.get("SEQEXPLORE_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("seqexplore", appauthor=False)


def app_folder() -> Path:
    """The folder with `app.py`, `pages/` and `sample_data/`: inside a wheel, or the checkout."""
    bundled = PACKAGE / "_app"
    return bundled if bundled.is_dir() else PACKAGE.parent


def without_folders(text: str, folders: Iterable[Path] | None = None) -> str:
    """The text with each path under some folders cut to its last step. By default, under any of ours."""
    if folders is None:
        data = Path(os.environ.get("SEQEXPLORE_DATA") or home()).expanduser()
        folders = [home(), data, PACKAGE.parent, Path(sys.prefix), Path(os.path.expanduser("~"))]
    forms = {form for folder in folders for form in (folder, folder.resolve()) if len(form.parts) > 1}
    for form in sorted(forms, key=lambda form: -len(form.parts)):
        path = rf"(?<![\w/\\]){re.escape(str(form))}(?:(?:[/\\][^\s/\\]+)*[/\\]|(?![\w-]))"
        text = re.sub(path, lambda found: "" if found[0][-1] in "/\\" else Path(found[0]).name, text)
    return text

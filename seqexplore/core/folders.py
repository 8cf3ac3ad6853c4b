"""Where the project keeps things."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent.parent


def home() -> Path:
    """The folder of the store, downloads and uploads. It may not exist yet."""
    chosen = os.environ.get("SEQEXPLORE_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("seqexplore", appauthor=False)


def app_folder() -> Path:
    """The folder with `app.py`, `pages/` and `sample_data/`: inside a wheel, or the checkout."""
    bundled = PACKAGE / "_app"
    return bundled if bundled.is_dir() else PACKAGE.parent

"""The manual's example of a teacher's own lesson."""

import re
import shutil

from tests.browser_fixtures import ROOT

_MANUAL = (ROOT / "docs" / "lesson-files.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"^```markdown\n(.*?)^```", _MANUAL, re.MULTILINE | re.DOTALL)[1]


def lesson_folder(parent, text=EXAMPLE):
    folder = parent / "my-lessons"
    folder.mkdir()
    (folder / "more-data.md").write_text(text, encoding="utf-8")
    shutil.copy(ROOT / "sample_data" / "sounds.csv", folder / "words.csv")
    return folder

"""The built-in lessons, and a teacher's own. A lesson's name stands in links, so ours never change."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from seqexplore.core.cache import BoundedCache
from seqexplore.core.disk.files import file_stem
from seqexplore.core.errors import InputError
from seqexplore.data.datasets import DATASETS
from seqexplore.engine.plan import plan
from seqexplore.teaching.lessons.file import read_lesson
from seqexplore.teaching.lessons.lesson import Lesson, every_setting
from seqexplore.teaching.lessons.slips import at, require_among

BUILT_IN = Path(__file__).with_name("builtin")
FOLDER_VARIABLE = "SEQEXPLORE_LESSONS"

_ORDER = [
    "structure",
    "regularisation",
    "generative",
    "label-bias",
    "window",
    "bagging",
    "unlucky",
    "ensemble",
    "word-list",
    "features",
]
LESSONS: dict[str, Lesson] = {name: read_lesson(BUILT_IN / f"{name}.md") for name in _ORDER}

_RESERVED = ("notes", "glossary", "index")
_ENDINGS = (".md", ".markdown", ".md.txt")  # Notepad adds .txt unasked


class Course(NamedTuple):
    """The lessons of a folder by name, in the order of their files. A broken one spares the others."""

    lessons: dict[str, Lesson]
    problems: dict[str, str]  # by the lesson's name, or by the file's where that name is taken


_courses: BoundedCache[Course] = BoundedCache(keep=4)


def own_lessons(folder: Path) -> Course:
    """They are read again whenever a file of the folder has changed."""
    try:
        paths = sorted(
            (each for each in folder.iterdir() if each.is_file()), key=lambda each: each.name.lower()
        )
        stamps = tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths)
    except OSError as error:
        raise InputError(
            f"The folder {folder} cannot be read ({error.strerror}). Give the folder that holds the lessons."
        ) from error
    files = {path: name for path in paths if (name := _name(path))}
    if not files:
        raise InputError(
            f"The folder {folder} has no lesson. Put a file there whose name ends in .md. "
            f"Those in {BUILT_IN} are examples."
        )
    return _courses.get(stamps, lambda: _course(files))


def chosen_lessons(names: Sequence[str], folder: Path | None, built_in: bool = True) -> dict[str, Lesson]:
    """The named lessons, or else all. None of them may be broken."""
    own = Course({}, {}) if folder is None else own_lessons(folder.expanduser())
    known = LESSONS | own.lessons
    wanted = [_name(Path(name)) or name for name in names]  # a file's name will do
    wanted = wanted or [*(LESSONS if built_in else ()), *own.lessons, *own.problems]
    if problems := [own.problems[name] for name in wanted if name in own.problems]:
        raise InputError("\n".join([*problems, "To go on without a lesson, name the ones that you want."]))
    for name in wanted:
        require_among(name, known, "lesson")
    return {name: known[name] for name in wanted}


def _name(path: Path) -> str:
    """What a file's lesson is called in links; nothing where it is not a lesson."""
    name = path.name.lower()
    stem = next((name.removesuffix(each) for each in _ENDINGS if name.endswith(each)), "")
    return "" if stem in ("", "readme") or stem.startswith((".", "~")) else file_stem(stem)


def _course(files: dict[Path, str]) -> Course:
    course = Course({}, {})
    for path, name in files.items():
        if name in (*LESSONS, *_RESERVED, *course.lessons, *course.problems):
            course.problems[path.name] = f"{path.name}: The name {name} is taken. Rename the file."
            continue
        try:
            course.lessons[name] = _tried(read_lesson(path), path.name)
        except InputError as error:
            course.problems[name] = str(error)
    return course


def _tried(lesson: Lesson, file: str) -> Lesson:
    """Read and split the data of every setting, unless it may need a download."""
    for setting in every_setting(lesson.controls):
        spec = lesson.spec(**setting)
        if spec.data.dataset is None or not DATASETS[spec.data.dataset].files:
            with at(f"{file}: [spec]"):
                plan(spec)
    return lesson

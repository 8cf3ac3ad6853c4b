"""Reads a lesson file: a TOML header between two lines of +++, and then Markdown."""

import keyword
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.errors import InputError
from seqexplore.engine.results import Results, require_results
from seqexplore.engine.spec import Spec, spec_text
from seqexplore.teaching.lessons.expressions import Expression, Vocabulary
from seqexplore.teaching.lessons.lesson import Finding, Lesson, app_pages, every_setting
from seqexplore.teaching.lessons.measured import ENSEMBLE_PARTS, FUNCTIONS, OF_RESULTS, Model
from seqexplore.teaching.lessons.settings import TABLES, Settings
from seqexplore.teaching.lessons.slips import at, entry, require_among, table
from seqexplore.teaching.lessons.text import Text, fixed_text

MAX_BYTES = 100_000

_FENCE = "+++"
_ENTRIES = ["question", "page", "controls", *TABLES, "when", "values", "choices"]
_HEADINGS = ["Predict", "Measured", "Why", "Try next"]
_ANSWER = "answer"


class _Section(NamedTuple):
    markdown: str
    first_line: int


@dataclass(frozen=True)
class _Script:
    """All that a lesson does with its settings and its results."""

    file: str
    settings: Settings
    values: Mapping[str, Expression]
    conditions: Mapping[str, Expression]  # under which each choice comes true
    otherwise: str
    measured: Text
    why: Text

    def spec(self, /, *in_order: Any, **by_name: Any) -> Spec:
        with at(self.file):
            return self.settings.spec(self.settings.chosen(*in_order, **by_name))

    def sketch(self, /, **setting: Any) -> Chart:
        spec, picks, view = self.settings.setup(self.settings.chosen(**setting))
        return view.sketch(spec, picks)

    def explain(self, results: Results, /, **given: Any) -> Finding:
        """The controls' values need be given only where two settings have the same spec."""
        require_results(results)
        if results.provisional:
            raise InputError(
                f"These results are {results.provisional}. "
                "Run the lesson's experiment to its end for an answer."
            )
        with at(self.file):
            return self._finding(results, self.settings.chosen(**given or self.settings.behind(results.spec)))

    def _finding(self, results: Results, setting: Mapping[str, Any]) -> Finding:
        _, picks, view = self.settings.setup(setting, results.spec)
        models = {name: Model(pick, results) for name, pick in picks.items()}

        @cache
        def look_up(name: str) -> Any:
            if name in setting or name in models:
                return {**setting, **models}[name]
            if name in self.values:
                return self.values[name].value(look_up)
            if name == _ANSWER:
                return next(
                    (key for key, when in self.conditions.items() if when.holds(look_up)), self.otherwise
                )
            if name not in OF_RESULTS:
                raise InputError(f"This setting has no model {name}. Speak of it inside an {{{{if ...}}}}.")
            return OF_RESULTS[name](results)

        texts = self.measured.written(look_up), self.why.written(look_up)
        with at("[view]"):
            return Finding(look_up(_ANSWER), *texts, *view.drawn(results, models))


def read_lesson(path: Path) -> Lesson:
    """Every setting is checked, though no data is loaded and nothing is trained."""
    with at(path.name):
        header, sections = _parts(_lines(path))
        with at("the header"):
            question = entry(table(header, _ENTRIES), "question", str)
            page = entry(header, "page", str, "").replace("_", "-")
            if page:
                require_among(page, app_pages(), "page")
        settings = Settings.read(header, path.parent)
        vocabulary = _vocabulary(settings)
        values = {}
        for name, text in entry(header, "values", dict, {}).items():
            with at(f"[values] {name}"):
                _check_name(name, [*vocabulary.values, *vocabulary.subjects])
            values[name] = Expression.read(str(text), f"[values] {name}", vocabulary)
            vocabulary = vocabulary._replace(values={**vocabulary.values, name: {}})
        choices, conditions = _choices(header, vocabulary)
        vocabulary = vocabulary._replace(values={**vocabulary.values, _ANSWER: choices})
        (otherwise,) = choices.keys() - conditions.keys()
        measured, why = (Text.read(*sections[name], vocabulary) for name in ("Measured", "Why"))
        script = _Script(path.name, settings, values, conditions, otherwise, measured, why)
        setting, prompt, try_next = (fixed_text(*sections[name]) for name in ("", "Predict", "Try next"))
    return Lesson(
        question,
        setting,
        settings.controls,
        prompt,
        choices,
        script.spec,
        script.explain,
        try_next,
        page,
        script.sketch,
    )


def _lines(path: Path) -> list[str]:
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"It cannot be read ({error.strerror}). Check the file's permissions.") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"It has over {MAX_BYTES:,} bytes, which is the limit for a lesson. Shorten it.")
    try:
        text = spec_text(content)
    except InputError as error:
        raise InputError("It is not in UTF-8 or UTF-16. Save it with the encoding UTF-8.") from error
    return re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))


def _parts(lines: list[str]) -> tuple[dict[str, Any], dict[str, _Section]]:
    fences = [number for number, line in enumerate(lines) if line.strip() == _FENCE]
    if len(fences) < 2 or "".join(lines[: fences[0]]).strip():
        raise InputError(
            f"It does not start with a header. Put a line {_FENCE} before the question, and another after "
            "the header's last table."
        )
    start, end = fences[:2]
    return _header(lines, start + 1, end), _sections(lines, end + 1)


def _header(lines: list[str], start: int, end: int) -> dict[str, Any]:
    text = "\n" * start + "\n".join(lines[start:end])  # so that lines keep their numbers
    try:
        return tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " "))  # as text copied from a web page has
    except (ValueError, RecursionError) as error:
        found = re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", str(error))
        fault, number = (found[1], int(found[2])) if found else (str(error), end)
        remedy = "Write name = value, with text in straight quotes, and close every bracket."
        if "\\" in lines[number - 1]:
            remedy = "Write / in place of \\."
        raise InputError(f"line {number}: This is not valid TOML ({fault}). {remedy}") from error


def _sections(lines: list[str], start: int) -> dict[str, _Section]:
    """The Markdown under each heading. What comes before the first is under ""."""
    starts = {"": start}
    for number, line in enumerate(lines[start:], start + 1):
        with at(f"line {number}"):
            if re.search(r"!\[.*\][(\[]", line):
                raise InputError("A lesson must work offline, so it shows no picture. Link to it instead.")
            if found := re.match(r"##(?!#)(.*)", line.strip()):
                heading = " ".join(found[1].split()).strip("#: ").capitalize()
                require_among(heading, _HEADINGS, "heading")
                if heading in starts:
                    raise InputError(f"“## {heading}” comes twice. Join the two.")
                starts[heading] = number
    ends = [*(number - 1 for number in list(starts.values())[1:]), len(lines)]
    sections = {
        heading: _Section("\n".join(line.rstrip() for line in lines[first:end]), first + 1)
        for (heading, first), end in zip(starts.items(), ends, strict=True)
    }
    for heading in ("Predict", "Measured"):
        if heading not in sections or not sections[heading].markdown.strip():
            raise InputError(f"It has no text under “## {heading}”. Add that heading, and a sentence.")
    return dict.fromkeys(_HEADINGS, _Section("", 0)) | sections


def _vocabulary(settings: Settings) -> Vocabulary:
    """What the lesson can quote at some setting."""
    for name in settings.controls:
        with at(f"[controls.{name}]"):
            _check_name(name, [])
    models: dict[str, list[str]] = {}
    for setting in every_setting(settings.controls):
        for name, pick in settings.setup(setting).picks.items():
            with at(f"[models] {name}"):
                _check_name(name, list(settings.controls))
            models[name] = list(dict.fromkeys([*models.get(name, []), *pick.parts]))
    values = {name: control.options for name, control in settings.controls.items()}
    subjects = {name: ENSEMBLE_PARTS for name in ["ensemble"] if name not in values}
    general: dict[str, Mapping[Any, str]] = {name: {} for name in OF_RESULTS if name not in subjects}
    return Vocabulary(general | values, {**subjects, **models}, list(models), FUNCTIONS)


def _check_name(name: str, taken: list[str]) -> None:
    if not re.fullmatch(r"[A-Za-z]\w*", str(name), re.ASCII):
        raise InputError("A name must start with a letter, and have only letters, digits and _. Rename it.")
    if name in (*taken, _ANSWER, "end", "true", "false", "none") or keyword.iskeyword(name):
        raise InputError(f"The name {name} already has a meaning. Choose another.")


def _choices(
    header: Mapping[str, Any], vocabulary: Vocabulary
) -> tuple[dict[str, str], dict[str, Expression]]:
    texts, conditions = {}, {}
    for key, entries in entry(header, "choices", dict).items():
        with at(f"[choices] {key}"):
            texts[key] = entry(table(entries, ["text", "when"]), "text", str)
            when = entry(entries, "when", str, "")
        if when:
            conditions[key] = Expression.read(when, f"[choices] {key}", vocabulary)
    if len(texts) < 2 or len(texts) - len(conditions) != 1:
        raise InputError(
            "[choices]: Give two or more, and give all but one a `when`. That one is the answer otherwise."
        )
    return texts, conditions

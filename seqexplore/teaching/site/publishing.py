"""Runs every setting of some lessons, and writes them and some reports as a static site."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from seqexplore.charts.toolkit import export, stepper
from seqexplore.core.disk.files import file_stem, make_folder
from seqexplore.core.disk.folders import home
from seqexplore.core.errors import InputError
from seqexplore.engine.runner import failure_report, run
from seqexplore.engine.storage.trial import describe
from seqexplore.reports.pinboard import Pinboard
from seqexplore.teaching.lessons.lesson import Finding, Lesson, every_setting
from seqexplore.teaching.lessons.slips import at
from seqexplore.teaching.site import pages
from seqexplore.teaching.site.folder import require_free, write_site
from seqexplore.teaching.site.formulas import faulty_formulas
from seqexplore.teaching.site.pages import Link


def publish(
    out: Path,
    title: str,
    lessons: Mapping[str, Lesson],
    reports: Sequence[str] = (),
    executor: Any = None,
    tell: Callable[[str], None] = lambda line: None,
) -> Path:
    """Returns the first page. Nothing is written until every setting has run.

    A report is a saved HTML page, or the title of one that is pinned on this machine.
    """
    if not lessons and not reports:
        raise InputError("There is nothing to publish. Name a lesson, or give --lessons or --report.")
    links = [Link(f"{name}.html", each.question, each.prompt) for name, each in lessons.items()]
    files = {pages.GLOSSARY_PAGE: pages.glossary_page(title)}
    report_links = []
    for given in dict.fromkeys(reports):
        heading, page = _report(given, title)
        name = f"report.{file_stem(heading)}.html"  # no lesson's name has a dot
        if name in files:
            raise InputError(f"Two reports are called {heading!r}. Give one of them another title.")
        files[name] = page
        report_links.append(Link(name, heading))
    here = Path(__file__).parent
    files[pages.STYLE] = (here / "site.css").read_text(encoding="utf-8") + stepper.STYLE
    files[pages.SCRIPT] = (here / "site.js").read_text(encoding="utf-8")
    make_folder(out)
    require_free(out, [*files, pages.VEGA, pages.INDEX, *(link.page for link in links)])
    files[pages.VEGA] = export.library()
    for number, (name, lesson) in enumerate(lessons.items(), 1):
        settings = list(every_setting(lesson.controls))
        tell(f"{number} of {len(lessons)}: {name}, at {len(settings)} setting{'s' * (len(settings) > 1)}")
        findings = [(setting, _finding(name, lesson, setting, executor)) for setting in settings]
        texts = [lesson.setting, lesson.prompt, lesson.try_next]
        texts += [text for _, each in findings for text in (each.measured, each.why)]
        for formula in faulty_formulas("\n".join(texts)):
            tell(f"  {formula} cannot be typeset, so students will see it as typed. Check its LaTeX.")
        following = next(iter(links[number:]), None)
        files[links[number - 1].page] = pages.lesson_page(title, lesson, findings, following)
    files[pages.INDEX] = pages.index_page(title, links, report_links)  # last, since it links to the rest
    write_site(out, {name: text.encode(errors="replace") for name, text in files.items()})
    return out / pages.INDEX


def _finding(name: str, lesson: Lesson, setting: Mapping[str, Any], executor: Any) -> Finding:
    with at(f"Nothing was written. The lesson {name} failed" + f" at {describe(setting)}" * bool(setting)):
        results = run(lesson.spec(**setting), executor, progress=False)
        if not results.complete:
            raise InputError(" ".join(failure_report(results)))
        return lesson.explain(results, **setting)


def _report(given: str, site: str) -> tuple[str, str]:
    """A report's title and its page."""
    if given.lower().endswith((".html", ".htm")):
        try:
            page = Path(given).expanduser().read_text(encoding="utf-8-sig")
        except (OSError, ValueError) as error:
            raise InputError(
                f"The report {given} cannot be read ({error}). Give a page that the Report page saved."
            ) from error
        found = re.search(r"<title>([^<]+)</title>", page)
        return html.unescape(found[1]) if found else Path(given).stem, pages.confined(page)
    # Each visitor of the app has a report. Only the one that is named is published.
    boards = [board for board in map(Pinboard, sorted((home() / "reports").glob("*.json"))) if board.pins]
    named = [board for board in boards if board.title.strip() == given.strip()]
    if len(named) != 1:
        raise InputError(
            f"{len(named) or 'No'} pinned reports on this machine have the title {given!r}. Give yours a "
            "title of its own on the Report page, and name that. Or give a report's .html file."
        )
    return named[0].title, pages.report_page(site, named[0].report())

"""The pages of a site. All of a user's text is escaped here, so that `site.js` only has to place it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

from markdown_it import MarkdownIt

from seqexplore.charts.toolkit import layout
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.disk.files import file_stem
from seqexplore.engine.storage.trial import format_value
from seqexplore.reports.report import Report
from seqexplore.teaching.glossary import GLOSSARY
from seqexplore.teaching.lessons.figures import training_example
from seqexplore.teaching.lessons.lesson import TERMS_NOTE, Finding, Lesson, app_pages, led_by
from seqexplore.teaching.site.formulas import formula_rule

INDEX, GLOSSARY_PAGE = "index.html", "glossary.html"
STYLE, SCRIPT, VEGA = "seqexplore.css", "seqexplore.js", "seqexplore-vega.js"

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
# The browser itself refuses to ask another host for anything. Vega compiles its expressions with eval.
_POLICY = (
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; img-src data:; '
    "font-src data:; style-src 'self' file: 'unsafe-inline'; script-src {scripts} 'unsafe-eval'\">"
)
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">{policy}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><link rel="icon" href="data:,"><link rel="stylesheet" href="{style}"></head>
<body>{top}<main><h1>{title}</h1>
{body}
</main>{scripts}</body></html>
"""
_LESSON = """<div id="setting">{setting}</div>
<form id="controls" autocomplete="off">{controls}</form>
<noscript><p>This lesson needs JavaScript.</p></noscript>
<section id="before">
<form id="ask" autocomplete="off">
<fieldset><legend><b>Your prediction.</b> {prompt}</legend>{choices}</fieldset>
<button class="primary">Show what happened</button></form>
<figure id="sketch"></figure>
<div id="sample"><p><b>A training sequence</b>, with the labels to be learnt</p><div></div></div>
</section>
<section id="after" hidden>
<h2 id="outcome" tabindex="-1" aria-live="polite">{prompt} <span></span></h2>
<figure id="chart"></figure>
<div id="measured"></div>
<div id="example">
<p><b>The test sequence that shows the gap best</b>, with mistakes marked</p><div></div></div>
<div id="why"></div>
{try_next}
<p class="onward"><a class="button primary" href="{next_page}">{next_title}</a>
<button id="again">Predict again</button></p>
</section>
<p class="note">{note}</p>"""


def _link(renderer: Any, tokens: Sequence[Any], place: int, options: Any, env: Any) -> str:
    """A site has none of the app's pages, so a link to one is left as its words."""
    page = tokens[place].attrs["href"].lstrip("/").partition("?")[0]
    return "<a>" if page in app_pages() else renderer.renderToken(tokens, place, options, env)


_MARKDOWN.add_render_rule("link_open", _link)
_MARKDOWN.inline.ruler.after("escape", "formula", formula_rule)


class Link(NamedTuple):
    page: str
    title: str
    about: str = ""  # in Markdown


def index_page(title: str, lessons: Sequence[Link], reports: Sequence[Link]) -> str:
    def listed(kind: str, links: Iterable[Link]) -> str:
        cards = (
            f'<li><a href="{escape(page)}">{escape(heading)}</a> {_MARKDOWN.renderInline(about)}</li>'
            for page, heading, about in links
        )
        return f'<{kind} class="cards">{"".join(cards)}</{kind}>'

    parts = []
    if lessons:
        parts += [
            "<p>Each lesson is a small experiment. Predict what will happen, and then see what did.</p>"
        ]
        parts += [listed("ol", lessons)]
    if reports:
        parts += ["<h2>Reports</h2>", listed("ul", reports)]
    parts.append(f'<p><a href="{GLOSSARY_PAGE}">Glossary</a></p>')
    return _page(title, "\n".join(parts))


def glossary_page(site: str) -> str:
    parts = []
    for topic, terms in GLOSSARY.items():
        entries = (f"<dt>{escape(term)}</dt><dd>{escape(meaning)}</dd>" for term, meaning in terms.items())
        parts.append(f"<h2>{escape(topic)}</h2><dl>{''.join(entries)}</dl>")
    return _page("Glossary", "\n".join(parts), site)


def lesson_page(
    site: str, lesson: Lesson, findings: Iterable[tuple[Mapping[str, Any], Finding]], following: Link | None
) -> str:
    controls = []
    for name, control in lesson.controls.items():
        options = {format_value(value): label for value, label in control.options.items()}
        note = f'<p class="note">{escape(control.help)}</p>' if control.help else ""
        buttons = _radios(name, options, format_value(control.default))
        controls.append(
            f"<fieldset><legend>{escape(control.title)}</legend><div>{buttons}</div>{note}</fieldset>"
        )
    body = _LESSON.format(
        setting=_MARKDOWN.render(lesson.setting),
        controls="".join(controls),
        prompt=_MARKDOWN.renderInline(lesson.prompt),
        choices=_radios("guess", lesson.choices),
        try_next=_MARKDOWN.render(led_by("Try next", lesson.try_next)),
        next_page=escape(following.page) if following else INDEX,
        next_title=f"Next: {escape(following.title)}" if following else "All lessons",
        note=_MARKDOWN.renderInline(TERMS_NOTE),
    )
    cases = [_case(lesson, setting, finding) for setting, finding in findings]
    return _page(lesson.question, body, site, {"choices": dict(lesson.choices), "cases": cases})


def report_page(site: str, report: Report) -> str:
    parts, charts = [], []
    for label, item in report.numbered():
        if isinstance(item, Chart):
            charts.append(_drawing(item) | {"title": f"{label}. {item.heading}"})
            parts.append('<figure class="pinned"></figure>')
        else:
            heading = f"<p><b>{label}. {escape(item.heading)}</b></p>"
            note = f'<p class="note">{escape(item.caption)}</p>'
            parts.append(
                f'<figure>{heading}<div class="wide" tabindex="0">{item.to_html()}</div>{note}</figure>'
            )
    if paragraphs := report.paragraphs:
        parts += ["<h2>Methods</h2>", *(f"<p>{escape(each)}</p>" for each in paragraphs)]
    return _page(report.title, "\n".join(parts), site, {"charts": charts})


def confined(page: str) -> str:
    """A page that was saved elsewhere, made unable to ask another host for anything."""
    doctype = re.match(r"\s*<!doctype[^>]*>", page, re.IGNORECASE)
    start = doctype.end() if doctype else 0
    policy = _POLICY.format(scripts="'unsafe-inline'")
    return f'{page[:start]}<html lang="en"><meta charset="utf-8">{policy}{page[start:]}'


def _page(title: str, body: str, site: str = "", data: Any = None) -> str:
    top = (
        f'<nav><a href="{INDEX}">{escape(site)}</a><a href="{GLOSSARY_PAGE}">Glossary</a></nav>'
        if site
        else ""
    )
    scripts = ""
    if data is not None:
        packed = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")  # a label may be </script>
        scripts = f'<script type="application/json" id="data">{packed}</script>'
        scripts += "".join(f'<script src="{name}"></script>' for name in (VEGA, SCRIPT))
    policy = _POLICY.format(scripts="'self' file:")
    return _PAGE.format(policy=policy, title=escape(title), style=STYLE, top=top, body=body, scripts=scripts)


def _radios(name: str, options: Mapping[str, str], default: str | None = None) -> str:
    return "".join(
        f'<label><input type="radio" name="{name}" value="{escape(value)}"{" checked" * (value == default)}>'
        f"{escape(label)}</label>"
        for value, label in options.items()
    )


def _case(lesson: Lesson, setting: Mapping[str, Any], finding: Finding) -> dict[str, Any]:
    """All that changes on a lesson's page with its controls."""
    return {
        "setting": {name: format_value(value) for name, value in setting.items()},
        "sketch": _drawing(lesson.sketch(**setting)) | {"csv": ""},
        "sample": training_example(lesson.spec(**setting))._repr_html_(),
        "answer": finding.answer,
        "chart": _drawing(finding.chart),
        "measured": _MARKDOWN.render(finding.measured),
        "example": finding.example._repr_html_() if finding.example else "",
        "why": _MARKDOWN.render(led_by("Why", finding.why)),
    }


def _drawing(chart: Chart) -> dict[str, Any]:
    """A chart laid out for a wide screen and for a phone, with its rows only once."""
    wide, narrow = (layout.fit(chart.spec, size) for size in (layout.SCREEN, layout.PHONE))
    if layout.is_single(chart.spec):
        wide["width"] = "container"
    del narrow["datasets"]
    return {
        "title": chart.heading,
        "caption": chart.caption,
        "datasets": wide.pop("datasets"),
        "wide": wide,
        "narrow": narrow,
        "csv": chart.export("csv").decode(),
        "file": f"{file_stem(chart.title)}.csv",
    }

"""A lesson's Markdown: `{{crf.test}}` quotes a value, and `{{if ...}}` words a sentence by the results."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from seqexplore.core.errors import InputError
from seqexplore.reports.tables import escape_cell
from seqexplore.teaching.lessons.expressions import Expression, Vocabulary

_WRAP = "\r"  # stands for a line end inside a paragraph, so that lines can still be counted
_OWN_LINE = re.compile(r"\s*(\{\{[^{}]*\}\})*([-*+] |\d+\. |[|>#]|```)|\s*$")
_TAG = re.compile(r"\{\{((?:(?!\{\{).)*?)\}\}|\{\{", re.DOTALL)
_KEYWORD = re.compile(r"\s*(if|elif|else|end)\b(.*)", re.DOTALL)
# What other kinds of template write. Formulas and code come first, as braces are at home there.
_FOREIGN = re.compile(
    r"\$\$[^$]*\$\$|\$[^$\n]*\$|`[^`]*`"
    r"|(?P<tag>\{%.*?%\}|\{\{\s*endif\s*\}\})|(?<![{\\])\{(?P<single> *[a-z][^{}\n]*)\}"
)
_DEEPEST = 20


@dataclass
class _Choice:
    """An `if`, with what each of its conditions says. That of `else` is None."""

    place: str
    branches: list[tuple[Expression | None, "list[_Piece]"]] = field(default_factory=list)


_Piece = str | Expression | _Choice


@dataclass(frozen=True)
class Text:
    pieces: list[_Piece]

    @classmethod
    def read(cls, markdown: str, first_line: int | None, vocabulary: Vocabulary) -> "Text":
        """`first_line` is its place in the file. A model's title has none."""
        markdown = _unwrapped(markdown)
        whole: list[_Piece] = []
        opened: list[_Choice] = []

        def current() -> list[_Piece]:
            return opened[-1].branches[-1][1] if opened else whole

        def place_of(found: re.Match[str]) -> str:
            above = len(re.findall("[\n\r]", markdown[: found.start()]))
            return "title" if first_line is None else f"line {first_line + above}"

        for foreign in _FOREIGN.finditer(markdown):
            _check_braces(foreign, place_of(foreign), vocabulary)
        start = 0
        for tag in _TAG.finditer(markdown):
            current().append(markdown[start : tag.start()])
            start, place = tag.end(), place_of(tag)
            if tag[1] is None:
                raise InputError(f"{place}: This {{{{ is never closed. End it with }}}}.")
            word, rest = found.groups() if (found := _KEYWORD.match(tag[1])) else ("", tag[1])
            _check_order(word, rest, opened, place)
            if not word:
                current().append(Expression.read(rest, place, vocabulary))
            elif word == "end":
                opened.pop()
            else:
                if word == "if":
                    current().append(choice := _Choice(place))
                    opened.append(choice)
                condition = None if word == "else" else Expression.read(rest, place, vocabulary)
                opened[-1].branches.append((condition, []))
        if opened:
            raise InputError(f"{opened[-1].place}: This {{{{if}}}} never ends. Put {{{{end}}}} after it.")
        return cls([*whole, markdown[start:]])

    def written(self, look_up: Callable[[str], Any], escape: Callable[[str], str] = escape_cell) -> str:
        """The Markdown with its values filled in, and with each paragraph on one line."""
        return _joined("".join(_filled(self.pieces, look_up, escape)))


def fixed_text(markdown: str, first_line: int) -> str:
    """Text that a student reads before the run, when nothing is measured yet."""
    if "{{" in markdown:
        line = first_line + markdown.partition("{{")[0].count("\n")
        raise InputError(
            f"line {line}: Values can be quoted only under “## Measured” and “## Why”. Write this one out."
        )
    return _joined(_unwrapped(markdown))


def _check_braces(found: re.Match[str], place: str, vocabulary: Vocabulary) -> None:
    """Without this, students would read `{crf.test}` where the teacher meant a number."""
    if found["tag"]:
        raise InputError(
            f"{place}: {found[0]} is not known here. Write {{{{if ...}}}}, and then {{{{end}}}}."
        )
    try:
        Expression.read(found["single"] or "", place, vocabulary)
    except InputError:
        return  # ordinary words, a formula or code
    raise InputError(f"{place}: {found[0]} needs two braces on each side. Write {{{found[0]}}}.")


def _check_order(word: str, rest: str, opened: list[_Choice], place: str) -> None:
    tag = f"{{{{{word}}}}}"
    if word in ("else", "end") and rest.strip():
        raise InputError(f"{place}: {tag} takes nothing more. For another condition, write {{{{elif ...}}}}.")
    if word in ("elif", "else", "end") and not opened:
        raise InputError(f"{place}: This {tag} has no {{{{if ...}}}} before it. Add one, or take it out.")
    if word in ("elif", "else") and opened[-1].branches[-1][0] is None:
        raise InputError(f"{place}: This {tag} comes after {{{{else}}}}. Put {{{{else}}}} last.")
    if word == "if" and len(opened) == _DEEPEST:
        raise InputError(f"{place}: Over {_DEEPEST} conditions are open here. Close some with {{{{end}}}}.")


def _filled(
    pieces: list[_Piece], look_up: Callable[[str], Any], escape: Callable[[str], str]
) -> Iterator[str]:
    for piece in pieces:
        if isinstance(piece, _Choice):
            taken = (said for when, said in piece.branches if when is None or when.holds(look_up))
            yield from _filled(next(taken, []), look_up, escape)
        else:
            yield piece if isinstance(piece, str) else escape(piece.words(look_up))


def _unwrapped(markdown: str) -> str:
    """Mark the line ends inside paragraphs. Else a line that an `if` leaves empty would start a new one."""
    pieces, in_code, last = [], False, ""
    for line in markdown.split("\n"):
        ends_paragraph = in_code or not last.strip() or last.lstrip().startswith(("#", "|", "```"))
        pieces += ["\n" if ends_paragraph or _OWN_LINE.match(line) else _WRAP, line]
        in_code, last = in_code != line.lstrip().startswith("```"), line
    return "".join(pieces[1:])


def _joined(markdown: str) -> str:
    return re.sub(r"[ \t]*\r[ \t\r]*", " ", re.sub(r"(?m)^\r[ \t\r]*", "", markdown)).strip()

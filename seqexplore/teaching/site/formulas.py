"""Typesets a lesson's LaTeX as MathML, which browsers draw with no script and no download."""

import html
import re
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it.rules_inline import StateInline

# Not PRP$, nor $5 and $6.
_FORMULA = re.compile(r"\$\$[^$]+\$\$|(?<![\w\\])\$[^$\s]([^$\n]*[^$\s\\])?\$(?!\w)")
_UNKNOWN_COMMAND = re.compile(r"\\[a-zA-Z]")
_ARG = re.compile(r"\\arg(?![a-zA-Z])")  # as in \arg\max; the converter lacks it
_UNSAFE = ("href", "style", "class")  # attributes that reach beyond the formula


def formula_rule(state: StateInline, silent: bool) -> bool:
    """A rule for markdown-it. A formula that cannot be typeset is shown as it was typed."""
    found = _FORMULA.match(state.src, state.pos, state.posMax)
    if found is None:
        return False
    if not silent:
        typeset = _mathml(found[0])
        state.push("html_inline" if typeset else "text", "", 0).content = typeset or found[0]
    state.pos = found.end()
    return True


def faulty_formulas(markdown: str) -> list[str]:
    """Those that cannot be typeset, each once."""
    formulas = dict.fromkeys(found[0] for found in _FORMULA.finditer(markdown))
    return [formula for formula in formulas if not _mathml(formula)]


def _mathml(formula: str) -> str | None:
    latex = _ARG.sub(r"\\operatorname{arg}", formula.strip("$"))
    try:
        tree = convert_to_element(latex, display="block" if formula[1] == "$" else "inline")
    except Exception:  # the converter's errors have no common base
        return None
    # Its own serialiser unescapes all text, which would turn a teacher's <b> into markup.
    for element in tree.iter():
        element.text = element.text and html.unescape(element.text)
        element.attrib = {key: html.unescape(value) for key, value in element.items() if key not in _UNSAFE}
    return None if _UNKNOWN_COMMAND.search("".join(tree.itertext())) else tostring(tree, encoding="unicode")

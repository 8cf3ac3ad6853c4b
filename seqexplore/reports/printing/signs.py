"""Any text as LaTeX that compiles, with no package and under any engine."""

import re
import unicodedata
from functools import cache

from seqexplore.reports.printing.columns import text_width

# Each takes a character's code and the character, and prints the code if there is no font for it.
MACROS = {
    r"\sxchar": (
        r"\providecommand{\sxchar}[2]{\ifdefined\Umathchar\iffontchar\font"
        r'"#1 #2\else[U+#1]\fi\else\ifcsname u8:\detokenize{#2}\endcsname#2\else[U+#1]\fi\fi}'
    ),
    r"\sxipa": (
        r"\providecommand{\sxipa}[3]{\IfFileExists{tipa.sty}"
        r"{{\font\sxfont=tipa10 at\csname f@size\endcsname pt\sxfont\char#1}}{\sxchar{#2}{#3}}}"
    ),
}

_GREEK = (
    "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi "
    "ρrho ςvarsigma σsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi "
    "ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega"
)
_MATHS = (
    "≤le ≥ge ≠ne ≈approx ≡equiv ∼sim ∝propto ±pm ∓mp ×times ÷div ·cdot ∞infty √surd ✓surd ∈in ∉notin "
    "⊂subset ⊆subseteq ∪cup ∩cap ∅emptyset ∀forall ∃exists ¬neg ∧wedge ∨vee ∂partial ∇nabla ∑Sigma ℓell "
    "→rightarrow ←leftarrow ↔leftrightarrow ↑uparrow ↓downarrow ⇒Rightarrow ⟨langle ⟩rangle ‖Vert"
)
_WIDER_ENCODING = r"\ifdefined\Umathchar\else\fontencoding{T1}\selectfont\fi"
_COMMANDS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",  # after \\ these two would be read as its options
    "*": "{*}",
    "−": "$-$",
    **{each[0]: f"$\\{each[1:]}$" for each in f"{_GREEK} {_MATHS}".split()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    **{sign: f"$_{digit}$" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{sign: f"$^{digit}$" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    # pdfLaTeX knows these, but its default encoding has no place for them.
    **{sign: f"{{{_WIDER_ENCODING} {sign}}}" for sign in '"ąĄęĘįĮųŲǫǪðÐþÞđĐŋŊ«»‹›„‚˛'},
}
# The places of phonetic signs in the font of the package tipa.
_PHONETIC = {
    **dict(zip("əɑɕɛɸɣɦɪʝʁʎɱɔʔʕɾʃʊʋɯʏʒʉɨʌɜɥɐɒɤɵɘˈːɡ", b'@ACEFGHIJKLMOPQRSUVWYZ0123456789":g', strict=True)),
    **{"ˌ": 7, "ɹ": 244, "ɲ": 241, "ɚ": 196, "ɫ": 235, "ʧ": 217, "ʤ": 195},
}
_KNOWN = "ßæÆœŒøØłŁı–—‘’“”…¡¿§°£€"
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")


def escape_latex(text: str, macros: bool = True) -> str:
    """Without `macros`, a character that would need one of `MACROS` is given by its code."""
    spell = _spelled if macros else lambda sign: _plain(sign) or _code(sign)
    signs = "".join(map(spell, unicodedata.normalize("NFC", text)))
    return re.sub(r"([-',])(?=\1)", r"\1{}", signs)  # or two would be joined into one


def latex_width(text: str) -> float:
    return sum(map(_width, text))


@cache
def _width(sign: str) -> float:
    return text_width(_code(sign) if _plain(sign) is None else sign)


def _plain(sign: str) -> str | None:
    """The character as every LaTeX can print it, if there is such a way."""
    accented = sign < "ƀ" and _ACCENTED.fullmatch(unicodedata.normalize("NFD", sign))
    return _COMMANDS.get(sign, sign if " " <= sign <= "~" or sign in _KNOWN or accented else None)


@cache
def _spelled(sign: str) -> str:
    if (plain := _plain(sign)) is not None:
        return plain
    if unicodedata.category(sign).startswith("C"):  # controls and the like, which TeX cannot even read
        return f"{{{_code(sign)}}}"
    macro = rf"\sxipa{{{_PHONETIC[sign]}}}" if sign in _PHONETIC else r"\sxchar"
    return f"{macro}{{{ord(sign):04X}}}{{{sign}}}"


def _code(sign: str) -> str:
    return f"[U+{ord(sign):04X}]"

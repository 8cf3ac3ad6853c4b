"""The one way in which running text is split into words and punctuation."""

import re
import unicodedata
from functools import cache

# Chinese and Japanese are written without spaces, so each of their characters is a token.
_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"


def split_text(text: str) -> list[str]:
    """Words and punctuation. `1,000.50`, `don't`, `e-mail`, `U.S.`, `<s>`, addresses and emoji stay whole."""
    return _token().findall(text)


def word_places(text: str) -> list[tuple[int, int]]:
    """Where each token of `split_text` starts and ends."""
    return [match.span() for match in _token().finditer(text)]


@cache
def _token() -> re.Pattern[str]:
    # Python's \w leaves out accents and vowel signs that are characters of their own, as in Hindi.
    marks = "".join(sign for sign in map(chr, range(0x300, 0xFE30)) if unicodedata.category(sign)[0] == "M")
    letters = rf"(?:[^\W{_UNSPACED}]++|[{marks}\u00ad\u200c\u200d]++)++"
    dressing = rf"[{marks}\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*+"  # such as an emoji's skin tone
    kinds = [
        r"""(?:https?://|www\.)[!-~]*[A-Za-z0-9/]""",
        r"(?:[A-Za-z]\.){2,}+(?!\w)",
        rf"(?:[@#]|[-−](?<![^\s(][-−])(?=\d))?{letters}"
        rf"(?:(?:[-'’&@]|(?<=\d)[.,:/](?=\d)|\.(?=[a-z]{{2}})){letters})*+",
        r"\.{2,}|-{2,}",
        r"</?[A-Za-z]+>",  # a tag or a placeholder, such as <s> or <unk>
        r"[\U0001f1e6-\U0001f1ff]{2}",  # a flag
        rf"[^\s\u200b\ufeff]{dressing}(?:\u200d\S{dressing})*+",
    ]
    return re.compile("|".join(kinds))

"""Takes away how a sentence is laid out, and leaves what it says."""

import unicodedata
from collections.abc import Sequence

import regex

_BULLET = regex.compile(r"^\s*(?:(?:[-+*•>]|#{1,6}|\d{1,3}[.)])\s+)+")
_LINK = regex.compile(r"\[([^\[\]]*)\]\([^()\s]*\)")
_EMPHASIS = regex.compile(r"[*`]+|~~|(?<![\p{L}\p{N}_])_+|(?<!_)_++(?![\p{L}\p{N}])")
_PLAIN = str.maketrans("’‘“”„−", '\'\'"""-')
_RULE = regex.compile(r"[-:| ]+")
_AMOUNT = regex.compile(r"\p{Sc}?(?!(?:19|20)\d\d\b)\d")  # A year may well name a column.
# How a writer leads in. The "No" of "No, it is closed" denies the question, and nothing in the sentence.
_LEAD_IN = regex.compile(
    r"(?i)^(?:(?:(?:according to|based on|as (?:stated|noted|described) in) [^,\d]{1,60}|yes|no|however|also"
    r"|additionally|in addition|furthermore|moreover|finally|overall|in short|in summary|for example), )+"
)


def plain(text: str) -> str:
    text = _BULLET.sub("", unicodedata.normalize("NFKC", text).translate(_PLAIN))
    return " ".join(_EMPHASIS.sub("", _LINK.sub(r"\1", text)).split()).strip("| ")


def without_lead_in(claim: str) -> str:
    rest = _LEAD_IN.sub("", claim)
    return rest[:1].upper() + rest[1:]


def labelled(sentences: Sequence[str]) -> list[str]:
    """The sentences, with each cell of a table under the name of its column, so that a row stands alone."""
    found: list[str] = []
    header: list[str] = []
    for sentence in sentences:
        cells = [cell.strip() for cell in sentence.split("|")]
        if _RULE.fullmatch(sentence):
            found.append(sentence)
        elif len(cells) == len(header) > 1 and not all(": " in cell for cell in cells):
            found.append(
                " | ".join(f"{name}: {cell}" for name, cell in zip(header, cells, strict=True) if cell)
            )
        else:
            # A row with amounts in it is from the middle of a table whose header was cut off.
            header = [] if any(map(_AMOUNT.match, cells)) else cells
            found.append(sentence)
    return found

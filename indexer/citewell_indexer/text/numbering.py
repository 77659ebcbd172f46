"""The numbers by which people cite paragraphs."""

import re

# A bare number is a quantity, and "3.5 million" is one too, so a number needs a mark or a capital after it.
_NUMBER = re.compile(
    r"(?P<section>(?:§§?|¶)\s?\d+[a-z]?(?:\.\d+)*)"
    r"|(?P<marked>\d{1,4}(?:\.\d{1,3})*)[.)]\s"
    r"|[\[(](?P<bracketed>\d{1,4})[\])]\s"
    r"|(?P<dotted>\d{1,3}(?:\.\d{1,3})+)\s+(?=[^\W\d_])"
)


def paragraph_number(text: str, start: int = 0) -> str:
    """The number that opens the paragraph at `start`, such as "34" or "§ 4.2". Empty if it has none."""
    match = _NUMBER.match(text, start)
    if not (match and match.lastgroup) or (match["dotted"] and text[match.end()].islower()):
        return ""
    return match[match.lastgroup]

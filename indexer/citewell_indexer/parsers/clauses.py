"""Numbered paragraphs, which readers cite, so each must start a block of its own."""

import re

from citewell_indexer.parsers.typography import ends_sentence

# The forms that are not also list markers: "§ 4.2", "¶ 7", "4.2.1", "[0034]" and "1034.".
CLAUSE_NUMBER = re.compile(r"[§¶] ?\d+[a-z]?(?:\.\d+)*\.?|\d{1,3}(?:\.\d{1,3})+\.?|\[\d{1,4}\]|\d{4}\.")
_OPENING = re.compile(rf"(?:{CLAUSE_NUMBER.pattern})\s+[(\"“„«]?(\w)")


def starts_clause(above: str, line: str) -> bool:
    """Whether the line opens with its own number, and not with a reference or an amount that wrapped."""
    opening = _OPENING.match(line)
    if opening is None:
        return False
    if ends_sentence(above):
        return not opening[1].islower()
    is_after_item = above.endswith((":", ";", "; and", "; or"))
    return is_after_item or (opening[1].isupper() and bool(_OPENING.match(above)) and len(above) < len(line))

"""From bytes to text, for every format that is a text file."""

import logging
import re

from citewell_indexer.errors import UnreadableError

# Not the colour codes of a log, or the mark with which DOS ends a file.
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]|\x1a(?!\Z)|\x1b(?!\[)")
# Windows-1252 is read in their place. Browsers do so for Latin-1, and a lone € or ½ can pass for the others.
_UNLIKELY = (
    *("iso-8859-1", "latin1", "latin-1", "iso8859-15", "macroman", "maclatin2", "maciceland", "macturkish"),
    *(f"cp{dos}" for dos in (437, *range(720, 866), 869, 1006)),
)

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns of binary data, and names no file.


def decode(data: bytes) -> str:
    """The text, with LF for every line end, and no byte-order mark or NUL."""
    from bs4 import UnicodeDammit  # Here, since a run over unchanged files decodes nothing.

    text = UnicodeDammit(data, user_encodings=["utf-8"], exclude_encodings=_UNLIKELY).unicode_markup or ""
    text = text.removeprefix("\ufeff").replace("\0", "")
    start = text[:100_000]
    if 100 * len(_CONTROL.findall(start)) > len(start):
        raise UnreadableError(
            "The content cannot be decoded as text: it looks like binary data. "
            "Save it as UTF-8, or give it the extension of its real format."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")

"""Markers as Markdown links, for clients that show only a reply's text."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from citewell.answers.generate.protocol import Message
from citewell_indexer.errors import InvalidArgumentError, quoted

_HEADER = "x-citewell-markers"
_LINK = re.compile(r"\[\((\d{1,3})\)\]\([^\s()]+\)")


def wants_links(headers: Mapping[str, str]) -> bool:
    if (style := headers.get(_HEADER) or "plain") not in ("plain", "links"):
        raise InvalidArgumentError(f"{_HEADER} is {quoted(style)}. Use plain or links.")
    return style == "links"


def linked(reference: int, url: str) -> str:
    """In round brackets: Open WebUI takes [1] for a source of its own, and escaped square ones for TeX."""
    return f"[({reference + 1})]({quote(url, safe='%/:?#[]@!&+,;=')})"


def without_links(message: Message) -> Message:
    """A reply comes back as history. Its signed links would open documents to whoever runs the LLM."""
    match message["content"]:
        case str(text):
            return message | {"content": _plain(text)}
        case list(parts):
            plain = [own | {"text": _plain(own["text"])} if own.get("text") else own for own in parts]
            return message | {"content": plain}
    return message


def _plain(text: str) -> str:
    return _LINK.sub(r"[\1]", text)

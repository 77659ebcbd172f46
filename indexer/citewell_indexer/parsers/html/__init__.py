"""HTML: the content of a page, without the site around it."""

from selectolax.lexbor import LexborHTMLParser

from citewell_indexer.parsers.decoding import decode
from citewell_indexer.parsers.html.furniture import Furniture
from citewell_indexer.parsers.html.tree import load
from citewell_indexer.parsers.html.walker import read
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    document = load(decode(data))
    if document.body is None:  # A frameset.
        return Parsed("", (), _title(document))
    parsed = read(document.body, _title(document), Furniture.of(document.body))
    # A page with nothing but furniture, such as a table of contents, has that for its content.
    return parsed if parsed.blocks else read(document.body, _title(document), None)


def parse_fragment(markup: str, title: str) -> Parsed:
    """For markup that is all content, with no site around it."""
    body = load(f"<!DOCTYPE html><body>{markup}").body
    assert body is not None
    return read(body, title, None)


def _title(document: LexborHTMLParser) -> str:
    title = document.css_first("head > title, body > title")
    return title.text() if title else ""

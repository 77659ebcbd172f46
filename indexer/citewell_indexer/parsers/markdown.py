"""Markdown, read by way of HTML, since it may hold any amount of that."""

import re
import tomllib
from dataclasses import replace
from html import escape

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from citewell_indexer.parsers import html
from citewell_indexer.parsers.decoding import decode
from citewell_indexer.parsers.html.tags import BLOCKS, INLINE, UNSEEN
from citewell_indexer.parsers.iso_dates import date_in
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed
from citewell_indexer.parsers.templates import hide_tags, resolve_tags

_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"([\w-]+): (.*)")
# Text pasted from a web page may have a no-break space after the mark of a heading or a list item.
_PASTED_SPACE = re.compile(r"^( *(?:#{1,6}|[-*+]|\d{1,9}[.)]))\xa0", re.MULTILINE)
_TAG = re.compile(r"<(/?)([A-Za-z][^\s<>/]*+)([^<>]*+)>")
_HTML_TAGS = BLOCKS | INLINE | UNSEEN
_NEED_NO_END = frozenset({"br", "hr", "img", "wbr", "p", "li", "dd", "dt", "tr", "td", "th"})


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    fields, body = _split_front_matter(decode(data))
    body, tags = hide_tags(_PASTED_SPACE.sub(r"\1 ", body))
    tokens = _MARKDOWN.parse(body)
    resolve_tags(tokens, tags)
    _escape_placeholders(tokens)
    _keep_numbers(tokens)
    markup = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    parsed = html.parse_fragment(markup, _text(fields.get("title")))
    author = _text(fields.get("author") or fields.get("authors"))
    return replace(parsed, author=author, date=date_in(str(fields.get("date", ""))))


def _text(value: object) -> str:
    """A field may be a string, a mapping with a name, or a list of those."""
    values = value if isinstance(value, list) else [value]
    names = (item.get("name") if isinstance(item, dict) else item for item in values)
    text = ", ".join(name for name in names if isinstance(name, str))
    return " ".join(text.replace("\0", "").encode(errors="replace").decode().split())


def _split_front_matter(text: str) -> tuple[dict[str, object], str]:
    """The fields and the body. Text between two rules is front matter only if it is a mapping."""
    match = _FRONT_MATTER.match(text)
    if not match:
        return {}, text
    try:
        # The base loader leaves every value a string, so a title such as 1.10 or No stays as written.
        fields = tomllib.loads(match[2]) if match[1] == "+++" else yaml.load(match[2], yaml.BaseLoader)
    except (ValueError, yaml.YAMLError, RecursionError):
        # People write "title: Leave: a guide", which is not YAML.
        pairs = [_FIELD.fullmatch(line) for line in match[2].split("\n")]
        fields = {pair[1]: pair[2] for pair in pairs if pair} if all(pairs) else None
    if not isinstance(fields, dict):
        return {}, text
    return {name.lower(): value for name, value in fields.items()}, text[match.end() :]


def _keep_numbers(tokens: list[Token]) -> None:
    """Markdown counts on from a list's first number, but an extract may go from paragraph 34 to 36."""
    previous: dict[int, int] = {}  # By depth.
    for token in tokens:
        if token.type == "ordered_list_open":
            previous.pop(token.level + 1, None)
        elif token.type == "list_item_open" and token.info:
            number = int(token.info)
            if number > previous.get(token.level, number):
                token.attrSet("value", number)
            previous[token.level] = number


def _escape_placeholders(tokens: list[Token]) -> None:
    """Makes text of <name> or List<T>, which Markdown takes for HTML and a browser would hide."""
    raw = [
        token
        for block in tokens
        for token in block.children or [block]
        if token.type in ("html_block", "html_inline")
    ]
    closed = {tag[2].lower() for token in raw for tag in _TAG.finditer(token.content) if tag[1]}

    def shown(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        # A name that HTML also has, as in "DROP TABLE <table>", is markup only if something closes it.
        is_markup = name in _NEED_NO_END or (name in _HTML_TAGS and name in closed)
        has_attributes = "=" in tag[3] and (name in _HTML_TAGS or name in closed or tag[3].endswith("/"))
        return tag[0] if is_markup or has_attributes else escape(tag[0])

    for token in raw:
        token.content = _TAG.sub(shown, token.content)

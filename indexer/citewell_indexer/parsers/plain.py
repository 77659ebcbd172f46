"""Plain text, which is kept as it is. The only question is which line breaks end a block."""

import re
from collections.abc import Iterator
from itertools import pairwise

from citewell_indexer.parsers.clauses import starts_clause
from citewell_indexer.parsers.decoding import decode
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed
from citewell_indexer.parsers.typography import LIST_MARKER, UNSPACED, ends_sentence
from citewell_indexer.text.spans import Block, Kind, Span

_LINE = re.compile(r"\S(?:[^\n\f]*\S)?")
_LOG_ENTRY = re.compile(
    r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|\d\d:\d\d:\d\d|[A-Z][a-z]{2} +\d\d? \d\d:\d\d"
    r"|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b)"
)
# What sets fields apart: a tab, a bar, a run of spaces, key=value, a bare comma, JSON, or a leading label.
_FIELDS = re.compile(r'\t|\||[^\s.!?:] {3,}|\w=\S|\w[,;][^\W\d]|[^\W\d][,;]\w|":|^[\w.-]+(?: [\w.-]+)?: ')
_UNSPACED = re.compile(UNSPACED)
_NARROWEST_WRAP = 25  # Columns.


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    return parse_text(decode(data))


def parse_text(text: str) -> Parsed:
    """For text that is already decoded, with LF for every line end."""
    return Parsed(text, tuple(block for run in _runs(text) for block in _blocks(text, run)))


def _runs(text: str) -> Iterator[list[Span]]:
    """Groups of trimmed lines. A blank line, a list marker, a clause or a log entry begins a new one."""
    run: list[Span] = []
    for line in _LINE.finditer(text):
        if run and (
            text.count("\n", run[-1].end, line.start()) != 1
            or LIST_MARKER.match(line[0])
            or _LOG_ENTRY.match(line[0])
            or starts_clause(text[run[-1].start : run[-1].end], line[0])
        ):
            yield run
            run = []
        run.append(Span(*line.span()))
    if run:
        yield run


def _blocks(text: str, run: list[Span]) -> Iterator[Block]:
    lines = [text[start:end] for start, end in run]
    kind = Kind.LIST_ITEM if LIST_MARKER.match(lines[0]) else Kind.PARAGRAPH
    width = max(map(_width, lines)) if len(lines) > 1 else 0
    prose = width >= _NARROWEST_WRAP and _is_prose(lines, width)
    start = run[0].start
    for (above, below), (line, following) in zip(pairwise(run), pairwise(lines), strict=True):
        hangs = kind is Kind.LIST_ITEM and _indent(text, below) > _indent(text, run[0])
        runs_on = following[0].islower() and not ends_sentence(line)
        if not (hangs or (prose and (runs_on or _is_full(line, following, width)))):
            yield Block(start, above.end, kind)
            start, kind = below.start, Kind.PARAGRAPH
    yield Block(start, run[-1].end, kind)


def _is_prose(lines: list[str], width: int) -> bool:
    """Whether the lines were broken to fit a width, as opposed to holding one thing each."""
    if sum(bool(_FIELDS.search(line)) for line in lines) > 0.7 * len(lines):
        return False
    open_breaks = [(line, following) for line, following in pairwise(lines) if not ends_sentence(line)]
    if len(open_breaks) < 0.3 * (len(lines) - 1):
        return False
    if ends_sentence(lines[-1].replace(":", ".")):
        return True
    # With no full stop to go by, it takes long lines that carry on in lower case.
    wraps = sum(
        _is_full(line, following, width) and following[0].islower() for line, following in open_breaks
    )
    return 2 * wraps >= len(open_breaks) and (
        not lines[0][0].islower() or any(". " in line for line in lines)
    )


def _is_full(line: str, following: str, width: int) -> bool:
    """Whether the next word would have had trouble fitting on the line."""
    word = 1 if _UNSPACED.match(following) else len(following.split(maxsplit=1)[0])
    return _width(line) + 1 + word >= 0.8 * width


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_UNSPACED.findall(line))


def _indent(text: str, line: Span) -> int:
    start = line.start
    while start and text[start - 1] in " \t":
        start -= 1
    return line.start - start

"""Cuts a parsed document into chunks that follow its headings and sentences."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from citewell_indexer.domain.documents import MAX_HEADING_LENGTH, Chunk, Sentence, TableHeader
from citewell_indexer.domain.stores import Chunking
from citewell_indexer.models.tokens import CountTokens
from citewell_indexer.parsers.parsed import Parsed
from citewell_indexer.text.numbering import paragraph_number
from citewell_indexer.text.sentences import cut, split_sentences
from citewell_indexer.text.spans import Block, Kind, Span


@dataclass
class _Section:
    """Headings, and what follows them up to the next one."""

    path: list[Block]  # The headings in force, outermost first.
    blocks: list[Block] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)


def chunk_document(
    parsed: Parsed, language: str, chunking: Chunking, count: CountTokens
) -> tuple[Chunk, ...]:
    text = parsed.text
    drafts: list[Chunk] = []
    for section in _sections(parsed, language):
        headings = tuple(text[block.start : block.end][:MAX_HEADING_LENGTH] for block in section.path)
        # A link to the heading that opens the document would add nothing.
        anchor = next((block.anchor for block in reversed(section.path) if block.anchor and block.start), "")
        shown = headings if chunking.include_ancestor_headings else ()
        prefix_size = count(_prefix(shown, chunking.size, count)) if shown else 0
        room = chunking.size - prefix_size
        headers = _table_headers(text, section.blocks, room // 2, count)
        costs = {header: count(f"{header.text}\n") + 1 for header in set(headers.values())}
        starts = [block.start for block in section.blocks]
        for group in _pack(text, section.sentences, room - max(costs.values(), default=0), count):
            # A heading that the chunk holds itself is not said twice.
            above = sum(block.start < group[0].start for block in section.path)
            opening = starts[bisect_right(starts, group[0].start) - 1]
            drafts.append(
                Chunk(
                    len(drafts),
                    group[0].start if drafts else 0,
                    text,  # Until it is known where the next one starts.
                    tuple(group),
                    headings,
                    _prefix(shown[:above], prefix_size, count, share=1),
                    headers.get(opening),
                    "" if group[0].opens_block else paragraph_number(text, opening),
                    anchor,
                )
            )
    if len(drafts) == 1:
        return (drafts[0],)
    ends = [*(draft.start for draft in drafts[1:]), len(text)]
    return tuple(replace(draft, text=text[draft.start : ends[draft.ordinal]]) for draft in drafts)


def _sections(parsed: Parsed, language: str) -> Iterator[_Section]:
    section = _Section([])
    for block in parsed.blocks:
        if block.kind is Kind.HEADING:
            # A heading with no text of its own stays with what follows.
            if section.sentences and section.sentences[-1].kind is not Kind.HEADING:
                yield section
                section = _Section(section.path)
            section.path = [*(outer for outer in section.path if outer.level < block.level), block]
        section.blocks.append(block)
        section.sentences += [
            Sentence(start, end, block.page, block.kind, start == block.start)
            for start, end in split_sentences(parsed.text, block, language)
        ]
    if section.sentences:
        yield section


def _table_headers(text: str, blocks: list[Block], room: int, count: CountTokens) -> dict[int, TableHeader]:
    """The header of each table row, by the row's start. A very wide one loses its last columns."""
    headers, header = {}, None
    for block in blocks:
        if block.kind is Kind.TABLE_HEADER:
            line = text[block.start : block.end][: 12 * room]
            while count(line) > room:
                line = line.rpartition(" | ")[0]
            header = TableHeader(block.start, line, block.page) if line else None
        elif block.kind is not Kind.TABLE_ROW:
            header = None
        elif header:
            headers[block.start] = header
    return headers


def _prefix(headings: tuple[str, ...], size: int, count: CountTokens, share: float = 0.5) -> str:
    """The innermost headings that fit in a share of `size` tokens."""
    for first in range(len(headings)):
        prefix = "\n".join(headings[first:]) + "\n\n"
        if count(prefix) <= size * share:
            return prefix
    return ""


def _pack(text: str, sentences: list[Sentence], room: int, count: CountTokens) -> Iterator[list[Sentence]]:
    """Runs of sentences of at most `room` tokens, which end with a paragraph if that wastes little."""

    def fits(first: Sentence, last: Sentence) -> bool:
        return _fits(text[first.start : last.end], room, count)

    if sentences[-1].end - sentences[0].start < 8 * room and fits(sentences[0], sentences[-1]):
        yield sentences
        return

    pieces = [piece for sentence in sentences for piece in _fitting(text, sentence, room, count)]
    first = 0
    while first < len(pieces):
        end, used, paragraph_end = first + 1, pieces[first][1], None
        while end < len(pieces):
            sentence, tokens = pieces[end]
            if sentence.opens_block and (used >= room * 0.6 or sentence.kind is Kind.TABLE_ROW):
                paragraph_end = end
            used += tokens + sentence.opens_block
            if used > room:
                end = paragraph_end or end
                break
            end += 1
        # Tokens merge and split at the joins, so the sum was only an estimate.
        while end > first + 1 and not fits(pieces[first][0], pieces[end - 1][0]):
            end -= max(1, (end - first) // 10)
        yield [sentence for sentence, _ in pieces[first:end]]
        first = end


def _fits(text: str, room: int, count: CountTokens) -> bool:
    """A token is at least a byte, and none runs on over the space before a word. So a start may tell."""
    data, at = text.encode(errors="surrogatepass"), 0
    excess = len(data) - room
    while 0 < excess < room:
        stop = data.find(b" ", at + excess * 3 // 2 + 20)  # Prose has about three bytes to a token.
        if stop < 0 or (piece := data[at:stop].decode(errors="surrogatepass"))[-1].isspace():
            break
        excess, at = excess - (stop - at) + count(piece), stop
    return excess <= 0 or count(text) <= room


def _fitting(text: str, sentence: Sentence, room: int, count: CountTokens) -> Iterator[tuple[Sentence, int]]:
    """The sentence with its token count, in pieces if it is more than a chunk by itself."""
    tokens = count(text[sentence.start : sentence.end])
    length = sentence.end - sentence.start
    if tokens <= room or length == 1:
        yield sentence, tokens
        return
    for start, end in cut(text, Span(sentence.start, sentence.end), max(1, length * room // tokens)):
        opens_block = sentence.opens_block and start == sentence.start
        yield from _fitting(
            text, sentence._replace(start=start, end=end, opens_block=opens_block), room, count
        )

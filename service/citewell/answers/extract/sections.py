"""Joins chunks into the sections that they were cut from, so that no answer depends on the chunk size."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from sqlalchemy import Connection

from citewell_indexer.domain.documents import Chunk, ChunkKey, Sentence
from citewell_indexer.store import chunks as stored_chunks
from citewell_indexer.text.sentences import split_sentences
from citewell_indexer.text.spans import Block, Kind

LONGEST_LIST = 2500  # In characters. One up to this long is quoted whole.
_MARGIN = 700  # On each side of a chunk in prose: enough to complete its passages.


def read_around(connection: Connection, centres: Mapping[ChunkKey, Chunk]) -> dict[int, list[Chunk]]:
    """For each document in order, its centres and what lies near them in their sections."""
    known, taken = dict(centres), set(centres)
    edges = [(key, own, step) for key, own in centres.items() for step in (-1, 1) if _goes_on(own, own, step)]
    stride = 1
    while edges:
        ahead = range(1, stride + 1)
        wanted = {ChunkKey(key.document, key.ordinal + step * n) for key, _, step in edges for n in ahead}
        known |= stored_chunks.by_keys(connection, {key for key in wanted - known.keys() if key.ordinal >= 0})
        for _ in ahead:
            edges = [
                (new, centre, step)
                for edge, centre, step in edges
                if (new := ChunkKey(edge.document, edge.ordinal + step)) in known
                and not _opens_section(known[max(new, edge)])
            ]
            taken.update(key for key, _, _ in edges)
            edges = [(key, centre, step) for key, centre, step in edges if _goes_on(known[key], centre, step)]
        stride *= 4  # Small chunks take more of them, but few more queries.
    by_document = groupby(sorted(taken), lambda key: key.document)
    return {document: [known[key] for key in keys] for document, keys in by_document}


def sections_of(chunks: Collection[Chunk], language: str) -> list[Chunk]:
    """Each run of neighbours under one heading as one chunk, with the ordinal of its first."""
    runs: list[list[Chunk]] = []
    for chunk in sorted(chunks, key=lambda chunk: chunk.ordinal):
        if runs and runs[-1][-1].ordinal + 1 == chunk.ordinal and not _opens_section(chunk):
            runs[-1].append(chunk)
        else:
            runs.append([chunk])
    return [_joined(run, language) if run[1:] else run[0] for run in runs]


def blocks_of(sentences: Sequence[Sentence]) -> list[range]:
    """The indexes of each paragraph's, list item's or row's sentences."""
    starts = [at for at, sentence in enumerate(sentences) if sentence.opens_block or not at]
    return list(map(range, starts, [*starts[1:], len(sentences)]))


def _joined(run: Sequence[Chunk], language: str) -> Chunk:
    sentences = tuple(sentence for chunk in run for sentence in chunk.sentences)
    section = replace(run[0], text="".join(chunk.text for chunk in run), sentences=sentences)
    cut = {chunk.sentences[0] for chunk in run[1:] if not chunk.sentences[0].opens_block}
    blocks = (sentences[block.start : block.stop] for block in blocks_of(sentences))
    whole = (block if cut.isdisjoint(block) else _split_again(section, block, language) for block in blocks)
    return replace(section, sentences=tuple(sentence for block in whole for sentence in block))


def _split_again(section: Chunk, block: Sequence[Sentence], language: str) -> Iterator[Sentence]:
    """A sentence that was too long for a chunk is stored in pieces."""
    first, offset = block[0], section.start
    whole = Block(first.start - offset, block[-1].end - offset, first.kind)
    for start, end in split_sentences(section.text, whole, language):
        opens = first.opens_block and start + offset == first.start
        yield first._replace(start=start + offset, end=end + offset, opens_block=opens)


def _opens_section(chunk: Chunk) -> bool:
    return chunk.sentences[0].kind is Kind.HEADING and chunk.sentences[0].opens_block


def _goes_on(edge: Chunk, centre: Chunk, step: int) -> bool:
    """Whether to read the chunk past `edge`, on the way from `centre`."""
    outermost = edge.sentences[-1 if step > 0 else 0]
    distance = outermost.end - centre.sentences[-1].end if step > 0 else centre.start - edge.start
    return distance < (_MARGIN if outermost.kind is Kind.PARAGRAPH else LONGEST_LIST)

"""Turns a page of hits into results, with their snippets, answers, segments and neighbours."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection

from citewell.answers.extract.extracts import Segment, choose_answers, choose_segments
from citewell.answers.extract.lexical import ScoredSentence, heading_of, score_sentences
from citewell.answers.extract.matching import Matcher
from citewell.answers.extract.passages import Passage
from citewell.answers.extract.sections import read_around
from citewell.answers.extract.snippets import Snippet, make_snippet
from citewell.answers.questions import Question
from citewell.answers.spec import ContentSpec
from citewell.answers.summary.sources import Source
from citewell.app.installation import Installation, Warn
from citewell.app.query.reading import stored_sources
from citewell.search.neighbours import Neighbours, find_neighbours
from citewell.search.pages import Page
from citewell.search.retrieve import Hit
from citewell_indexer.domain.documents import Chunk, ChunkKey


class Result(NamedTuple):
    hit: Hit
    snippet: Snippet | None
    source: Source
    segments: tuple[Segment, ...] = ()
    neighbours: Neighbours = Neighbours()  # Of a chunk result.
    answers: tuple[Passage, ...] = ()

    @property
    def link(self) -> str:
        """To the section of what is shown."""
        snippet = self.snippet
        return self.hit.document.link_at(snippet.anchor, snippet.page) if snippet else self.source.link


class Extracts(NamedTuple):
    """Results that the models have yet to read, and what they need for that."""

    results: list[Result]
    sentences: Sequence[Sequence[ScoredSentence]]  # Of each result from which answers are taken.
    around: Mapping[int, Sequence[Chunk]]
    matchers: Mapping[str, Matcher]


def extract(connection: Connection, page: Page, spec: ContentSpec, read_count: int) -> Extracts:
    """All that needs the database. The models will read the first `read_count` results."""
    hits, matchers = page.hits, {store_id: Matcher(query) for store_id, query in page.queries.items()}
    read = hits if spec.answer_count else hits[:read_count]
    scored = hits if spec.snippet or spec.segment_count else read
    for store_id, matcher in matchers.items():
        english = [
            hit for hit in scored if hit.document.language == "en" and hit.document.store.id == store_id
        ]
        matcher.scan(
            text for hit in english for own in hit.chunks for text in (own.text, heading_of(hit, own))
        )
    results, sentences = [], []
    for at, hit in enumerate(hits):
        document, snippet = hit.document, None
        matcher = matchers[document.store.id]
        sentences.append(found := score_sentences(matcher, hit) if at < len(scored) else [])
        if spec.snippet:
            snippet = make_snippet(matcher, found, document.language, bool(hit.similarities))
        segments = tuple(choose_segments(hit, found, spec.segment_count))
        results.append(Result(hit, snippet, Source(hit.with_best_chunk(), ()), segments))
    if spec.previous or spec.following:
        results = _with_neighbours(connection, results, spec)
    current = (hit for hit in read if not hit.document.out_of_date)
    centres = {ChunkKey(hit.document.key, chunk.ordinal): chunk for hit in current for chunk in hit.chunks}
    return Extracts(results, sentences[: len(read)], read_around(connection, centres), matchers)


def with_answers(
    installation: Installation,
    extracts: Extracts,
    question: Question,
    spec: ContentSpec,
    read_count: int,
    warn: Warn,
) -> tuple[Result, ...]:
    """This runs the models, so it must hold no connection."""
    results, sentences, around, matchers = extracts
    if not (hits := [result.hit for result in results[: len(sentences)]]):
        return tuple(results)
    sources = stored_sources(installation, question, hits, around, sentences, matchers, read_count, warn)
    answered = (
        result._replace(
            source=source,
            answers=tuple(choose_answers(source.candidates, spec.answer_count, source.record.ids)),
        )
        for result, source in zip(results, sources, strict=False)
    )
    return (*answered, *results[len(sources) :])


def _with_neighbours(connection: Connection, results: Sequence[Result], spec: ContentSpec) -> list[Result]:
    def key(result: Result, chunk: Chunk) -> ChunkKey:
        return ChunkKey(result.hit.document.key, chunk.ordinal)

    if spec.chunk_results:
        centres = [key(result, result.hit.chunks[0]) for result in results]
        around = find_neighbours(connection, centres, spec.previous, spec.following)
        return [result._replace(neighbours=around[own]) for result, own in zip(results, centres, strict=True)]
    centres = [key(result, segment.chunk) for result in results for segment in result.segments]
    around = find_neighbours(connection, centres, spec.previous, spec.following)
    return [
        result._replace(
            segments=tuple(replace(own, neighbours=around[key(result, own.chunk)]) for own in result.segments)
        )
        for result in results
    ]

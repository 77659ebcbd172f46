"""Finds the pinned answer to a question, if there is one that the caller may have."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection

from citewell.answers.pinned.paraphrases import is_paraphrase
from citewell.answers.pinned.sources import WholeText
from citewell.answers.summary.citations import Claim, Reference
from citewell.answers.summary.selection import Summary
from citewell.answers.summary.sources import Source
from citewell.app.installation import Installation, Warn
from citewell.search.pages import ChunksPerHit, find_page
from citewell.search.request import Selection, StoreSpec
from citewell.search.retrieve import Hit
from citewell.search.views import View
from citewell.traffic.causes import cause_for_caller
from citewell.traffic.trace import fall_back, time_left
from citewell_indexer.domain.acl import is_open, may_read
from citewell_indexer.domain.controls import Control
from citewell_indexer.domain.documents import Chunk, Document
from citewell_indexer.domain.pins import Pin
from citewell_indexer.errors import NotFoundError, UnavailableError
from citewell_indexer.indexing.attributes import DOCUMENT_ID
from citewell_indexer.models.profiles import understands
from citewell_indexer.store import chunks, pins
from citewell_indexer.text.language import detect_language

_LEAST_COSINE, _LEAST_ENTAILMENT = 0.88, 4.5  # The second in log-odds, and both ways.
_MOST_COMPARED = 4  # Pinned questions that the models read for one query.
_LONGEST_QUERY = 1000


@dataclass(frozen=True)
class PinnedAnswer:
    claims: tuple[Claim, ...]
    sources: tuple[Source, ...]  # What the claims' references point into.

    def as_summary(self, results: Sequence[Document], count: int) -> Summary:
        """Clients take marker N for result N. So a source that is no result is numbered after them all."""
        listed = list(results)
        for source in self.sources:
            if source.stored.document.key not in {document.key for document in listed}:
                listed.append(source.stored.document)
        keys = [document.key for document in listed]
        numbers = [keys.index(source.stored.document.key) for source in self.sources]
        claims = (
            replace(claim, supports=tuple(s._replace(reference=numbers[s.reference]) for s in claim.supports))
            for claim in self.claims
        )
        shown = max([count, *(number + 1 for number in numbers)])
        return Summary(tuple(claims), tuple(map(Reference, listed[:shown])))


def pinned_answer(
    installation: Installation,
    queries: Sequence[str],
    views: Sequence[View],
    selection: Selection,
    controls: Sequence[Control],
    warn: Warn,
) -> PinnedAnswer | None:
    """`queries` are spellings of one question."""
    synonyms = [control.rule.synonyms for control in controls if control.rule.synonyms]
    pairs = [
        (query, question, view, pin_id)
        for view in views
        for pin_id, question in installation.database.cached_read(pins.questions, view.store.key)
        for query in dict.fromkeys(queries)
        if len(query) <= _LONGEST_QUERY
    ]
    by_model = partial(means_the_same, installation, iter(range(_MOST_COMPARED)), warn)
    for model in (None, by_model) if pairs else ():
        matching = {
            (view.store.key, pin_id): view
            for query, question, view, pin_id in pairs
            if is_paraphrase(query, question, synonyms, model)
        }
        answers = []
        for (_, pin_id), view in matching.items():
            with suppress(NotFoundError), installation.database.read() as connection:
                pin = pins.get(connection, view.store, pin_id)
                hits = _hits(connection, pin, view, views, selection, controls)
                if hits is not None and (answer := _answer(connection, pin, hits)):
                    answers.append((_is_restricted(pin, hits), pin.update_time, answer))
        if answers:  # The answer for a group goes before that for everyone.
            return max(answers, key=lambda entry: entry[:2])[-1]
    return None


def _is_restricted(pin: Pin, hits: Sequence[Hit]) -> bool:
    return any(
        readers and not is_open(readers) for readers in (pin.readers, *(hit.document.readers for hit in hits))
    )


def means_the_same(
    installation: Installation, budget: Iterator[int], warn: Warn, query: str, question: str
) -> bool:
    models, roles = installation.models, installation.models.roles
    if not (roles.embedder and roles.checker and understands(roles.checker, detect_language(question))):
        return False
    try:
        embed = partial(models.embedder(roles.embedder).embed_query, seconds=time_left() / 2)
        if embed(query) @ embed(question) < _LEAST_COSINE or next(budget, None) is None:
            return False
        entails = models.checker(roles.checker).entails
    except UnavailableError as error:
        fall_back("check", warn, f"Pinned answers were matched by words alone. {cause_for_caller(error)}")
        return False
    both_ways = (query, question), (question, query)
    return all(entails([first], second)[0].entailment >= _LEAST_ENTAILMENT for first, second in both_ways)


def _hits(
    connection: Connection,
    pin: Pin,
    view: View,
    views: Sequence[View],
    selection: Selection,
    controls: Sequence[Control],
) -> list[Hit] | None:
    """Its sources. None unless this very search could return them all, under its filters and its reader."""
    reader, spec = view.scope.reader, selection.stores.get(view.store.id, StoreSpec())
    if reader is not None and (pin.readers or not pin.sources) and not may_read(pin.readers, reader):
        return None
    if not pin.sources:
        return None if selection.filter.strip() or spec.filter.strip() else []
    ids = [source.document_id for source in pin.sources]
    among = f"{DOCUMENT_ID}: ANY({', '.join(map(json.dumps, ids))})"
    stores = {other.store.id: StoreSpec(among) for other in views}
    stores[view.store.id] = StoreSpec(f"({spec.filter}) AND {among}" if spec.filter.strip() else among)
    narrowed, window = Selection(selection.filter, stores=stores), range(len(ids) * len(views))
    page = find_page(
        connection, [(own, None) for own in views], "", narrowed, controls, window, ChunksPerHit(0)
    )
    found = {hit.document.id: hit for hit in page.hits if hit.document.store.key == view.store.key}
    return [found[document_id] for document_id in ids] if len(found) == len(ids) else None


def _answer(connection: Connection, pin: Pin, hits: Sequence[Hit]) -> PinnedAnswer | None:
    stored = chunks.of_documents(connection, [hit.document.key for hit in hits])
    claims = [Claim(own.text, (), own.before, own.after, kind=own.kind, is_pinned=True) for own in pin.claims]
    sources = []
    for reference, (source, hit) in enumerate(zip(pin.sources, hits, strict=True)):
        text = WholeText(hit.document, stored[hit.document.key])
        if not text.state_of(source).is_served:
            return None
        cited: dict[int, Chunk] = {}
        for passage in source.passages:
            support, claim = text.support(passage, reference), claims[passage.claim]
            claims[passage.claim] = replace(
                claim, supports=(*claim.supports, support), score=1.0, needs_support=True
            )
            first, last = text.chunk_at(support.span.start), text.chunk_at(support.span.end - 1)
            cited |= {chunk.ordinal: chunk for chunk in text.chunks[first.ordinal : last.ordinal + 1]}
        shown = tuple(cited.values()) or tuple(text.chunks[:1])
        sources.append(Source(replace(hit, relevance=1.0, chunks=shown), (), shown))
    return PinnedAnswer(tuple(claims), tuple(sources))

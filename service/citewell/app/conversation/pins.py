"""Pinned answers, as an admin keeps them."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection

from citewell.access.callers import OPERATOR, Caller
from citewell.answers.pinned.claims import picked_claims, written_claims
from citewell.answers.pinned.paraphrases import is_paraphrase
from citewell.answers.pinned.sources import State, WholeText, version_of
from citewell.answers.spec import ContentSpec, SummarySpec
from citewell.answers.summary.citations import Claim, plain_text
from citewell.answers.summary.selection import Summary
from citewell.app.access import as_listed, is_readable, readable_document, reader_of
from citewell.app.installation import Installation, Warn
from citewell.app.query.models import judge
from citewell.app.query.search import SearchParams, search_and_summarize
from citewell_indexer.connectors.files.access_files import read_readers
from citewell_indexer.domain.acl import Acl
from citewell_indexer.domain.controls import Target
from citewell_indexer.domain.documents import Document
from citewell_indexer.domain.pins import Pin, PinnedClaim, PinSource
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import (
    AlreadyExistsError,
    FailedPreconditionError,
    InvalidArgumentError,
    quoted,
)
from citewell_indexer.store import chunks, data_stores, documents, pins
from citewell_indexer.text.spans import Span
from citewell_indexer.text.words import words

_MAX_PINS, _MAX_WORDINGS, _MAX_SOURCES, _MAX_QUOTES = 1000, 20, 10, 100
_MAX_QUESTION, _MAX_ANSWER = 300, 5000


class Quote(NamedTuple):
    text: str
    near: int = 0  # Where it starts, in case the document has it twice.


class DraftSource(NamedTuple):
    document_id: str
    quotes: Sequence[Quote] = ()  # Of an answer that is picked.


@dataclass(frozen=True)
class Draft:
    questions: Sequence[str]
    answer: str = ""  # If there is none, the sources' quotes are the answer.
    sources: Sequence[DraftSource] = ()
    readers: Sequence[str] = ()  # As in an access map.


@dataclass(frozen=True)
class PinStatus:
    pin: Pin
    state: State
    documents: Sequence[Document | None]  # Of its sources. None for one that is gone.
    store: DataStore

    @property
    def id(self) -> str:
        return self.pin.id

    def as_seen_by(self, caller: Caller) -> "PinStatus":
        """Without its words, if they come from a document that this admin may not read."""
        reads_all = reader_of(self.store, caller) is None  # A source that is gone may have been closed.
        if reads_all or all(document and is_readable(document, caller) for document in self.documents):
            return self
        sources = tuple(replace(source, passages=()) for source in self.pin.sources)
        listed = [document and as_listed(document, caller) for document in self.documents]
        return replace(self, pin=replace(self.pin, claims=(), sources=sources), documents=listed)

    @property
    def draft(self) -> Draft:
        """Saving it again confirms the pin against its sources as they are now."""
        pin = self.pin
        sources = [
            DraftSource(own.document_id, [Quote(p.text, p.start) for p in own.passages if not pin.is_written])
            for own in pin.sources
        ]
        return Draft(
            pin.questions,
            pin.answer if pin.is_written else "",
            sources,
            pin.readers[0] if pin.readers else (),
        )


def list_pins(installation: Installation, store_id: str) -> list[PinStatus]:
    with installation.database.read() as connection:
        store = data_stores.get(connection, store_id)
        return _statuses(connection, store, pins.of_store(connection, store))


def get_pin(installation: Installation, store_id: str, pin_id: str) -> PinStatus:
    with installation.database.read() as connection:
        store = data_stores.get(connection, store_id)
        return _statuses(connection, store, [pins.get(connection, store, pin_id)])[0]


def count_flagged(installation: Installation, store_id: str) -> int:
    return sum(status.state is not State.CURRENT for status in list_pins(installation, store_id))


def quoted_now(installation: Installation, store_id: str, question: str, warn: Warn) -> list[DraftSource]:
    """The passages that the question's answer quotes without a pin."""
    content = ContentSpec(summary=SummarySpec(model_version="extractive"))
    request = SearchParams(Target(store_id), question, content, OPERATOR, takes_pinned=False)
    summary, quotes = search_and_summarize(installation, request, warn).summary, defaultdict(list)
    if not isinstance(summary, Summary):
        raise FailedPreconditionError("A search quotes nothing for that question. Write the answer instead.")
    for support in (claim.supports[0] for claim in summary.claims if claim.supports):
        quotes[summary.references[support.reference].document.id].append(
            Quote(support.text, support.span.start)
        )
    return [DraftSource(*source) for source in quotes.items()]


def delete_pin(installation: Installation, store_id: str, pin_id: str) -> None:
    with installation.database.write(store_id) as connection:
        store = data_stores.get(connection, store_id)
        pins.remove(connection, store, pins.get(connection, store, pin_id).id)


def save_pin(
    installation: Installation, caller: Caller, store_id: str, pin_id: str, draft: Draft, warn: Warn
) -> PinStatus:
    """With no `pin_id` it is a new one."""
    questions = tuple(dict.fromkeys(" ".join(own.split()) for own in draft.questions if own.strip()))
    answer = draft.answer.replace("\r\n", "\n").strip()
    _check(questions, answer, draft.sources)
    with installation.database.read() as connection:
        store = data_stores.get(connection, store_id)
        texts = [
            _read(connection, readable_document(connection, caller, store_id, own.document_id))
            for own in draft.sources
        ]
    readers = _readers(store, draft, warn)
    claims = _claims(installation, answer, draft.sources, texts, warn)
    sources = (
        text.as_source(
            (at, own.span)
            for at, claim in enumerate(claims)
            for own in claim.supports
            if own.reference == index
        )
        for index, text in enumerate(texts)
    )
    pin = Pin(
        pin_id or secrets.token_hex(4),
        questions,
        tuple(PinnedClaim(claim.text, claim.before, claim.after, claim.kind) for claim in claims),
        tuple(sources),
        readers,
        caller.user_id or caller.actor,
        datetime.now(UTC),
    )
    with installation.database.write(store_id) as connection:
        store = data_stores.refresh(connection, store)
        if pin_id:
            pins.get(connection, store, pin_id)
        _check_room(connection, store, pin)
        pins.put(connection, store, pin)
        return _statuses(connection, store, [pin])[0]


def _claims(
    installation: Installation,
    answer: str,
    sources: Sequence[DraftSource],
    texts: Sequence[WholeText],
    warn: Warn,
) -> list[Claim]:
    if stale := [text.document for text in texts if text.document.out_of_date]:
        raise FailedPreconditionError(
            f"{quoted(stale[0].title)} is out of date: its file has changed and cannot be read. Mend it."
        )
    if answer:
        claims = written_claims(answer, texts, judge(installation, warn), warn)
        if plain_text(claims) != answer:
            raise InvalidArgumentError(
                "The answer ends in a list of sources. Name them as its sources instead."
            )
        return claims
    pairs = zip(texts, sources, strict=True)
    claims = picked_claims([(text, [_place(text, own) for own in source.quotes]) for text, source in pairs])
    if not 0 < len(plain_text(claims)) <= _MAX_ANSWER:
        raise InvalidArgumentError(f"Pick 1 to {_MAX_ANSWER:,} characters of text, apart from headings.")
    return claims


def _place(text: WholeText, quote: Quote) -> Span:
    if span := text.find(quote.text, quote.near):
        return span
    raise InvalidArgumentError(
        f"{quoted(text.document.title)} does not have the words {quoted(quote.text)}. Pick the passage from "
        "the document as it is now."
    )


def _check(questions: Sequence[str], answer: str, sources: Sequence[DraftSource]) -> None:
    if not 0 < len(questions) <= _MAX_WORDINGS:
        raise InvalidArgumentError(f"Give the question, in 1 to {_MAX_WORDINGS} wordings.")
    if unfit := [own for own in questions if len(own) > _MAX_QUESTION or not words(own)]:
        raise InvalidArgumentError(
            f"The question {quoted(unfit[0])} needs a word, and at most {_MAX_QUESTION} characters."
        )
    quotes = [quote.text for source in sources for quote in source.quotes]
    if bool(answer) == bool(quotes) or not all(map(str.strip, quotes)):
        raise InvalidArgumentError("Either write the answer, or pick passages of its sources.")
    if len(answer) + sum(map(len, quotes)) > _MAX_ANSWER or len(quotes) > _MAX_QUOTES:
        raise InvalidArgumentError(
            f"Keep the answer to {_MAX_ANSWER:,} characters and {_MAX_QUOTES} passages."
        )
    if len(sources) > _MAX_SOURCES or len({source.document_id for source in sources}) < len(sources):
        raise InvalidArgumentError(f"Name at most {_MAX_SOURCES} sources, and each only once.")


def _readers(store: DataStore, draft: Draft, warn: Warn) -> Acl | None:
    named = (reader for text in draft.readers if text.strip() for reader in read_readers(text, warn))
    readers = tuple(dict.fromkeys(named))
    if store.config.acl_enabled and not (draft.sources or readers):
        raise InvalidArgumentError(
            "The data store has access control. Name the answer's source, whose readers then get it, or name "
            "its readers, such as everyone or group:hr."
        )
    if readers and not store.config.acl_enabled:
        raise FailedPreconditionError(
            "The data store has no access control, so everyone would get this answer. Leave its readers out."
        )
    return (readers,) if readers else None


def _check_room(connection: Connection, store: DataStore, pin: Pin) -> None:
    others = [(pin_id, own) for pin_id, own in pins.questions(connection, store.key) if pin_id != pin.id]
    if len({pin_id for pin_id, _ in others}) >= _MAX_PINS:
        raise FailedPreconditionError(f"The data store has {_MAX_PINS:,} pinned answers. Remove one first.")
    for pin_id, question in others:
        if any(is_paraphrase(own, question, (), None) for own in pin.questions):
            other = pins.get(connection, store, pin_id)
            # Under access control, each group may have its own answer.
            if not store.config.acl_enabled or _audience(other) == _audience(pin):
                raise AlreadyExistsError(
                    f"The pinned answer {pin_id} is already for {quoted(question)}. Change that one instead."
                )


def _audience(pin: Pin) -> object:
    return pin.readers, {source.document_id for source in pin.sources}


def _read(connection: Connection, document: Document) -> WholeText:
    return WholeText(document, chunks.of_documents(connection, [document.key])[document.key])


def _statuses(connection: Connection, store: DataStore, found: Sequence[Pin]) -> list[PinStatus]:
    stored = documents.by_ids(connection, store, {own.document_id for pin in found for own in pin.sources})
    texts: dict[str, WholeText] = {}

    def state_of(source: PinSource) -> State:
        if not (document := stored.get(source.document_id)):
            return State.SOURCE_REMOVED
        if version_of(document) == source.version and not document.out_of_date:
            return State.CURRENT
        texts[document.id] = texts.get(document.id) or _read(connection, document)
        return texts[document.id].state_of(source)

    sourceless = State.NO_READERS if store.config.acl_enabled else State.CURRENT
    return [
        PinStatus(
            pin,
            max(
                map(state_of, pin.sources),
                key=lambda state: state.value,
                default=State.CURRENT if pin.readers else sourceless,
            ),
            [stored.get(source.document_id) for source in pin.sources],
            store,
        )
        for pin in found
    ]

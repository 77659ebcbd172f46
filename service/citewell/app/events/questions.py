"""A store's own test set: questions that people asked, with what an admin says that their answers must be."""

import hashlib
from collections.abc import Sequence

from citewell.app.installation import Installation
from citewell.app.query.search import MAX_QUERY_LENGTH
from citewell_indexer.domain.documents import Document
from citewell_indexer.errors import FailedPreconditionError, InvalidArgumentError, NotFoundError, quoted
from citewell_indexer.store import data_stores, documents, questions
from citewell_indexer.store.questions import TestQuestion

_MAX_QUESTIONS, _MAX_PHRASES, _MAX_PHRASE = 2000, 20, 200

Entry = tuple[TestQuestion, Document | None]  # None if it names no document, or one that has been removed.


def add_question(
    installation: Installation, store_id: str, question: str, document: str, must: Sequence[str]
) -> Entry:
    """`document` is an id or a URI. It takes the place of a question that differs only in case."""
    question, phrases = " ".join(question.split()), tuple(dict.fromkeys(filter(None, map(str.strip, must))))
    if not 0 < len(question) <= MAX_QUERY_LENGTH:
        raise InvalidArgumentError(f"A question must have 1 to {MAX_QUERY_LENGTH:,} characters.")
    if len(phrases) > _MAX_PHRASES or any(len(phrase) > _MAX_PHRASE for phrase in phrases):
        raise InvalidArgumentError(f"Keep to {_MAX_PHRASES} phrases of at most {_MAX_PHRASE} characters.")
    if phrases and not document:
        raise InvalidArgumentError(
            "A question with no document should get no answer, so it can have no words that the answer must "
            "hold. Name the document, or leave the words out."
        )
    question_id = hashlib.sha256(question.lower().encode()).hexdigest()[:12]
    with installation.database.write(store_id) as connection:
        store, right = data_stores.get(connection, store_id), None
        if document and not (right := documents.find(connection, store, document)):
            if not (named := documents.named(connection, store, document, [document])):
                raise documents.missing(store, document)
            right = named[0]
        if sum(other.id != question_id for other in questions.of(connection, store)) >= _MAX_QUESTIONS:
            raise FailedPreconditionError(
                f"The test set has {_MAX_QUESTIONS:,} questions. Remove some first."
            )
        added = TestQuestion(question_id, question, right.id if right else "", phrases)
        questions.put(connection, store, added)
    return added, right


def list_questions(installation: Installation, store_id: str) -> list[Entry]:
    with installation.database.read() as connection:
        store = data_stores.get(connection, store_id)
        listed = questions.of(connection, store)
        right = documents.by_ids(connection, store, {question.document_id for question in listed})
    return [(question, right.get(question.document_id)) for question in listed]


def remove_question(installation: Installation, store_id: str, question_id: str) -> None:
    with installation.database.write(store_id) as connection:
        if not questions.remove(connection, data_stores.get(connection, store_id), question_id):
            raise NotFoundError(
                f"The test set of {store_id!r} has no question with the id {quoted(question_id)}."
            )

"""Each store's own test set: questions, with what their answers must be."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from citewell_indexer.domain.stores import DataStore
from citewell_indexer.store.tables import test_questions


class TestQuestion(NamedTuple):
    id: str
    question: str
    document_id: str  # Empty if no document should answer it.
    must: tuple[str, ...]  # Phrases that the answer holds.


def put(connection: Connection, store: DataStore, question: TestQuestion) -> None:
    remove(connection, store, question.id)
    connection.execute(insert(test_questions), question._asdict() | {"store": store.key})


def of(connection: Connection, store: DataStore) -> list[TestQuestion]:
    query = select(*(test_questions.c[name] for name in TestQuestion._fields))
    rows = connection.execute(query.where(test_questions.c.store == store.key).order_by("question"))
    return [TestQuestion(row.id, row.question, row.document_id, tuple(row.must)) for row in rows]


def remove(connection: Connection, store: DataStore, question_id: str) -> bool:
    wanted = test_questions.c.store == store.key, test_questions.c.id == question_id
    return bool(connection.execute(delete(test_questions).where(*wanted)).rowcount)

"""When a document goes, its text leaves the stored answers, the database's file and later backups."""

from contextlib import closing
from sqlite3 import connect

import pytest
from sqlalchemy import select

from citewell.access.callers import OPERATOR
from citewell.app.admin.backups import back_up
from citewell.app.conversation.sessions import NEW, Opening, add_turn
from citewell_indexer.domain.controls import Target
from citewell_indexer.store import documents
from citewell_indexer.store.quotations import Quoted
from citewell_indexer.store.sessions import Turn
from citewell_indexer.store.tables import turns
from tests.helpers.harness import branch, plain, record, serving
from tests.helpers.notes import put, store_of
from tests.helpers.resources import create_engine

SECRET, REDACTED = (
    plain("The code of the safe is zugzwang.") | record(owner="ann"),
    plain("The safe has a code."),
)


@pytest.fixture
def own_server(tmp_path, database_url):
    with serving(tmp_path / "data", database_url=database_url) as server:
        yield server


def answered(server, owner):
    """The name of a stored answer."""
    asked = {
        "serving_config": f"{owner}/servingConfigs/x",
        "query": {"text": "What is the code of the safe?"},
    }
    answer = server.call("AnswerQuery", **asked, session=f"{owner}/sessions/-").answer
    assert "zugzwang" in answer.answer_text
    return answer.name


def is_kept(server, answer):
    return "zugzwang" in str(server.call("GetAnswer", name=answer))


def test_the_text_leaves_whichever_way_its_document_goes(own_server, tmp_path, database_url):
    server = own_server

    def delete_and_create(store, name):
        server.call("DeleteDocument", name=name)
        server.call("CreateDocument", parent=branch(store), document_id="a", document=REDACTED)

    for change in (
        delete_and_create,
        lambda store, name: server.call("UpdateDocument", document=REDACTED | {"name": name}),
        lambda store, name: server.import_documents(store, [REDACTED | {"id": "a"}]).result(),
        lambda store, name: server.call("PurgeDocuments", parent=branch(store), filter="*", force=True),
    ):
        answer = answered(server, store := server.create_store({"a": SECRET}))
        change(store, f"{branch(store)}/documents/a")
        assert not is_kept(server, answer)
    answer = answered(server, engine := create_engine(server, store := server.create_store({"a": SECRET})))
    server.call(
        "UpdateEngine",
        engine={"name": engine, "data_store_ids": [server.create_store()]},
        update_mask={"paths": ["data_store_ids"]},
    )
    server.call("DeleteDataStore", name=store)
    assert not is_kept(server, answer)

    back_up(server.installation, backup := tmp_path / "later.db")
    assert b"What is the code" in backup.read_bytes() and b"zugzwang" not in backup.read_bytes()
    if not database_url:
        with closing(connect(tmp_path / "data/citewell.db")) as live, closing(connect(":memory:")) as pages:
            live.backup(pages)  # The free ones too.
            assert b"zugzwang" not in pages.serialize()


def test_an_answer_stays_while_its_document_has_all_that_it_had(own_server):
    answer = answered(own_server, store := own_server.create_store({"a": SECRET, "b": "Lunch is at noon."}))
    name = f"{branch(store)}/documents/a"
    own_server.call("DeleteDocument", name=f"{branch(store)}/documents/b")
    own_server.call("UpdateDocument", document=SECRET | record(owner="ann", year=2026) | {"name": name})
    assert is_kept(own_server, answer)
    mask = {"paths": ["struct_data"]}
    own_server.call("UpdateDocument", document=record(year=2026) | {"name": name}, update_mask=mask)
    assert not is_kept(own_server, answer)


def test_an_answer_whose_document_went_while_it_was_written_is_not_stored(sql_installation):
    put(sql_installation, "a", "The code is zugzwang.")
    with sql_installation.database.read() as connection:
        key = documents.get(connection, store_of(sql_installation), "a").key
    put(sql_installation, "a", "There is a code.")
    turn = Turn(0, "Code?", "zugzwang", [Quoted(key, "s", "a")], b"zugzwang")
    add_turn(sql_installation, OPERATOR, Target("s"), NEW, Opening(), turn)
    with sql_installation.database.read() as connection:
        assert connection.execute(select(turns.c.answer, turns.c.reply)).all() == [("", b"")]

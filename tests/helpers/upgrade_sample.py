"""A small installation with some of everything that Citewell stores, and all that a user can see of it.

    python -m tests.helpers.upgrade_sample FOLDER

keeps it as the fixture of today's format. Do that with each new migration, and never write a fixture again.
The sources are put in FOLDER, whose path the fixture will hold, so choose one like /srv/share.
"""

import json
import os
import sys
import tarfile
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import requests
from google.protobuf.json_format import MessageToDict

from citewell.app.admin import accounts
from citewell.app.documents.crud import delete_document
from citewell.app.documents.embedding import embed_store
from citewell.app.documents.indexing import RunContext, index_paths
from citewell.app.documents.sources import source_states
from citewell_indexer.connectors.files.saving import IndexRequest
from citewell_indexer.domain.acl import AccessMap
from citewell_indexer.ingest.files import document_id
from citewell_indexer.store import access_maps, containers, data_stores, sources
from citewell_indexer.store.accounts import Role
from citewell_migrations import HEAD
from tests.helpers.embeddings_server import embeddings_server
from tests.helpers.harness import LOCATION, ROOT, branch, markdown, pdf, readable_by, record, serving
from tests.helpers.resources import add_control, create_engine
from tests.helpers.word_embedder import WordEmbedder

FIXTURES = ROOT / "tests/system/upgrade/fixtures"
_EVENT_DAYS = 3650
_PINNED, _MISSED = "My allowance?", "okapi"
_FOREVER = {"session_days": 100_000, "audit_days": 100_000, "event_days": _EVENT_DAYS, "link_seconds": 10**9}
_QUERIES = "", "annual leave", "holiday", "dogsbody", "Urlaub", '"on a lead"'


@contextmanager
def served(data_dir, **settings):
    with (
        embeddings_server(WordEmbedder()) as embedder,
        serving(data_dir, tokenizer="bytes", **_FOREVER | embedder.settings | settings) as vertex,
    ):
        vertex.embedded = embedder.texts
        yield vertex


def fill(vertex, share):
    """Returns what `observe` needs to know."""
    installation = vertex.installation
    (folder := share / "2026").mkdir(parents=True)
    (share / "current").symlink_to(folder)
    (folder / "pets.md").write_text("# Pets\n\nDogs are welcome on a lead.")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    with zipfile.ZipFile(folder / "old.zip", "w") as archive:
        archive.writestr("urlaub.txt", "Alle Beschäftigten haben dreißig Tage Urlaub im Jahr.")
    for name in "hr/pay.txt", "drafts/plan.txt", "retracted.txt":
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(f"Annual leave, according to {name}.")
    access = AccessMap({folder.as_uri(): ("group:staff",), (folder / "hr").as_uri(): ("group:board",)})
    request = IndexRequest((str(share / "current"),), excluded=("drafts",), link_base="https://wiki.example")
    index_paths(installation, "drive", request, RunContext(print), access)
    delete_document(installation, "drive", document_id((folder / "retracted.txt").as_uri()))
    (folder / "hr").rename(folder / "people")
    index_paths(installation, "drive", request, RunContext(print))

    table = "# Leave\n\nStaff get 25 days of annual leave.\n\n| Years | Days |\n|---|---|\n| 5 | 28 |"
    files = {
        "leave": markdown(table) | record(team="hr", year=2026) | readable_by("everyone"),
        "board": pdf("The board meets.", "Directors get no annual leave.") | readable_by("group:board"),
        "gone": markdown("Annual leave is abolished.") | readable_by("everyone"),
    }
    uploads = vertex.create_store(files, chunking={"chunk_size": 100}, acl_enabled=True)
    vertex.call("DeleteDocument", name=f"{branch(uploads)}/documents/gone")
    records = vertex.create_records(
        {"r1": {"title": "Annual leave form", "price": 0.1, "odd": "a\0b\uffff0"}}
    )
    add_control(
        vertex, engine := create_engine(vertex, uploads), "synonyms", {"synonyms": ["holiday", "leave"]}
    )
    for store in "drive", uploads, records:
        embed_store(installation, store.rpartition("/")[2])

    accounts.set_users(installation, {"u1": ["staff"], "u2": ["board", "staff"]}, daily_searches=7)
    accounts.revoke_key(installation, accounts.create_key(installation, Role.FRONTEND))
    admin, reader = vertex.with_key("admin"), vertex.with_key("search", "u1", rate=5000)
    question = {"text": "How many days of annual leave do staff get?"}
    config, session = f"{uploads}/servingConfigs/x", f"{uploads}/sessions/-"
    answer = reader.call("AnswerQuery", serving_config=config, query=question, session=session)
    link = reader.call("CreateOriginalLink", name=f"{branch(uploads)}/documents/leave")
    source = {"document_id": "leave", "quotes": [{"text": "25 days"}]}
    admin.call(
        "CreatePinnedAnswer", parent=uploads, pinned_answer={"questions": [_PINNED], "sources": [source]}
    )
    expected = {"question": question["text"], "document_id": "leave", "must": ["25 days"]}
    admin.call("CreateTestQuestion", parent=uploads, test_question=expected)
    reader.search(uploads, _MISSED)
    vote = {
        "event_type": "add-feedback",
        "user_pseudo_id": "visitor",
        "attribution_token": answer.answer_query_token,
        "documents": [{"id": "leave"}],
        "attributes": {"answer": {"text": [answer.answer.answer_text]}},
        "feedback": {"feedback_type": "DISLIKE", "comment": "It is 28 after five years."},
    }
    reader.call("WriteUserEvent", parent=uploads, user_event=vote)
    installation.audit.flush()
    return {
        "admin": admin.key,
        "reader": reader.key,
        "engine": engine,
        "rated": uploads,
        "held": document_id((folder / "people/pay.txt").as_uri()),
        "answer": answer.answer.name,
        "link": link.url.removeprefix(vertex.url),
        "events": len(accounts.read_audit_log(installation, limit=1000)),
    }


def observe(vertex, known):
    """As JSON. It leaves out scores, orders and passages, which a later version may better."""
    admin, reader, seen = vertex.but(key=known["admin"]), vertex.but(key=known["reader"]), {}

    def ask(client, rpc, **fields):
        reply = seen[f"{rpc} {' '.join(fields.values())}"] = MessageToDict(client.call(rpc, **fields))
        return reply

    stores = [store["name"] for store in ask(admin, "ListDataStores", parent=LOCATION)["dataStores"]]
    for store in stores:
        ask(admin, "ListSchemas", parent=store)
        ask(admin, "GetStoreStatus", name=store)
        ask(admin, "ListOperations", name=store)
        ask(reader, "ListSessions", parent=store)
        for document in ask(admin, "ListDocuments", parent=branch(store))["documents"]:
            owner = admin.but(user="u2") if document["id"] in ("board", known.get("held")) else reader
            ask(owner, "GetDocument", name=document["name"])
            if "content" in document:
                ask(owner, "ListChunks", parent=document["name"])
    for owner in *stores, known["engine"]:
        for query in _QUERIES:
            seen[f"Search {owner} {query}"] = sorted(reader.ids(owner, query)), reader.warnings
    ask(admin, "GetEngine", name=known["engine"])
    ask(admin, "ListControls", parent=known["engine"])
    ask(admin, "ListServingConfigs", parent=known["engine"])
    ask(reader, "GetAnswer", name=known["answer"])
    if rated := known.get("rated"):  # Older formats had none of these.
        ask(admin, "ListPinnedAnswers", parent=rated)
        ask(admin, "ListTestQuestions", parent=rated)
        seen["pinned"] = reader.summary(rated, _PINNED).summary_text
        insights = admin.call("GetInsights", name=rated, days=_EVENT_DAYS)
        seen["votes"] = list(map(MessageToDict, insights.voted_down))
        seen["missed"] = [MessageToDict(own) for own in insights.unanswered if own.query == _MISSED]
    seen["link"] = requests.get(vertex.url + known["link"]).text

    installation = vertex.installation
    seen["keys"] = [
        (k.id, k.role, k.user_id, k.rate, k.revoke_time) for k in accounts.list_keys(installation)
    ]
    seen["users"] = [(u.id, u.groups, u.daily_searches) for u in accounts.list_users(installation)]
    seen["audit"] = accounts.read_audit_log(installation, limit=10_000)[: known["events"]]
    with installation.database.read() as connection:
        drive = data_stores.get(connection, "drive")
        seen["links"] = containers.link_targets(connection, drive)
        seen["sources"] = [
            vars(source) | {"marks": sources.marks_of(connection, source)}
            for source in sources.of(connection, drive)
        ]
        seen["holds"] = access_maps.of(connection, drive).holds
    seen["deletions"] = [state.deletions for state in source_states(installation)]
    return json.loads(json.dumps(seen, default=str))


def kept(now, before):
    """`now` without the fields that `before` lacks, since a later version may tell more."""
    if isinstance(now, dict) and isinstance(before, dict):
        return {name: kept(now.get(name), value) for name, value in before.items()}
    if isinstance(now, list) and isinstance(before, list) and len(now) == len(before):
        return list(map(kept, now, before))
    return now


def _anonymous(member):
    return None if member.name.endswith(".lock") else member.replace(uname="", gname="", deep=False)


if __name__ == "__main__":
    os.environ["LOGNAME"] = "operator"  # For the audit log.
    with (
        tempfile.TemporaryDirectory() as scratch,
        tarfile.open(FIXTURES / f"{HEAD}.tar.xz", "x:xz") as archive,
    ):
        with served(Path(scratch, "data")) as vertex:
            known = fill(vertex, Path(sys.argv[1]))
            Path(scratch, "seen.json").write_text(json.dumps([known, observe(vertex, known)], indent=1))
        for name in "data", "seen.json":
            archive.add(Path(scratch, name), name, filter=_anonymous)

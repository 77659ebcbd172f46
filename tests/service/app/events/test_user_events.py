"""UserEventService, through Google's client."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest
from google.api_core.exceptions import InvalidArgument, NotFound, PermissionDenied
from google.cloud import discoveryengine_v1
from sqlalchemy import select

from citewell.access.callers import OPERATOR
from citewell.app.admin.accounts import set_users
from citewell.app.admin.backups import back_up, restore
from citewell.app.events.insights import get_insights
from citewell.app.events.questions import list_questions
from citewell.app.events.user_events import remove_expired_events
from citewell_indexer.domain.controls import Target
from citewell_indexer.store import tables
from tests.helpers.harness import LOCATION, branch, index, markdown, readable_by, serving, store_name

LEAVE = markdown("# Leave\n\nAnnual leave is 25 days.") | readable_by("everyone")
PAY = markdown("# Pay\n\nSalaries are paid monthly.") | readable_by("group:board")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("events")


@pytest.fixture(scope="module")
def admin(tmp_path_factory, folder):
    with serving(tmp_path_factory.mktemp("data"), import_roots=[str(folder)]) as server:
        yield server.with_key("admin")


@pytest.fixture
def store(admin):
    return admin.create_store({"leave": LEAVE, "pay": PAY}, acl_enabled=True)


def service(client):
    return client.client(client.api.UserEventServiceClient)


def write(client, parent, **event):
    return service(client).write_user_event({"parent": parent, "user_event": {"user_pseudo_id": "v"} | event})


def click(*ids, **fields):
    return {"event_type": "view-item", "documents": [{"id": id} for id in ids], **fields}


def vote(kind="DISLIKE", comment="", **fields):
    return {
        "event_type": "add-feedback",
        "feedback": {"feedback_type": kind, "comment": comment},
        "search_info": {"search_query": "How long is leave?"},
        "documents": [{"id": "leave"}],
        "attributes": {"answer": {"text": ["It is 25 days."]}},
    } | fields


def purge(client, parent, test, force=True):
    return (
        service(client)
        .purge_user_events({"parent": parent, "filter": test, "force": force})
        .result()
        .purge_count
    )


def stored(admin, store):
    """Straight from the database, with nothing flushed."""
    with admin.installation.database.read() as connection:
        query = select(tables.events).where(tables.events.c.target == store[store.index("dataStores") :])
        return connection.execute(query.order_by("time")).all()


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


@pytest.mark.parametrize("rest", [False, True])
def test_clicks_that_are_written_or_collected_count_for_the_search_of_their_token(admin, store, rest):
    reader = admin.with_key("search", "ann").but(rest=rest, api=discoveryengine_v1)
    token = reader.search(store, "Annual  Leave").attribution_token
    reply = write(reader, store, **click("leave", attribution_token=token, session_id="s", tag_ids=["a"]))
    assert (reply.documents[0].joined, reply.user_info.user_id) == (True, "ann")
    assert reader.warned("UserEvent.tag_ids is not kept")
    assert [event.type for event in stored(admin, store)] == ["view-item"]
    name = f"{branch(store)}/documents/leave"
    pixel = {
        "eventType": "view-item",
        "userPseudoId": "v",
        "attributionToken": token,
        "documents": [{"name": name}],
    }
    for text in json.dumps(pixel), quote(json.dumps(pixel)):
        service(reader).collect_user_event({"parent": store, "user_event": text, "ets": 1})
    write(
        admin.with_key("search", "bob"), store, **click("leave", attribution_token=token)
    )  # Not his search.
    (top,) = admin.call("GetInsights", name=store).top_queries
    assert (top.query, top.search_count, top.click_count) == ("annual leave", 1, 3)


def test_a_reader_writes_as_nobody_else_and_cannot_tell_a_closed_document_from_none(admin, store):
    reader = admin.with_key("search", "ann")
    reply = write(
        reader, store, **vote(documents=[{"id": "pay"}, {"id": "none"}], user_info={"user_id": "bob"})
    )
    assert [document.joined for document in reply.documents] == [False, False]
    assert reader.warned("only a frontend or an admin key may name the user")
    write(admin.with_key("frontend"), store, **click("leave", user_info={"user_id": "bob"}))
    assert [(event.user_id, event.answer) for event in stored(admin, store)] == [("ann", ""), ("bob", "")]
    with pytest.raises(PermissionDenied):
        purge(reader, store, "*")


def test_bad_events_are_refused_by_name(admin, store):
    for event, cause in [
        ({"event_type": "clicked"}, "event_type is 'clicked'"),
        (click("leave", user_pseudo_id=""), "user_pseudo_id is empty"),
        (click("leave", user_pseudo_id="v" * 129), "Keep it to 128"),
        (click(), "needs documents"),
        (click(""), "entry of documents is empty"),
        (click(*map(str, range(101))), "Keep to 100"),
        ({"event_type": "search"}, "needs search_info.search_query"),
        (vote(comment="x" * 2001), "feedback.comment has 2,001"),
        (vote(event_type="view-item"), "needs the event_type add-feedback"),
        (click("leave", event_time=days_ago(91)), "kept for 90 days"),
    ]:
        with pytest.raises(InvalidArgument, match=cause):
            write(admin, store, **event)
    with pytest.raises(NotFound):
        write(admin, store_name("absent"), **click("leave"))
    for text, cause in (
        ("{", "not valid JSON"),
        ("%5B%5D", "must be a JSON object"),
        ('{"eventTime": 1}', "valid"),
    ):
        with pytest.raises(InvalidArgument, match=cause):
            service(admin).collect_user_event({"parent": store, "user_event": text})
    assert stored(admin, store) == []


def test_a_later_vote_replaces_the_earlier_and_a_session_gives_the_answer(admin, store):
    reader = admin.with_key("search", "ann")
    write(reader, store, **vote("LIKE"))
    write(reader, store, **vote("DISLIKE", "Out of date\0"))
    asking = {"serving_config": f"{store}/servingConfigs/x", "session": f"{store}/sessions/-"}
    reply = reader.call("AnswerQuery", query={"text": "How many days is annual leave?"}, **asking)
    about = {"session": reply.session.name, "answer_query_token": reply.answer_query_token}
    event = {
        "event_type": "add-feedback",
        "feedback": {"feedback_type": "DISLIKE", "conversation_info": about},
    }
    write(reader, store, **event)
    with pytest.raises(NotFound):
        write(admin.with_key("search", "bob"), store, **event)
    found = admin.call("GetInsights", name=store)
    assert found.voted_up_count == 0
    assert [(own.question, own.answer, own.comment, own.sources[0].title) for own in found.voted_down] == [
        ("How many days is annual leave?", reply.answer.answer_text, "", "Leave"),
        ("How long is leave?", "It is 25 days.", "Out of date\0", "Leave"),
    ]


@pytest.mark.parametrize("rest", [False, True])
def test_an_import_keeps_the_good_events_and_can_be_repeated(admin, store, rest):
    when = {"user_pseudo_id": "v", "event_time": days_ago(2)}
    search = {"event_type": "search", "search_info": {"search_query": "Parking"}}
    events = [click("leave", **when), click("none", **when), click(**when), search | when]
    for _ in range(2):
        operation = service(admin.but(rest=rest)).import_user_events(
            {"parent": store, "inline_source": {"user_events": events}}
        )
    result = operation.result()
    assert (result.joined_events_count, result.unjoined_events_count, operation.metadata.failure_count) == (
        2,
        1,
        1,
    )
    assert result.error_samples[0].message.startswith("user_events[2]: A view-item event needs documents")
    assert admin.call("GetOperation", name=operation.operation.name).done
    assert len(stored(admin, store)) == 3
    assert [day.search_count for day in admin.call("GetInsights", name=store, days=3).days] == [1, 0, 0]


def test_events_are_imported_from_files_and_joined_by_uri(admin, folder):
    (page := folder / "leave.md").write_text("Annual leave is 25 days.")
    index(admin.installation, "files", page)
    event = {"eventType": "view-item", "userPseudoId": "v", "documents": [{"uri": f"{page.as_uri()}#top"}]}
    lines = f"{json.dumps(event)}\r\n\r\n{{\r\n" + '{"colour": 1}'
    (folder / "day 1%20.jsonl").write_text(lines, encoding="utf-8-sig")

    def imported(*uris):
        request = {"parent": store_name("files"), "gcs_source": {"input_uris": uris}}
        return service(admin).import_user_events(request).result()

    result = imported(f"{folder.as_uri()}/*.jsonl", f"{folder.as_uri()}/*.json")
    assert (result.joined_events_count, result.unjoined_events_count) == (1, 0)
    causes = "line 3: It is not valid JSON", "line 4: UserEvent has no field", "No file has such a name"
    assert [cause in own.message for cause, own in zip(causes, result.error_samples, strict=True)] == [
        True
    ] * 3
    with pytest.raises(PermissionDenied, match="CITEWELL_IMPORT_ROOTS"):
        imported((folder.parent / "other.jsonl").as_uri())


def test_a_purge_removes_what_its_filter_names_and_such_searches(admin, store):
    ann = admin.with_key("search", "ann")
    ann.search(store, "leave")
    admin.search(store, "pay")
    write(ann, store, **click("leave"))
    write(admin, store, **vote(user_pseudo_id='a "b"'))
    for days in 1, 5, 40:
        write(admin, store, **click("leave", event_time=days_ago(days)))
    assert purge(admin, store, "*", force=False) == 4
    assert admin.warned("only counted")
    for test in (
        "",
        "userId = ann",
        'userId = ""',
        'colour = "x"',
        'eventTime > "soon"',
        'userId = "a" OR userId = "b"',
    ):
        with pytest.raises(InvalidArgument, match="filter"):
            purge(admin, store, test)
    assert purge(admin, LOCATION, 'userId = "nobody"') == 0
    assert purge(admin, store, 'userId = "ann"') == 1
    assert [top.query for top in admin.call("GetInsights", name=store).top_queries] == ["pay"]
    assert purge(admin, store, r'eventType = "add-feedback" AND userPseudoId = "a \"b\""') == 1
    period = f'eventTime > "{days_ago(6):%FT%TZ}" eventTime < "{days_ago(2):%FT%TZ}"'
    assert purge(admin.but(rest=True), store, period) == 1
    assert purge(admin, store, "*") == 1
    assert len(stored(admin, store)) == 1


def test_events_go_with_their_document_user_and_store_but_outlast_a_new_version(admin, store):
    set_users(admin.installation, {"cat": [], "dan": []})
    cat = admin.with_key("search", "cat")
    write(admin, store, **vote())
    write(admin, store, **click("pay"))
    write(admin, LOCATION, **vote(documents=[{"name": f"{branch(store)}/documents/pay"}]))
    admin.import_documents(store, [{"id": "leave", **LEAVE, **markdown("Annual leave is 28 days.")}])
    write(cat, store, **click("leave"))
    cat.search(store, "leave")
    set_users(admin.installation, {"dan": []}, prune=True)
    found = admin.call("GetInsights", name=store)
    assert (len(stored(admin, store)), found.voted_down_count, len(found.top_queries)) == (2, 2, 0)
    admin.call("DeleteDocument", name=f"{branch(store)}/documents/leave")
    assert [event.type for event in stored(admin, store)] == ["view-item"]
    admin.search(store, "pay")
    admin.call("DeleteDataStore", name=store)
    admin.call(
        "CreateDataStore",
        parent=LOCATION,
        data_store_id=store.rpartition("/")[2],
        data_store={"display_name": "A"},
    )
    found = admin.call("GetInsights", name=store)
    assert (stored(admin, store), found.voted_down_count, len(found.top_queries)) == ([], 0, 0)


def test_a_backup_carries_everything_and_what_is_past_its_time_is_removed(admin, store, reopen, tmp_path):
    search = {"event_type": "search", "user_pseudo_id": "v", "search_info": {"search_query": "old"}}
    events = [search | {"event_time": days_ago(days)} for days in (3, 9, 20)]
    service(admin).import_user_events({"parent": store, "inline_source": {"user_events": events}})
    write(admin, store, **vote())
    admin.search(store, "leave")
    admin.call("CreateTestQuestion", parent=store, test_question={"question": "Why?", "document_id": "pay"})
    before = get_insights(admin.installation, OPERATOR, target := Target(store.rpartition("/")[2]))
    back_up(admin.installation, tmp_path / "backup")
    with reopen() as restored:
        restore(restored, tmp_path / "backup")
        after = get_insights(restored, OPERATOR, target)
        assert (after.days, after.top_queries) == (before.days, [("old", 3, 0), ("leave", 1, 0)])
        assert [own.id for own in (*after.voted_down[0].sources, *after.never_found)] == ["leave", "pay"]
        assert list_questions(restored, target.id)[0][0].question == "Why?"
    with reopen(event_days=7) as shorter:
        while not remove_expired_events(shorter):
            pass
    with reopen() as restored:
        assert get_insights(restored, OPERATOR, target).top_queries == [("leave", 1, 0), ("old", 1, 0)]
        with restored.database.read() as connection:
            assert min(connection.scalars(select(tables.events.c.time))) > days_ago(7)


def test_an_admin_who_reads_as_a_user_gets_no_closed_words_from_votes_pins_or_the_test_set(admin):
    closed = markdown("# Merger\n\nThe price is 9 million.") | readable_by("group:board")
    store = admin.create_store({"leave": LEAVE, "deal": closed}, acl_enabled=True)
    said = {"documents": [{"id": "deal"}], "attributes": {"answer": {"text": ["It is 9 million."]}}}
    write(admin, store, **vote(comment="Not 8 million?", **said))
    write(admin, store, **vote(comment="Too few", user_pseudo_id="other"))
    admin.call("CreateTestQuestion", parent=store, test_question={"question": "Why?", "document_id": "deal"})
    picked = {
        "questions": ["What is it worth?"],
        "sources": [{"document_id": "deal", "quotes": [{"text": "9"}]}],
    }
    name = admin.call("CreatePinnedAnswer", parent=store, pinned_answer=picked).name

    def seen(client):
        replies = [client.call("GetInsights", name=store), client.call("GetPinnedAnswer", name=name)]
        replies += [client.call(rpc, parent=store) for rpc in ("ListPinnedAnswers", "ListTestQuestions")]
        replies += [
            client.call("ExportInsights", name=store, list=own) for own in ("voted-down", "never-found")
        ]
        return ["Merger" in str(reply) or "million" in str(reply) for reply in replies]

    outsider = admin.but(user="ann")
    assert (seen(admin), seen(outsider)) == ([True] * 6, [False] * 6)
    assert {own.comment for own in outsider.call("GetInsights", name=store).voted_down} == {"", "Too few"}
    with pytest.raises(NotFound, match="has no document 'deal'"):
        outsider.call("CreatePinnedAnswer", parent=store, pinned_answer=picked | {"questions": ["Cost?"]})
    with pytest.raises(InvalidArgument):
        outsider.call("UpdatePinnedAnswer", pinned_answer={"name": name})
    assert "9 million" in admin.call("GetPinnedAnswer", name=name).answer
    admin.call("DeleteDocument", name=f"{branch(store)}/documents/deal")
    assert (seen(admin)[1], seen(outsider)) == (True, [False] * 6)


def test_an_accent_counts_the_same_however_it_is_encoded(admin, store):
    for query in "caf\u00e9", "Cafe\u0301":
        admin.search(store, query)
    assert [own.search_count for own in admin.call("GetInsights", name=store).top_queries] == [2]

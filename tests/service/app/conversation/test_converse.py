"""ConverseConversation and conversations, and the filters that they share with sessions."""

import pytest
from google.api_core.exceptions import FailedPrecondition, InvalidArgument, MethodNotImplemented, NotFound
from google.auth.credentials import AnonymousCredentials
from google.cloud import discoveryengine_v1
from langchain_google_community import VertexAIMultiTurnSearchRetriever

from citewell_indexer.store.tables import turns
from tests.helpers.harness import branch, markdown, plain, readable_by, record
from tests.helpers.policies import CONTRACTORS, LEAVE, POLICIES, QUESTION, STORE

FOLLOW_UP = "And contractors?"


def service(server):
    return server.client(server.api.ConversationalSearchServiceClient)


def converse(client, name, question=QUESTION, **fields):
    return client.converse_conversation({"name": name, "query": {"input": question}, **fields})


def texts(conversation):
    return [own.user_input.input or own.reply.summary.summary_text for own in conversation.messages]


def test_the_calls_of_googles_multi_turn_sample(vertex):
    untitled = {"title-only": plain("Nothing here.") | record(title="Annual leave for employees")}
    store, client = vertex.create_store(POLICIES | untitled), service(vertex.but(api=discoveryengine_v1))
    name = client.create_conversation(parent=store, conversation=discoveryengine_v1.Conversation()).name
    options = {
        "serving_config": f"{store}/servingConfigs/default_config",
        "summary_spec": {"summary_result_count": 3, "include_citations": True},
    }
    first, second = (converse(client, name, question, **options) for question in (QUESTION, FOLLOW_UP))
    assert f"{LEAVE} [" in first.reply.summary.summary_text
    assert CONTRACTORS in second.reply.summary.summary_text
    assert len(first.search_results) == 4
    for result in first.search_results:
        derived = result.document.derived_struct_data
        assert "link" in derived
        assert derived["snippets"][0]["snippet"]
        assert derived["extractive_answers"][0]["content"]
        assert derived["extractive_answers"][0]["pageNumber"] == ""
    replies = [own.reply.summary.summary_text for own in (first, second)]
    assert texts(second.conversation) == [QUESTION, replies[0], FOLLOW_UP, replies[1]]
    assert client.get_conversation(name=name) == second.conversation
    assert list(client.list_conversations(parent=store)) == [second.conversation]
    assert not list(client.list_sessions(parent=store))
    client.delete_conversation(name=name)
    with pytest.raises(NotFound):
        converse(client, name)


def test_langchain_keeps_to_its_conversation(server, handbook):
    class Retriever(VertexAIMultiTurnSearchRetriever):
        @property
        def client_options(self):
            return {"api_endpoint": server.address}

    client = service(server.but(api=discoveryengine_v1))
    name = client.create_conversation(parent=handbook, conversation={"user_pseudo_id": "a"}).name
    retriever = Retriever(
        project_id="p",
        data_store_id="handbook",
        conversation_id=name.rpartition("/")[2],
        credentials=AnonymousCredentials(),
    )
    retriever._client = client  # Its own would insist on TLS.
    first = retriever.invoke("How many weeks of parental leave can I take?")[0]
    assert "16 weeks" in first.page_content
    assert first.metadata["source"].endswith("leave.pdf3")
    assert len(client.get_conversation(name=name).messages) == 2


def test_a_conversation_starts_from_earlier_questions(quoting):
    user = quoting.with_key("search", "starter")
    earlier = [{"user_input": {"input": QUESTION}}, {"reply": {"summary": {"summary_text": "Made up."}}}]
    start = {"user_pseudo_id": "visitor", "messages": earlier}
    response = converse(service(user), f"{STORE}/conversations/-", FOLLOW_UP, conversation=start)
    assert user.warned("replies in conversation.messages")
    assert CONTRACTORS in response.reply.reply
    assert texts(response.conversation) == [QUESTION, FOLLOW_UP, response.reply.reply]
    assert response.conversation.user_pseudo_id == "visitor"


def test_a_completed_conversation_takes_no_question(vertex):
    store, client = vertex.create_store(POLICIES), service(vertex)
    done, running = (converse(client, f"{store}/conversations/-").conversation for _ in range(2))
    done.state = "COMPLETED"
    done = client.update_conversation(conversation=done)
    assert done.end_time
    assert not vertex.warnings
    for state, expected in ("COMPLETED", done), ('"IN_PROGRESS"', running):
        assert list(client.list_conversations({"parent": store, "filter": f"state = {state}"})) == [expected]
    with pytest.raises(FailedPrecondition, match="COMPLETED"):
        converse(client, done.name)
    client.update_conversation(conversation={"name": done.name}, update_mask={"paths": ["state"]})
    assert len(converse(client, done.name).conversation.messages) == 4


def test_a_conversation_is_its_owners_and_no_session(quoting):
    owner, other = (service(quoting.with_key("search", user)) for user in ("one", "two"))
    name = converse(owner, f"{STORE}/conversations/-").conversation.name
    for attempt in (
        lambda: other.get_conversation(name=name),
        lambda: other.update_conversation(conversation={"name": name, "state": "COMPLETED"}),
        lambda: other.delete_conversation(name=name),
        lambda: converse(other, name),
        lambda: owner.get_session(name=name.replace("conversations", "sessions")),
    ):
        with pytest.raises(NotFound):
            attempt()
    assert not list(other.list_conversations(parent=STORE))


def test_a_reply_goes_with_its_document(quoting):
    secret = "Employees get 77 days of annual leave."
    store = quoting.create_store({"a": markdown(secret) | readable_by("user:u")}, acl_enabled=True)
    client, document = service(quoting.with_key("search", "u")), f"{branch(store)}/documents/a"
    name = converse(client, f"{store}/conversations/-").conversation.name

    def shown():
        return [
            secret in str(own)
            for own in (client.get_conversation(name=name), *client.list_conversations(parent=store))
        ]

    assert shown() == [True, True]
    quoting.documents.update_document(
        document={"name": document} | readable_by("user:v"), update_mask={"paths": ["acl_info"]}
    )
    assert shown() == [False, False]
    quoting.documents.delete_document(name=document)
    with quoting.installation.database.read() as connection:
        assert secret not in str(connection.execute(turns.select()).all())


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"question": " "}, "query.input is empty"),
        ({"serving_config": f"{STORE}-other/servingConfigs/x"}, "Use one"),
        ({"filter": "year >"}, "filter has"),
        ({"conversation": {"user_pseudo_id": "a" * 129}}, "user_pseudo_id"),
    ],
)
def test_a_bad_request_starts_no_conversation(quoting, fields, cause):
    client = service(quoting.with_key("search", "clumsy"))
    with pytest.raises(InvalidArgument, match=cause):
        converse(client, f"{STORE}/conversations/-", **fields)
    assert not list(client.list_conversations(parent=STORE))


def test_sessions_are_filtered_and_updated_as_in_googles_samples(vertex):
    store, client = vertex.create_store(), service(vertex.but(api=discoveryengine_v1))
    given = {"user_pseudo_id": "a", "display_name": 'Q "1" AND 2'}, {"user_pseudo_id": "b", "is_pinned": True}
    first, second = (client.create_session(parent=store, session=own) for own in given)
    state = {"name": first.name, "state": "IN_PROGRESS"}
    assert client.update_session(session=state, update_mask={"paths": ["state"]}) == first

    def listed(test):
        return list(client.list_sessions({"parent": store, "filter": test, "order_by": "update_time"}))

    assert listed('state="IN_PROGRESS"') == [first, second]
    assert listed("userPseudoId=b AND state = IN_PROGRESS") == listed("is_pinned=true") == [second]
    assert listed(r'display_name = "Q \"1\" AND 2"') == [first]
    assert listed(f'create_time > "{first.start_time.isoformat()}"') == [second]
    assert listed('user_pseudo_id = ""') == []
    for test in "state = DONE", "create_time > soon":
        with pytest.raises(InvalidArgument, match="filter"):
            listed(test)
    for test in "labels:hidden", "is_pinned=true OR state=IN_PROGRESS", "state > IN_PROGRESS":
        with pytest.raises(MethodNotImplemented, match="filter"):
            listed(test)

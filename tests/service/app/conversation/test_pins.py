"""Pinned answers, through the server."""

import pytest
from google.api_core.exceptions import AlreadyExists, FailedPrecondition, InvalidArgument, NotFound
from hypothesis import given
from hypothesis import strategies as st

from citewell import Client
from citewell.access.callers import OPERATOR
from citewell.answers.pinned.claims import written_claims
from citewell.answers.summary.citations import plain_text
from citewell.api.mcp import tools
from citewell_proto.v1.pinned_answer_service_pb2 import PinnedAnswer
from tests.helpers.harness import LOCATION, branch, markdown, readable_by, record
from tests.helpers.policies import anthropic_client, asking, open_ai

QUESTION, PARAPHRASE = "How much annual leave do I get?", "how much vacation do we get"
DAYS = "Employees get 25 days of annual leave."
WRITTEN = f"{DAYS} Ask Zoë’s team for more:\n\n- by mail\n- or  in person"
FILLER = "\n\n".join(f"Desk number {n} is cleaned once a week by the night staff." for n in range(12))
TABLE = "| City | Limit |\n|---|---|\n| Paris | 180 |\n| Oslo | 210 |"


def handbook(intro="Welcome.", days=DAYS, heading="Allowance"):
    return markdown(
        f"# Handbook\n\n{intro}\n\n{FILLER}\n\n## {heading}\n\n{FILLER}\n\n{days}\n\n## Hotels\n\n{TABLE}"
    )


def pin(server, store, question=QUESTION, **fields):
    return server.call("CreatePinnedAnswer", parent=store, pinned_answer={"questions": [question], **fields})


def picked(text=DAYS, document="handbook"):
    return {"sources": [{"document_id": document, "quotes": [{"text": text}]}]}


def replace_document(server, store, document, id="handbook"):
    server.documents.update_document({"document": {"name": f"{branch(store)}/documents/{id}", **document}})


def pinned_claims(server, store, query=QUESTION, **fields):
    request = {"serving_config": f"{store}/servingConfigs/default_config", "query": query, **fields}
    parts = server.call("StreamAnswerWithEvidence", **request)
    return [part.claim for part in parts if part.claim.pinned]


def state(server, made):
    return PinnedAnswer.State.Name(server.call("GetPinnedAnswer", name=made.name).state)


@pytest.mark.parametrize("which", ["quoting", "writing"])
def test_a_paraphrase_gets_it_word_for_word_on_every_interface(which, request, backends):
    server = request.getfixturevalue(which)
    store = server.create_store({"handbook": handbook(), "old": "# Old\n\nHow much vacation? 20 days."})
    store_id, config = store.rpartition("/")[2], f"{store}/servingConfigs/default_config"
    pin(server, store, written_answer=WRITTEN, sources=[{"document_id": "handbook"}])
    assert server.warned("has no citation")
    marked = WRITTEN.replace(DAYS, f"{DAYS} [1]")

    found = server.search(store, QUESTION, {"summary_spec": {"include_citations": True}})
    (citation,) = found.summary.summary_with_metadata.citation_metadata.citations
    assert found.results[citation.sources[0].reference_index].id == "handbook"
    assert server.summary(store, PARAPHRASE).summary_text == WRITTEN
    answer = server.call("AnswerQuery", serving_config=config, query={"text": PARAPHRASE}).answer
    assert answer.answer_text == WRITTEN
    claims = pinned_claims(server, store, PARAPHRASE)
    assert "".join(claim.before + claim.text + claim.after for claim in claims) == WRITTEN
    assert [evidence.text for claim in claims for evidence in claim.evidence] == [DAYS]
    assert not any(claim.unsupported for claim in claims)
    chat = asking(PARAPHRASE, store_id)
    assert open_ai(server).chat.completions.create(**chat).choices[0].message.content == marked
    assert "".join(block.text for block in anthropic_client(server).messages.create(**chat).content) == marked
    told = tools.answer(tools.Use(server.installation, OPERATOR, store_id), tools.Question(query=PARAPHRASE))
    assert (told.answer, told.skipped_reasons) == (marked, [])
    with Client(server.address, key=server.key, store=store_id) as client:
        summary = client.search(PARAPHRASE, summary=True).summary
    assert (summary.pinned, summary.claims[0].evidence[0].document_id) == (True, "handbook")
    assert not backends.prompts


def test_other_questions_and_follow_ups_get_the_ordinary_answer(server):
    store = server.create_store({"handbook": handbook()})
    pin(server, store, written_answer="25.")
    pin(server, store, "How do I book it?", written_answer="Online.")
    assert pinned_claims(server, store, earlier_turns=[{"question": "Who cleans the desks?"}])
    assert not pinned_claims(server, store, "How much annual leave do contractors get?")
    assert not pinned_claims(
        server, store, "How do I book it?", earlier_turns=[{"question": "Is there a gym?"}]
    )


def test_a_picked_row_comes_with_its_heading_and_header(vertex):
    store = vertex.create_store({"handbook": handbook()})
    made = pin(vertex, store, "What is the hotel limit in Oslo?", **picked("Oslo"))
    assert made.answer == "Hotels:\n\n| City | Limit |\n|---|---|\n| Oslo | 210 |"
    assert vertex.summary(store, "Oslo hotel limit").summary_text == made.answer


def test_a_source_that_is_no_result_is_numbered_after_the_results(server):
    store = server.create_store({"handbook": handbook(), "a": "Zebras graze.", "b": "Zebras bolt."})
    pin(server, store, "zebras", **picked())
    summary = server.summary(store, "zebras", include_citations=True, summary_result_count=1)
    assert summary.summary_text.endswith(f"{DAYS} [3]")
    assert summary.summary_with_metadata.references[2].title == "Handbook"


@pytest.mark.parametrize(
    ("edit", "expected", "is_served"),
    [
        ({}, "CURRENT", True),
        ({"intro": "Welcome to all who are new here."}, "SOURCE_EDITED", True),
        ({"days": DAYS.replace("25", "28")}, "SOURCE_CHANGED", False),
        ({"days": f"{DAYS} That ended in 2024."}, "SOURCE_CHANGED", False),
        ({"heading": "Old rules"}, "SOURCE_CHANGED", False),
    ],
)
@pytest.mark.parametrize(
    "content", [picked(), {"written_answer": DAYS, "sources": [{"document_id": "handbook"}]}]
)
def test_it_is_flagged_when_its_source_changes(server, content, edit, expected, is_served):
    store = server.create_store({"handbook": handbook()})
    made = pin(server, store, **content)
    replace_document(server, store, handbook(**edit))
    claims = pinned_claims(server, store)
    assert (state(server, made), bool(claims)) == (expected, is_served)
    for evidence in (evidence for claim in claims for evidence in claim.evidence):
        passage = server.call("GetPassage", name=evidence.document, start=evidence.start, end=evidence.end)
        assert passage.text == DAYS


def test_confirming_serves_it_again_unless_its_words_are_gone(vertex):
    store = vertex.create_store({"handbook": handbook()})
    made = pin(vertex, store, **picked())
    replace_document(vertex, store, handbook(days=f"{DAYS} Book it early."))
    assert vertex.call("UpdatePinnedAnswer", pinned_answer={"name": made.name}).answer == made.answer
    assert (state(vertex, made), bool(pinned_claims(vertex, store))) == ("CURRENT", True)
    replace_document(vertex, store, handbook(days="Leave is unlimited."))
    with pytest.raises(InvalidArgument, match="does not have the words"):
        vertex.call("UpdatePinnedAnswer", pinned_answer={"name": made.name})
    vertex.documents.delete_document(name=f"{branch(store)}/documents/handbook")
    assert (state(vertex, made), pinned_claims(vertex, store)) == ("SOURCE_REMOVED", [])
    vertex.call("DeletePinnedAnswer", name=made.name)
    assert not vertex.call("ListPinnedAnswers", parent=store).pinned_answers


def test_only_those_who_may_read_its_sources_get_it(quoting):
    documents = {
        "handbook": handbook() | readable_by("group:hr user:u1"),
        "open": markdown("Ask us.") | readable_by("everyone"),
    }
    store = quoting.create_store(documents, acl_enabled=True)

    def answer_for(user):
        return "".join(claim.text for claim in pinned_claims(quoting.with_key("search", user), store))

    with pytest.raises(InvalidArgument, match="access control"):
        pin(quoting, store, written_answer="Plenty.")
    pin(
        quoting,
        store,
        written_answer="Plenty.",
        sources=[{"document_id": "handbook"}, {"document_id": "open"}],
    )
    assert [answer_for(user) for user in ("u1", "u2", "")] == ["Plenty.", "", ""]
    pin(quoting, store, written_answer="Some.", readers=["everyone"])
    pin(
        quoting,
        store,
        written_answer="Lots.",
        sources=[{"document_id": "open"}],
        readers=["user:u3, group:x"],
    )
    assert [answer_for(user) for user in ("u1", "u2", "u3", "")] == ["Plenty.", "Some.", "Lots.", ""]
    replace_document(quoting, store, handbook() | readable_by("group:hr"))
    assert answer_for("u1") == "Some."


@pytest.mark.parametrize(
    "text", ["group:hr; user:u1", "group:hr;user:u1", "group:hr user:u1", "group:hr, user:u1,"]
)
def test_its_readers_are_read_as_in_a_map(server, text):
    store = server.create_store(acl_enabled=True)
    assert pin(server, store, written_answer="Plenty.", readers=[text]).readers == ["group:hr", "user:u1"]


def test_filters_apply_to_its_sources_and_engines_have_their_stores_pins(server):
    store = server.create_store(
        {"handbook": handbook() | record(site="Oslo"), "b": markdown("B") | record(site="Rome")}
    )
    other = server.create_store({"handbook": "Another book."})
    pin(server, store, **picked())
    pin(server, store, "Who cleans?", written_answer="The night staff.")
    assert pinned_claims(server, store, filter='site: ANY("Oslo")')
    assert not pinned_claims(server, store, filter='site: ANY("Rome")')
    assert not pinned_claims(server, store, "Who cleans?", filter='site: ANY("Rome")')
    ids = [own.rpartition("/")[2] for own in (other, store)]
    server.call(
        "CreateEngine", parent=LOCATION, engine_id=ids[0], engine={"display_name": "E", "data_store_ids": ids}
    )
    claims = pinned_claims(server, f"{LOCATION}/engines/{ids[0]}")
    assert f"/{ids[1]}/" in claims[-1].evidence[0].document


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({}, InvalidArgument, "Either write"),
        ({"written_answer": "Yes."} | picked(), InvalidArgument, "Either write"),
        ({"written_answer": "25 days [1]."}, InvalidArgument, "square brackets"),
        ({"written_answer": "x" * 5001}, InvalidArgument, "5,000"),
        ({"written_answer": "Yes.", "readers": ["group:hr"]}, FailedPrecondition, "no access control"),
        ({"written_answer": "Yes.", "readers": ["hr"]}, InvalidArgument, "no reader"),
        (picked(document="other"), NotFound, "no document"),
        (picked("Hotels"), InvalidArgument, "apart from headings"),
        ({"written_answer": "Yes.", "question": "???"}, InvalidArgument, "needs a word"),
        ({"written_answer": "Yes.", "question": "when's payday"}, AlreadyExists, "already for"),
    ],
)
def test_a_bad_pin_is_refused_with_its_cause(server, fields, error, message):
    store = server.create_store({"handbook": handbook()})
    pin(server, store, "When is payday?", written_answer="The 25th.")
    with pytest.raises(error, match=message):
        pin(server, store, **fields)


@given(
    st.lists(
        st.sampled_from(
            [
                "Yes.",
                "Dr. Ng",
                "好。",
                "é",
                " ",
                "  ",
                "\n",
                "\n\n",
                "- ",
                "1. ",
                "|",
                " |",
                "```",
                "# ",
                "\t",
            ]
        )
    )
)
def test_the_claims_of_a_written_answer_add_up_to_it(parts):
    answer = "".join(["A", *parts, "z"])
    assert plain_text(written_claims(answer, [], None, pytest.fail)) == answer

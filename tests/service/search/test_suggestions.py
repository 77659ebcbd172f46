"""Spelling correction and CompleteQuery."""

import pytest
from google.api_core.exceptions import InvalidArgument, MethodNotImplemented


@pytest.fixture(scope="module")
def store(server):
    return server.create_store(
        {
            "a": "Reimbursement of travel expenses takes a week. Travel insurance is included.",
            "b": "Travel expenses need receipts. Part XK4471 goes on the form.",
            "c": "The trainee handbook covers Kündigung.",
        }
    )


@pytest.mark.parametrize(
    ("query", "corrected"),
    [
        ("reimbursemnt of expneses?", "reimbursement of expenses?"),
        ("Recepts", "Receipts"),
        ("receipt", ""),
        pytest.param("farm", "", marks=pytest.mark.model),
        ("XK4472", ""),
        ("TRAVL", ""),
        ("travl.pdf", ""),
        ('"travl"', ""),
        ("zzzzqq", ""),
    ],
)
def test_only_misspelt_words_are_corrected(vertex, store, query, corrected):
    assert vertex.search(store, query).corrected_query == corrected


def test_the_mode_decides_which_query_is_searched(vertex, store):
    assert vertex.ids(store, "handbok") == ["c"]
    response = vertex.search(store, "handbok", spell_correction_spec={"mode": "SUGGESTION_ONLY"})
    assert (response.corrected_query, response.total_size) == ("handbook", 0)


def test_completions_are_phrases_of_the_store(vertex, store):
    client = vertex.client(vertex.api.CompletionServiceClient)
    assert vertex.complete(store, "tra") == ["travel", "trainee"]
    assert vertex.complete(store, "Travel e") == ["Travel expenses"]
    assert vertex.complete(store, "my travel i") == []
    reply = client.complete_query(
        {"data_store": store, "query": "my travel i", "include_tail_suggestions": True}
    )
    assert [own.suggestion for own in reply.query_suggestions] == ["my travel insurance"]
    assert reply.tail_match_triggered


def test_completions_from_fields(vertex):
    schema = {"properties": {"name": {"type": "string", "completable": True}}}
    records = {"a": {"name": "Desk lamp", "note": "Lampshade"}, "b": {"name": "Lamp oil"}}
    store = vertex.create_records(records, starting_schema={"struct_schema": schema})
    assert vertex.complete(store, "lam", query_model="document-completable") == ["Lamp oil", "Desk lamp"]


def test_what_cannot_be_completed(vertex, store):
    with pytest.raises(MethodNotImplemented, match="search-history"):
        vertex.complete(store, "a", query_model="search-history")
    with pytest.raises(InvalidArgument, match="128"):
        vertex.complete(store, "a" * 129)

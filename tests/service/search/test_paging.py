import pytest
from google.api_core.exceptions import InvalidArgument


@pytest.fixture(scope="module")
def store(server):
    documents = {f"d{n:03}": ("A crane." if n < 60 else "A ladder.") + " Yard." * (n % 3) for n in range(120)}
    return server.create_store(documents, chunking={})


@pytest.mark.parametrize("mode", ["DOCUMENTS", "CHUNKS"])
@pytest.mark.parametrize("size", [50, 0])
def test_sixty_matches_come_as_fifty_and_ten(vertex, store, mode, size):
    spec = {"search_result_mode": mode}
    first = vertex.search(store, "crane", spec, page_size=size)
    second = vertex.search(store, "crane", spec, page_size=size, page_token=first.next_page_token)
    assert (len(first.results), len(second.results), second.next_page_token) == (50, 10, "")
    assert first.total_size == second.total_size == 60
    assert len({result.id for result in [*first.results, *second.results]}) == 60


def test_the_clients_iterator_ends_and_keeps_the_order(vertex, store):
    request = {"serving_config": f"{store}/servingConfigs/default_search", "query": "crane", "page_size": 6}
    assert [result.id for result in vertex.searches.search(request)] == vertex.ids(
        store, "crane", page_size=100
    )


def test_an_empty_query_browses_and_a_page_holds_a_hundred_at_most(vertex, store):
    response = vertex.search(store, "", page_size=500)
    assert (len(response.results), response.total_size) == (100, 120)
    assert vertex.warned("page_size")


def test_offsets(vertex, store):
    everything = vertex.ids(store, "crane", page_size=100)
    assert vertex.ids(store, "crane", offset=55) == everything[55:]
    beyond = vertex.search(store, "crane", offset=2**31 - 1)
    assert (len(beyond.results), beyond.total_size, beyond.next_page_token) == (0, 60, "")
    token = vertex.search(store, "crane", offset=3, page_size=2).next_page_token
    assert vertex.ids(store, "crane", offset=40, page_size=4, page_token=token) == everything[5:9]


def test_a_token_belongs_to_its_request(vertex, store):
    token = vertex.search(store, "crane", page_size=1).next_page_token
    listing = vertex.documents.list_documents(parent=f"{store}/branches/0").next_page_token
    for where, query, spec, used in [
        (store, "ladder", None, token),
        (store, "crane", {"search_result_mode": "CHUNKS"}, token),
        (vertex.create_store(), "crane", None, token),
        (store, "crane", None, listing),
        (store, "crane", None, "not a token ü"),
    ]:
        with pytest.raises(InvalidArgument, match=r"page_token.*leave it out"):
            vertex.search(where, query, spec, page_token=used)

import pytest
from google.api_core.exceptions import InvalidArgument

from citewell_indexer.models.tokens import token_counter
from tests.helpers.harness import branch, markdown, pdf

CHUNKS = {"search_result_mode": "CHUNKS"}
GUIDE = "# Guide\n\n" + "\n\n".join(f"## Step {n}\n\nTighten bolt{n} by hand." for n in range(1, 10))
LONG = "# Plant\n\n## Pumps\n\n" + " ".join(f"Pump number {n} feeds the northern tank." for n in range(150))


@pytest.fixture(scope="module")
def store(server):
    guide = markdown(GUIDE) | {"struct_data": {"uri": "https://wiki.example/guide", "year": 2024}}
    return server.create_store(
        {"guide": guide, "paged": pdf("Gaskets wear out.", "Replace them.")}, chunking={}
    )


def in_order(response):
    return sorted((result.chunk for result in response.results), key=lambda chunk: int(chunk.id[1:]))


@pytest.mark.parametrize("mode", ["SEARCH_RESULT_MODE_UNSPECIFIED", "DOCUMENTS"])
def test_documents_are_the_default(vertex, store, mode):
    (result,) = vertex.search(store, "tighten", {"search_result_mode": mode}).results
    assert (result.id, result.document.id, "chunk" in result) == ("guide", "guide", False)
    assert result.document.name == f"{store}/branches/0/documents/guide"
    assert result.document.struct_data["year"] == 2024


def test_a_chunk_result(vertex, store):
    result = vertex.search(store, "bolt5", CHUNKS).results[0]
    chunk, metadata = result.chunk, result.chunk.document_metadata
    assert "document" not in result
    assert (chunk.id, chunk.name) == ("c5", f"{store}/branches/0/documents/guide/chunks/c5")
    assert chunk.content == "Step 5\n\nTighten bolt5 by hand."
    assert (metadata.title, metadata.uri, metadata.struct_data["year"]) == (
        "Guide",
        "https://wiki.example/guide",
        2024,
    )
    assert "page_span" not in chunk
    assert "chunk_metadata" not in chunk


def test_chunks_are_counted_and_scored(vertex, store):
    response = vertex.search(store, "tighten bolt5", CHUNKS)
    scores = [result.chunk.relevance_score for result in response.results]
    assert response.total_size == len(scores) == 9
    assert scores == sorted(scores, reverse=True)
    assert 1 >= scores[0] > scores[1] > 0


def test_a_chunk_has_its_pages(vertex, store):
    span = vertex.search(store, "gaskets", CHUNKS).results[0].chunk.page_span
    assert (span.page_start, span.page_end) == (1, 2)


@pytest.mark.parametrize(
    ("query", "counts", "before", "after"),
    [
        ("bolt5", (2, 1), ["c3", "c4"], ["c6"]),
        ("bolt5", (7, 7), ["c2", "c3", "c4"], ["c6", "c7", "c8"]),
        ("bolt1", (3, 0), [], []),
        ("bolt8", (0, 3), [], ["c9"]),
    ],
)
def test_neighbours(vertex, store, query, counts, before, after):
    spec = CHUNKS | {"chunk_spec": {"num_previous_chunks": counts[0], "num_next_chunks": counts[1]}}
    around = vertex.search(store, query, spec).results[0].chunk.chunk_metadata
    assert [chunk.id for chunk in around.previous_chunks] == before
    assert [chunk.id for chunk in around.next_chunks] == after
    for chunk in [*around.previous_chunks, *around.next_chunks]:
        assert f"bolt{chunk.id[1:]}" in chunk.content
        assert chunk.document_metadata.title == "Guide"
        assert "relevance_score" not in chunk
        assert "chunk_metadata" not in chunk


def test_chunk_spec_applies_to_chunks_only(vertex, store):
    (result,) = vertex.search(store, "bolt5", {"chunk_spec": {"num_next_chunks": 1}}).results
    assert "chunk" not in result
    assert vertex.warned("chunk_spec")


def test_a_chunk_carries_its_snippet_and_answers(vertex, store):
    extractive = {"max_extractive_answer_count": 1, "max_extractive_segment_count": 1}
    spec = CHUNKS | {"snippet_spec": {"return_snippet": True}, "extractive_content_spec": extractive}
    derived = vertex.search(store, "bolt5", spec).results[0].chunk.derived_struct_data
    assert derived["snippets"][0]["snippet"] == "Tighten <b>bolt5</b> by hand."
    assert derived["extractive_answers"][0]["content"] == "Tighten bolt5 by hand."
    assert vertex.warned("max_extractive_segment_count")


def test_chunks_need_a_chunking_config_and_the_refusal_suits_googles_adk(vertex):
    with pytest.raises(InvalidArgument, match=r"search_result_mode.*DOCUMENTS.*chunking_config"):
        vertex.search(vertex.create_store(), "x", CHUNKS)


@pytest.mark.model
@pytest.mark.parametrize(("asked", "size"), [(100, 100), (250, 250), (0, 500)])
def test_chunk_size_is_in_tokens(vertex, asked, size):
    chunks = in_order(
        vertex.search(vertex.create_store({"a": LONG}, chunking={"chunk_size": asked}), "", CHUNKS)
    )
    counts = list(
        map(token_counter("gpt2", vertex.installation.settings.models_dir), (c.content for c in chunks))
    )
    assert 0.85 * size < min(counts[:-1]) <= max(counts) <= size
    assert all(chunk.content.endswith("tank.") for chunk in chunks)
    assert chunks[1].content.startswith("Pump number")


def test_ancestor_headings_open_each_chunk_once(vertex):
    store = vertex.create_store({"a": LONG}, chunking={"chunk_size": 100, "include_ancestor_headings": True})
    first, *rest = in_order(vertex.search(store, "", CHUNKS))
    assert first.content.startswith("Plant\n\nPumps\n\nPump number 0")
    assert rest
    assert all(chunk.content.startswith("Plant\nPumps\n\nPump number") for chunk in rest)


def test_no_old_chunk_is_found_after_a_document_is_shortened(vertex):
    store = vertex.create_store({"guide": GUIDE}, chunking={})
    assert vertex.search(store, "tighten", CHUNKS).total_size == 9
    vertex.documents.update_document(
        document={"name": f"{branch(store)}/documents/guide"} | markdown("Tighten it.")
    )
    response = vertex.search(store, "tighten", CHUNKS | {"chunk_spec": {"num_next_chunks": 3}})
    assert response.total_size == 1
    assert [(r.chunk.content, "chunk_metadata" in r.chunk) for r in response.results] == [
        ("Tighten it.", False)
    ]
    assert vertex.search(store, "bolt9", CHUNKS).total_size == 0

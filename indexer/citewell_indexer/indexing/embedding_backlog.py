"""Works through the embedding backlog. Any process may, and stopping loses one batch at most."""

import hashlib
from collections.abc import Iterator

import numpy as np

from citewell_indexer.domain.documents import MAX_HEADING_LENGTH, Chunk, Document
from citewell_indexer.domain.stores import DataStore, VectorSpace
from citewell_indexer.errors import UnavailableError
from citewell_indexer.models.embedders import Embedder
from citewell_indexer.models.profiles import understands
from citewell_indexer.store import chunks, data_stores, documents, vectors
from citewell_indexer.store.database import Database

_BATCH_CHUNKS = 32
_MOST_UNQUOTED = 1500  # Characters, or about a chunk.


def embed_backlog(
    database: Database, store: DataStore, space: VectorSpace, embedder: Embedder
) -> Iterator[int]:
    """Yields how many chunks each batch dealt with, until none wait or the store changes embedder."""
    while True:
        with database.write(store.id) as connection:
            if data_stores.refresh(connection, store).space != space:
                return
            keys = vectors.claim(connection, store, _BATCH_CHUNKS)
        if not keys:
            return
        with database.read() as connection:
            found = documents.by_keys(connection, store, keys)
            readable = [
                key for key, document in found.items() if understands(space.embedder, document.language)
            ]
            texts = chunks.of_documents(connection, readable)
        inputs = [(key, embedding_input(found[key], chunk)) for key in readable for chunk in texts[key]]
        links: dict[int, list[int]] = {key: [] for key in keys}
        unreported = sum(document.chunk_count for document in found.values())
        for start in range(0, len(inputs), 2 * _BATCH_CHUNKS):
            owners, batch = zip(*inputs[start : start + 2 * _BATCH_CHUNKS], strict=True)
            vector_keys, embedded = _vector_keys(database, store, space, embedder, batch)
            for owner, vector in zip(owners, vector_keys, strict=True):
                links[owner].append(vector)
            # The caller may stop at a yield. So one comes only after new work, or it would never get further.
            if embedded and start + len(batch) < len(inputs):
                unreported -= embedded
                yield embedded
        with database.write(store.id) as connection:
            if data_stores.refresh(connection, store).space == space:
                vectors.finish(connection, store, links)
        yield unreported


def embedding_input(document: Document, chunk: Chunk) -> str:
    """The chunk under its title and headings, each said once. A record's first has what is never shown."""
    text = chunk.body
    lines = text.splitlines()
    context = (
        line
        for line in dict.fromkeys([document.title[:MAX_HEADING_LENGTH], *chunk.headings])
        if line and line not in lines
    )
    unquoted = "" if document.mime_type or chunk.ordinal else document.unquoted_text[:_MOST_UNQUOTED]
    return "\n".join([*context, text, *([unquoted] if unquoted else [])])


def _vector_keys(
    database: Database, store: DataStore, space: VectorSpace, embedder: Embedder, texts: tuple[str, ...]
) -> tuple[list[int], int]:
    """The key of each text's vector, and how many had to be made."""
    hashes = [hashlib.sha256(text.encode()).digest()[:16] for text in texts]
    with database.read() as connection:
        keys = vectors.find(connection, store, space, hashes)
    if missing := {digest: text for digest, text in zip(hashes, texts, strict=True) if digest not in keys}:
        embedded = embedder.embed(list(missing.values()))
        check_dimensions(space, embedded.shape[1])
        new = {
            digest: row.tobytes()
            for digest, row in zip(missing, embedded.astype(np.dtype("<f2")), strict=True)
        }
        with database.write(store.id) as connection:
            keys |= vectors.add(connection, data_stores.refresh(connection, store), space, new)
    return [keys[digest] for digest in hashes], len(missing)


def check_dimensions(space: VectorSpace, dimensions: int) -> None:
    """A server can change the model behind a name."""
    if dimensions != space.dimensions:
        raise UnavailableError(
            f"The embedder now gives {dimensions} dimensions, and the store has {space.dimensions}. "
            "Run `citewell reindex`."
        )

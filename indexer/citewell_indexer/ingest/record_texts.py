"""Keeps the text of stored records in step with their store's schema, which says what may be quoted."""

from collections.abc import Sequence

from sqlalchemy import Connection

from citewell_indexer.domain.documents import Document
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.ingest.prepare import prepare
from citewell_indexer.models.tokens import CountTokens
from citewell_indexer.store import changes, data_stores, documents
from citewell_indexer.store.changes import Change


def rewrite(connection: Connection, store: DataStore, batch: Sequence[Document], count: CountTokens) -> None:
    """Those that are records, and whose text was made under other flags."""
    renewed = [
        (old, prepare(old.resubmitted().over(old), store.config, count, schema=store.schema))
        for old in batch
        if not old.mime_type and old.parser_version != store.schema.stamp(old.fields or {})
    ]
    documents.renew(connection, store, renewed)


def mend(connection: Connection, store: DataStore, count: CountTokens) -> None:
    """For a store with `stale_records`."""
    for batch in documents.batches(connection, store) if store.schema.withholds_any else ():
        rewrite(connection, store, batch, count)
        # The index may have such a field as a file's title, and would complete its words.
        files = [Change(own.key, retracts=True) for own in batch if own.mime_type and own.unquoted_text]
        changes.append(connection, store, files)
    data_stores.set_stale_records(connection, store, False)

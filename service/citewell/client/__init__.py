"""A small client for a Citewell server. Only the names in `__all__` are public."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

from google.longrunning.operations_pb2 import Operation
from google.protobuf.empty_pb2 import Empty

from citewell.client import replies, requests
from citewell.client.connection import Connection
from citewell.client.results import (
    Answer,
    Chunk,
    Claim,
    Evidence,
    Found,
    Passage,
    Problem,
    Promotion,
    Result,
    Status,
    Stored,
    Summary,
)
from citewell_indexer.errors import CitewellError, InvalidArgumentError
from citewell_proto.v1 import frontend_service_pb2 as frontend
from citewell_proto.v1.completion_service_pb2 import CompleteQueryRequest, CompleteQueryResponse
from citewell_proto.v1.data_store_service_pb2 import CreateDataStoreRequest, DataStore
from citewell_proto.v1.document_pb2 import Document
from citewell_proto.v1.document_service_pb2 import DeleteDocumentRequest, UpdateDocumentRequest
from citewell_proto.v1.search_service_pb2 import SearchRequest

__all__ = [
    "Answer",
    "Chunk",
    "CitewellError",
    "Claim",
    "Client",
    "Evidence",
    "Found",
    "Passage",
    "Problem",
    "Promotion",
    "Result",
    "Status",
    "Stored",
    "Summary",
]


class Client:
    """Connects on its first call, and may be shared between threads. A call that fails raises CitewellError.

    `key` is an API key or an OIDC token. `tls` is True for a certificate from a public authority, or the
    PEM file of a private one. `store` serves the calls that name none. `timeout` is in seconds for each call.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        key: str | None = None,
        tls: bool | str | PathLike[str] = False,
        store: str = "default",
        timeout: float | None = 120,
    ) -> None:
        self._connection = Connection(address, key, tls, timeout)
        self._store = store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def search(
        self,
        query: str,
        *,
        store: str | None = None,
        engine: str | None = None,
        filter: str = "",
        order_by: str = "",
        facets: Iterable[str] = (),
        limit: int = 10,
        offset: int = 0,
        chunks: bool = False,
        answers: int = 1,
        summary: bool = False,
        user: str | None = None,
    ) -> Found:
        """One page of documents, or of chunks, each with up to `answers` answers.

        `facets` names text or boolean fields. With a frontend or an admin key, `user` says who is reading.
        """
        if store is not None and engine is not None:
            raise InvalidArgumentError("Both a store and an engine are named. Search one or the other.")
        if limit < 1:  # The server would read 0 as its default.
            raise InvalidArgumentError(f"limit is {limit}. Use 1 or more.")
        owner = requests.store_name(self._or_own(store)) if engine is None else requests.engine_name(engine)
        request = SearchRequest(
            serving_config=f"{owner}/servingConfigs/default_search",
            query=query,
            filter=filter,
            order_by=order_by,
            facet_specs=requests.facet_specs(facets),
            page_size=limit,
            offset=offset,
            content_search_spec=requests.content_spec(chunks=chunks, answers=answers, summary=summary),
        )
        reply, warnings = self._connection.call(
            "FrontendService/SearchWithEvidence", request, frontend.SearchWithEvidenceResponse, user
        )
        return replies.found(reply, warnings)

    def complete(self, text: str, *, store: str | None = None, user: str | None = None) -> tuple[str, ...]:
        """Queries that go on from what has been typed."""
        request = CompleteQueryRequest(
            data_store=requests.store_name(self._or_own(store)), query=text, include_tail_suggestions=True
        )
        reply, _ = self._connection.call(
            "CompletionService/CompleteQuery", request, CompleteQueryResponse, user
        )
        return tuple(own.suggestion for own in reply.query_suggestions)

    def passage(
        self,
        document_id: str,
        start: int,
        end: int,
        *,
        context: int = 1000,
        store: str | None = None,
        user: str | None = None,
    ) -> Passage:
        """A span of a document's text, such as that of an Evidence, with `context` characters each side."""
        name = requests.document_name(self._or_own(store), document_id)
        request = frontend.GetPassageRequest(name=name, start=start, end=end, context=context)
        reply, _ = self._connection.call("FrontendService/GetPassage", request, frontend.Passage, user)
        return replies.passage(reply)

    def create_store(self, store: str | None = None, *, records: bool = False, acl: bool = False) -> None:
        """An empty store for files, or for `records`. With `acl`, each document says who may read it."""
        store = self._or_own(store)
        config = DataStore(
            display_name=store,
            content_config=DataStore.NO_CONTENT if records else DataStore.CONTENT_REQUIRED,
            acl_enabled=acl,
            document_processing_config={"chunking_config": {"layout_based_chunking_config": {}}},
        )
        request = CreateDataStoreRequest(parent=requests.COLLECTION, data_store_id=store, data_store=config)
        self._connection.call("DataStoreService/CreateDataStore", request, Operation)  # It comes back done.

    def upload(
        self,
        path: str | PathLike[str],
        *,
        data: bytes | None = None,
        document_id: str | None = None,
        fields: Mapping[str, Any] | None = None,
        readers: Iterable[str] | None = None,
        store: str | None = None,
    ) -> Stored:
        """Add or replace the file at `path`, or `data` under that name. The default id is a hash of `path`.

        A reader is "user:ID", "group:ID" or "everyone". A new version of a file keeps the old one's `fields`
        and `readers` unless they are given.
        """
        document = requests.document(fields, readers)
        document.id = document_id or ""
        request = frontend.UploadDocumentRequest(
            parent=requests.branch_name(self._or_own(store)),
            # With its folders, or files of one name would replace each other.
            file_name=Path(path).as_posix(),
            data=Path(path).read_bytes() if data is None else data,
            document=document,
        )
        reply, warnings = self._connection.call("FrontendService/UploadDocument", request, Document)
        return Stored(document_id=reply.id, warnings=warnings)

    def put_record(
        self,
        document_id: str,
        fields: Mapping[str, Any],
        *,
        readers: Iterable[str] | None = None,
        store: str | None = None,
    ) -> Stored:
        """Add a record, or replace all of it. In a store with `acl`, it always needs `readers`."""
        document = requests.document(fields, readers)
        document.name = requests.document_name(self._or_own(store), document_id)
        request = UpdateDocumentRequest(document=document, allow_missing=True)
        reply, warnings = self._connection.call("DocumentService/UpdateDocument", request, Document)
        return Stored(document_id=reply.id, warnings=warnings)

    def delete_document(self, document_id: str, *, store: str | None = None) -> None:
        """Remove a file or a record. Raises NotFoundError if there is none."""
        request = DeleteDocumentRequest(name=requests.document_name(self._or_own(store), document_id))
        self._connection.call("DocumentService/DeleteDocument", request, Empty)

    def status(self, store: str | None = None) -> Status:
        """A store's counts, its backlog, and the files that could not be read."""
        request = frontend.GetStoreStatusRequest(name=requests.store_name(self._or_own(store)))
        reply, _ = self._connection.call("FrontendService/GetStoreStatus", request, frontend.StoreStatus)
        return replies.status(reply)

    def _or_own(self, store: str | None) -> str:
        return self._store if store is None else store

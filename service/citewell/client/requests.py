"""Writes the parts of requests from plain ids and values."""

import json
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from citewell_indexer.errors import InvalidArgumentError, quoted
from citewell_proto.v1.document_pb2 import Document
from citewell_proto.v1.search_service_pb2 import SearchRequest

COLLECTION = "projects/citewell/locations/global/collections/default_collection"
_Spec = SearchRequest.ContentSearchSpec


def store_name(store: str) -> str:
    return f"{COLLECTION}/dataStores/{_checked_id(store, 'store')}"


def engine_name(engine: str) -> str:
    return f"{COLLECTION}/engines/{_checked_id(engine, 'engine')}"


def branch_name(store: str) -> str:
    return f"{store_name(store)}/branches/0"


def document_name(store: str, document_id: str) -> str:
    return f"{branch_name(store)}/documents/{_checked_id(document_id, 'document')}"


def content_spec(*, chunks: bool, answers: int, summary: bool) -> SearchRequest.ContentSearchSpec:
    cited = _Spec.SummarySpec(include_citations=True, ignore_low_relevant_content=True)
    return _Spec(
        search_result_mode=_Spec.CHUNKS if chunks else _Spec.DOCUMENTS,
        snippet_spec={"return_snippet": True},
        extractive_content_spec={"max_extractive_answer_count": answers},
        summary_spec=cited if summary else None,
    )


def facet_specs(fields: Iterable[str]) -> list[SearchRequest.FacetSpec]:
    return [
        SearchRequest.FacetSpec(facet_key={"key": key, "order_by": "count desc"}) for key in _each(fields)
    ]


def document(fields: Mapping[str, Any] | None, readers: Iterable[str] | None) -> Document:
    message = Document()
    if fields is not None:
        message.json_data = json.dumps(dict(fields), ensure_ascii=False, default=_iso_date)
    if readers is not None:
        message.acl_info.readers.append(_restriction(readers))
    return message


def _restriction(readers: Iterable[str]) -> Document.AclInfo.AccessRestriction:
    restriction = Document.AclInfo.AccessRestriction()
    for reader in _each(readers):
        kind, _, own = reader.partition(":")
        if reader == "everyone":
            restriction.idp_wide = True
        elif kind in ("user", "group") and own:
            restriction.principals.add(**{f"{kind}_id": own})
        else:
            raise InvalidArgumentError(f"{quoted(reader)} is no reader. Use user:ID, group:ID or everyone.")
    return restriction


def _checked_id(value: str, kind: str) -> str:
    """The server's message would be about a resource name, which the caller never saw."""
    if not value or "/" in value:
        raise InvalidArgumentError(f"{quoted(value)} is no {kind} id. Give the id alone, with no slashes.")
    return value


def _each(values: Iterable[str]) -> Iterable[str]:
    """A string passes for an iterable of strings, but nobody means its letters."""
    return [values] if isinstance(values, str) else values


def _iso_date(value: object) -> str:
    if not isinstance(value, date):
        raise InvalidArgumentError(f"A field holds a {type(value).__name__}. Use JSON's types, or dates.")
    return value.isoformat()

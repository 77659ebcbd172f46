"""Turns what OpenSearch says of a failure into an error that names its cause and its remedy."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from citewell_indexer.errors import (
    CitewellError,
    IndexGoneError,
    InvalidArgumentError,
    ResourceExhaustedError,
    UnavailableError,
)

Json = dict[str, Any]

_LONGEST_REASON = 300
_TOO_LARGE = ("too_many_clauses", "too_many_nested_clauses", "too_many_buckets_exception")
_NO_SHARD = ("no_shard_available_action_exception", "unavailable_shards_exception")


class PassingError(UnavailableError):
    """Another node, or another copy of a shard, may do better."""


class SilenceError(PassingError):
    """No answer came in time."""


class OverloadedError(ResourceExhaustedError):
    """A queue or the heap is full for now. A proxy's `headers` may say for how long."""

    def __init__(self, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.headers = headers or {}


class ExistsError(UnavailableError):
    """The index to be made is there already."""


class SupersededError(UnavailableError):
    """A row was written with a higher version."""


def check(reply: Json) -> None:
    """A reply with the status 200 may still hold failures, or only part of a result."""
    for part in [reply, *reply.get("responses", ()), *reply.get("docs", ())]:
        shards = part.get("_shards", {})
        if "error" in part:
            raise refusal(part.get("status", 500), part["error"])
        if shards.get("failures"):
            raise refusal(500, shards["failures"][0].get("reason"))
        if part.get("timed_out"):
            raise UnavailableError(
                "OpenSearch cut a search short. Try again, or raise its search.default_search_timeout."
            )
        # A refresh leaves out replicas that have no node, but a search needs every shard.
        if shards.get("failed") or ("timed_out" in part and shards["successful"] < shards["total"]):
            raise refusal(503, {"type": _NO_SHARD[0]})
    failed = [own for item in reply.get("items", ()) for own in item.values() if "error" in own]
    if failed:
        raise refusal(failed[0]["status"], failed[0]["error"])


def refusal(status: int, error: object, headers: Mapping[str, str] | None = None) -> CitewellError:
    """Only OpenSearch's own words are passed on. A proxy's page could echo the request's credentials."""
    causes = list(_causes(error))
    kinds = {cause["type"] for cause in causes}
    reasons = [f"{cause['type']}: {cause['reason']}" for cause in causes if cause.get("reason")]
    said = reasons[-1][:_LONGEST_REASON].rstrip(".") if reasons else f"HTTP {status}"
    if status == 401:
        return UnavailableError(
            "OpenSearch refused the credentials. Check CITEWELL_OPENSEARCH_USER and "
            "CITEWELL_OPENSEARCH_PASSWORD."
        )
    if "index_not_found_exception" in kinds:
        return IndexGoneError(
            "The search index was removed from OpenSearch, and is being rebuilt. Try again."
        )
    if "resource_already_exists_exception" in kinds:
        return ExistsError("Another process is making the search index. Try again.")
    if "version_conflict_engine_exception" in kinds:
        return SupersededError(
            "The search index holds later changes than the database. If this lasts, run `citewell reindex`."
        )
    if "cluster_block_exception" in kinds and status != 503:
        return UnavailableError(
            f"OpenSearch has blocked the index ({said}). Free disk space on its nodes, or lift the block."
        )
    if status == 403 or "security_exception" in kinds:
        return UnavailableError(
            f"OpenSearch denied access ({said}). Give CITEWELL_OPENSEARCH_USER all rights on the indexes "
            "citewell-*, and cluster_composite_ops and cluster_monitor on the cluster."
        )
    if kinds.intersection(_TOO_LARGE) or "maxClauseCount" in json.dumps(reasons):
        return InvalidArgumentError(
            "The query and its filters are too large for OpenSearch. Shorten them, or raise its "
            "indices.query.bool.max_clause_count."
        )
    if status == 413:
        return InvalidArgumentError(
            "The request is too large for OpenSearch. Shorten it, or raise http.max_content_length there."
        )
    if status == 429 or kinds & {"rejected_execution_exception", "circuit_breaking_exception"}:
        return OverloadedError(f"OpenSearch is overloaded ({said}). Try again later, or add nodes.", headers)
    if status >= 500 or kinds & {*_NO_SHARD, "search_context_missing_exception"}:
        return PassingError(
            f"OpenSearch cannot serve all of the index ({said}). Check its nodes, their disks and "
            "_cluster/health. If a shard is lost for good, run `citewell reindex`."
        )
    return UnavailableError(
        f"OpenSearch refused a request ({said}). Check CITEWELL_OPENSEARCH_URL and the cluster's log."
    )


def _causes(error: object) -> Iterator[Json]:
    """From the outermost inwards."""
    if isinstance(error, dict) and "type" in error:
        yield error
        shards = [shard.get("reason") for shard in error.get("failed_shards", ())]
        for inner in [*error.get("root_cause", ()), *shards, error.get("caused_by")]:
            yield from _causes(inner)

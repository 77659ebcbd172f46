"""Tells a shard that is beyond repair from one whose node is only away."""

import json
import re

from citewell_indexer.engines.opensearch.failures import Json
from citewell_indexer.engines.opensearch.indexes import Indexes

_BROKEN = re.compile(r"corrupt|no_?such_?file|file_?not_?found|no segments\* file", re.IGNORECASE)


def has_lost_shard(indexes: Indexes) -> bool:
    state = indexes.cluster.call(
        "GET",
        f"/_cluster/state/routing_table,metadata/{indexes.both}",
        local="true",
        ignore_unavailable="true",
        filter_path="routing_table,metadata.indices.*.in_sync_allocations",
    )
    for index, routing in state.get("routing_table", {}).get("indices", {}).items():
        for shard, copies in routing["shards"].items():
            if any(copy["primary"] and copy["state"] == "UNASSIGNED" for copy in copies):
                asked = {"index": index, "shard": int(shard), "primary": True}
                explained = indexes.cluster.call("POST", "/_cluster/allocation/explain", asked)
                current = set(state["metadata"]["indices"][index]["in_sync_allocations"][shard])
                if current and current <= _broken_copies(explained):
                    return True
    return False


def _broken_copies(explained: Json) -> set[str]:
    """Only nodes that are present report theirs, so a copy on one that is away is never among them."""
    stores = [node.get("store", {}) for node in explained.get("node_allocation_decisions", ())]
    # Some damage shows only when a copy is opened. The cluster tries a few times, and then gives up.
    why = explained.get("unassigned_info", {})
    given_up = explained.get("can_allocate") == "no" and _BROKEN.search(why.get("details", ""))
    return {
        store["allocation_id"]
        for store in stores
        if "allocation_id" in store and (given_up or _BROKEN.search(json.dumps(store.get("store_exception"))))
    }

"""The OpenSearch engine: two indexes for each store, in a cluster that many machines share."""

from citewell_indexer.engines.opensearch.engine import OpenSearchHost

__all__ = ["OpenSearchHost"]

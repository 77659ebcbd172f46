"""Tells a server that is down from a model that is missing."""

from citewell_indexer.errors import UnavailableError


class OutageError(UnavailableError):
    """A model's server failed, and may be back at any moment."""

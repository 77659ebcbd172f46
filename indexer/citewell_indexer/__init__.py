"""Citewell's indexer: what happens when a document arrives, and where it lives."""

"""Parses and chunks a stream of documents, and writes them to SQL."""

"""Folders, buckets, archives and lists of records."""

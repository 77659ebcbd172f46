"""Measures quality on a user's own data, through the same path as any search."""

"""Citewell: what happens when someone asks."""

"""Chooses the words of a hit that are worth showing."""

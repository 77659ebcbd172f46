"""Keeps the keyword and vector indexes in step with SQL."""

"""The Model Context Protocol: search, answer and fetch as tools for an assistant."""

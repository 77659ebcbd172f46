"""One function for each use case, in plain types."""

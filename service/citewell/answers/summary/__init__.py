"""A summary's sources, claims and citations, and the summary that quotes them."""

"""Package citewell.v1."""

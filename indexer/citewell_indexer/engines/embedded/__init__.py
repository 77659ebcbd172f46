"""The engine that needs no server: tantivy, in the data directory."""

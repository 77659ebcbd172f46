"""SQL, the source of truth. Functions take a connection, so callers choose the transaction."""

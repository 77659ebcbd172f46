"""Search indexes: caches of the store that can be deleted and rebuilt."""

"""Everything that comes from the model hub."""

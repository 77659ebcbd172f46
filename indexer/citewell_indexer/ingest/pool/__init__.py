"""The processes that parse, on this machine and on others."""

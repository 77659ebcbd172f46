"""How busy the server is, and how each call is doing."""

"""Alembic migrations, applied whenever Citewell opens its database."""

HEAD = "0007"  # The newest revision. Knowing it spares most runs the import of Alembic.

"""Alembic migrations, applied whenever Citewell opens its database."""

HEAD = "0005"  # The newest revision. Knowing it spares most runs the import of Alembic.

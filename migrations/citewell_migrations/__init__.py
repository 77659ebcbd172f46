"""Alembic migrations, applied whenever Citewell opens its database."""

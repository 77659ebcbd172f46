"""Saved sources, deletions that last, and what keeps a moved document closed."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

KEY = sa.BigInteger().with_variant(sa.Integer, "sqlite")
TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column(
        "documents", sa.Column("out_of_date", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column("documents", sa.Column("parser_version", TEXT, nullable=False, server_default=""))
    restricted = sa.text("readers IS NOT NULL")
    op.create_index(
        "documents_by_hash",
        "documents",
        ["store", "content_hash"],
        sqlite_where=restricted,
        postgresql_where=restricted,
    )
    op.add_column("access_maps", sa.Column("holds", sa.JSON))
    op.add_column("access_maps", sa.Column("file", TEXT, nullable=False, server_default=""))
    op.create_table(
        "sources",
        sa.Column("key", KEY, primary_key=True),
        _store(),
        sa.Column("name", TEXT, nullable=False, unique=True),
        sa.Column("type", TEXT, nullable=False),
        sa.Column("location", TEXT, nullable=False),
        sa.Column("uri", TEXT, nullable=False),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("mirrors", sa.Boolean),
        sa.Column("every", sa.BigInteger),
        sa.Column("last_run", sa.JSON),
    )
    op.create_table(
        "deletions",
        _store(primary_key=True),
        sa.Column("id", TEXT, primary_key=True),
        sa.Column("uri", TEXT, nullable=False),
        sa.Column("source", TEXT, nullable=False),
        sa.Column("content_hash", TEXT, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
    )
    op.create_table(
        "departures",
        _store(primary_key=True),
        sa.Column("id", TEXT, primary_key=True),
        sa.Column("fingerprint", TEXT, primary_key=True),
        sa.Column("uri", TEXT, nullable=False),
        sa.Column("own_readers", sa.JSON),
        sa.Column("sentences", sa.Integer, nullable=False),
    )
    op.create_index("departures_by_fingerprint", "departures", ["store", "fingerprint"])


def _store(primary_key: bool = False) -> sa.Column[int]:
    parent = sa.ForeignKey("data_stores.key", ondelete="CASCADE")
    return sa.Column("store", KEY, parent, nullable=False, primary_key=primary_key)

"""Engines and rebuilds, a change log that is trimmed, work that is shared, and what PostgreSQL needs."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

KEY = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.add_column(
        "data_stores", sa.Column("engine", sa.String(16), nullable=False, server_default="embedded")
    )
    op.add_column("data_stores", sa.Column("build", sa.Integer, nullable=False, server_default="0"))
    op.add_column("data_stores", sa.Column("successor", sa.JSON))
    op.add_column("data_stores", sa.Column("trimmed", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("changes", sa.Column("time", sa.BigInteger, nullable=False, server_default="0"))
    op.create_table("retired", sa.Column("generation", sa.String(32), primary_key=True))
    op.create_table(
        "workers",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("abilities", sa.Text, nullable=False),
        sa.Column("slots", sa.Integer, nullable=False),
        sa.Column("seen", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "errands",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("abilities", sa.Text, nullable=False),
        sa.Column("time", sa.BigInteger, nullable=False),
        sa.Column("worker", sa.String(32)),
        sa.Column("done", sa.Boolean, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    _allow_long_sources()
    if op.get_bind().dialect.name == "postgresql":
        _match_sqlite()


def _allow_long_sources() -> None:
    """An index entry in PostgreSQL holds 2,700 bytes, and a URI may have more. Links get their own table."""
    op.rename_table("bundles", "old_bundles")
    op.create_table(
        "bundles",
        sa.Column("key", KEY),
        sa.Column("store", KEY, sa.ForeignKey("data_stores.key", ondelete="CASCADE"), nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("stamp", sa.Text, nullable=False),
        sa.Column("documents", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("key", name="bundles_by_key"),
    )
    op.create_table(
        "links",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("store", KEY, sa.ForeignKey("data_stores.key", ondelete="CASCADE"), nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("targets", sa.Text, nullable=False),
    )
    op.execute(
        "INSERT INTO bundles (store, source, stamp, documents) SELECT store, source, stamp, documents "
        "FROM old_bundles WHERE substr(source, 1, 5) <> 'link:'"
    )
    op.execute(
        "INSERT INTO links (store, path, targets) SELECT store, substr(source, 6), stamp "
        "FROM old_bundles WHERE substr(source, 1, 5) = 'link:'"
    )
    op.drop_table("old_bundles")
    op.drop_index("documents_by_source")
    op.drop_index("failures_by_source")
    for table in ("documents", "bundles"):
        op.create_index(f"{table}_by_source", table, ["store", sa.text("substr(source, 1, 400)")])
    op.create_index("failures_by_store", "failures", ["store", "key"])


def _match_sqlite() -> None:
    """Text has no greatest length, and sorts by code point. A later migration must declare its own so."""
    inspector = sa.inspect(op.get_bind())
    for table in (
        *("access_maps", "api_keys", "audit", "bundles", "chunks", "controls", "data_stores", "documents"),
        *("engines", "errands", "failures", "links", "operations", "retired", "secrets", "sessions"),
        *("turns", "users", "vectors", "web_searches", "workers"),
    ):
        for column in inspector.get_columns(table):
            if isinstance(column["type"], sa.String):
                op.alter_column(table, column["name"], type_=sa.Text(collation="C"))

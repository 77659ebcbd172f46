"""Where documents came from, what failed, and imports that run in the background."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

KEY = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    for table, names in {"documents": ["author", "date", "source"], "chunks": ["paragraph"]}.items():
        for name in names:
            op.add_column(table, sa.Column(name, sa.Text, nullable=False, server_default=""))
    for table, names in {
        "documents": ["readers", "origin", "gaps"],
        "chunks": ["table_header"],
        "operations": ["pending", "error", "id_samples"],
    }.items():
        for name in names:
            op.add_column(table, sa.Column(name, sa.JSON))
    op.execute("UPDATE documents SET source = uri")
    op.create_index("documents_by_source", "documents", ["store", "source", "key"])
    op.create_table(
        "bundles",
        sa.Column("store", KEY, sa.ForeignKey("data_stores.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("stamp", sa.Text, nullable=False),
        sa.Column("documents", sa.Integer, nullable=False),
    )
    op.create_table(
        "failures",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("store", KEY, sa.ForeignKey("data_stores.key", ondelete="CASCADE"), nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
    )
    op.create_index("failures_by_source", "failures", ["store", "source"])

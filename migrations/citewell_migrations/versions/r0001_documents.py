"""Data stores, documents, chunks, the change log and operations."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "data_stores",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("id", sa.String(63), nullable=False, unique=True),
        sa.Column("config", sa.JSON, nullable=False),
        sa.Column("tokenizer", sa.String(64), nullable=False),
        sa.Column("create_time", sa.DateTime, nullable=False),
        sa.Column("generation", sa.String(32), nullable=False),
        sa.Column("head", sa.BigInteger, nullable=False),
        sa.Column("awaited", sa.BigInteger, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "documents",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("store", KEY, sa.ForeignKey("data_stores.key", ondelete="CASCADE"), nullable=False),
        sa.Column("id", sa.String(128), nullable=False),
        sa.Column("parsed_title", sa.Text, nullable=False),
        sa.Column("uri", sa.Text, nullable=False),
        sa.Column("mime_type", sa.Text, nullable=False),
        sa.Column("content_hash", sa.String(64), nullable=False),
        sa.Column("language", sa.String(8), nullable=False),
        sa.Column("fields", sa.JSON),
        sa.Column("fields_json", sa.Text),
        sa.Column("chunk_count", sa.Integer, nullable=False),
        sa.Column("index_time", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("documents_by_id", "documents", ["store", "id"], unique=True)
    op.create_index("documents_by_key", "documents", ["store", "key"])
    op.create_table(
        "originals",
        sa.Column("document", KEY, sa.ForeignKey("documents.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "chunks",
        sa.Column("document", KEY, sa.ForeignKey("documents.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("ordinal", sa.Integer, primary_key=True),
        sa.Column("start", sa.Integer, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("sentences", sa.JSON, nullable=False),
        sa.Column("headings", sa.JSON, nullable=False),
        sa.Column("prefix", sa.Text, nullable=False),
    )
    op.create_table(
        "changes",
        sa.Column("store", KEY, sa.ForeignKey("data_stores.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("position", sa.BigInteger, primary_key=True),
        sa.Column("document", KEY, nullable=False),
        sa.Column("retracts", sa.Boolean, nullable=False),
    )
    op.create_table(
        "operations",
        sa.Column("id", sa.String(64), primary_key=True),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("store_id", sa.String(63), nullable=False),
        sa.Column("api_version", sa.String(64), nullable=False),
        sa.Column("create_time", sa.DateTime, nullable=False),
        sa.Column("update_time", sa.DateTime, nullable=False),
        sa.Column("success_count", sa.Integer, nullable=False),
        sa.Column("failure_count", sa.Integer, nullable=False),
        sa.Column("failure_samples", sa.JSON, nullable=False),
    )

"""Vectors and the embedding backlog, which every existing document joins."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

KEY = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.add_column("data_stores", sa.Column("space", sa.JSON))
    op.add_column("data_stores", sa.Column("vector_head", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("operations", sa.Column("awaits", sa.BigInteger))
    op.create_table(
        "embeddings",
        sa.Column("document", KEY, sa.ForeignKey("documents.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("store", KEY, nullable=False),
        sa.Column("chunks", sa.Integer, nullable=False),
        sa.Column("claimed", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("position", sa.BigInteger),
    )
    op.create_index("embeddings_in_order", "embeddings", ["store", "position", "claimed", "document"])
    op.execute(
        "INSERT INTO embeddings (document, store, chunks) SELECT key, store, chunk_count FROM documents"
    )
    op.create_table(
        "vectors",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("store", KEY, sa.ForeignKey("data_stores.key", ondelete="CASCADE"), nullable=False),
        sa.Column("revision", sa.Text, nullable=False),
        sa.Column("input_hash", sa.LargeBinary, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("vectors_by_input", "vectors", ["store", "revision", "input_hash"], unique=True)
    op.create_table(
        "chunk_vectors",
        sa.Column("document", KEY, sa.ForeignKey("documents.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("ordinal", sa.Integer, primary_key=True),
        sa.Column("vector", KEY, nullable=False),
    )
    op.create_index("chunk_vectors_by_vector", "chunk_vectors", ["vector"])

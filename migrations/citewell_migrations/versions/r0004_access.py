"""Schemas, engines, controls, and who may do what."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

KEY = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.add_column("data_stores", sa.Column("schema", sa.Text))
    op.add_column("documents", sa.Column("mapped", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "access_maps",
        sa.Column("store", KEY, sa.ForeignKey("data_stores.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("rules", sa.JSON, nullable=False),
    )
    op.create_table(
        "engines",
        sa.Column("id", sa.String(63), primary_key=True),
        sa.Column("config", sa.JSON, nullable=False),
        sa.Column("create_time", sa.DateTime, nullable=False),
        sa.Column("update_time", sa.DateTime, nullable=False),
    )
    op.create_table(
        "controls",
        sa.Column("owner", sa.String(80), primary_key=True),
        sa.Column("id", sa.String(63), primary_key=True),
        sa.Column("rule", sa.JSON, nullable=False),
        sa.Column("active", sa.Boolean, nullable=False),
    )
    op.create_table(
        "api_keys",
        sa.Column("id", sa.String(16), primary_key=True),
        sa.Column("hash", sa.String(64), nullable=False, unique=True),
        sa.Column("role", sa.String(16), nullable=False),
        sa.Column("user_id", sa.String(128), nullable=False),
        sa.Column("rate", sa.Integer),
        sa.Column("create_time", sa.DateTime, nullable=False),
        sa.Column("revoke_time", sa.DateTime),
    )
    op.create_table(
        "users",
        sa.Column("id", sa.String(128), primary_key=True),
        sa.Column("groups", sa.JSON, nullable=False),
        sa.Column("daily_searches", sa.Integer),
    )
    op.create_table(
        "secrets",
        sa.Column("name", sa.String(32), primary_key=True),
        sa.Column("value", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "audit",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("resource", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("outcome", sa.String(32), nullable=False),
        sa.Column("results", sa.Integer),
    )
    op.create_index("audit_by_time", "audit", ["time"])

"""Sweeps, and the runs that belong to them."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Float, ForeignKey, Integer, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "sweeps",
        Column("id", Text, primary_key=True),
        Column("created_at", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("path", Text, nullable=False),
        Column("design", Text, nullable=False),
        Column("terms", Text, nullable=False),
        Column("tokens", BigInteger, nullable=False),
        Column("cost", Float, nullable=False),
    )
    op.create_table(
        "sweep_runs",
        Column("run_id", Text, ForeignKey("runs.id"), primary_key=True),
        Column("sweep_id", Text, ForeignKey("sweeps.id"), nullable=False, index=True),
        Column("cell", Text, nullable=False),
        Column("place", Integer),
        Column("condition", Integer, nullable=False),
        Column("question", Integer, nullable=False),
        Column("repeat", Integer, nullable=False),
        Column("tokens", BigInteger, nullable=False),
        Column("cost", Float, nullable=False),
        Column("seq", Integer, nullable=False),
        Column("held", Boolean, nullable=False),
    )

"""Workers, and which runs are theirs."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Float, Integer, Text, false

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("runs", Column("queued", Boolean, nullable=False, server_default=false()))
    op.add_column("runs", Column("worker", BigInteger))
    op.create_table(
        "workers",
        Column("id", BigInteger, primary_key=True, autoincrement=False),
        Column("host", Text, nullable=False),
        Column("pid", Integer, nullable=False),
        Column("concurrency", Integer, nullable=False),
        Column("label", Text, nullable=False),
        Column("alive_until", Float, nullable=False),
    )

"""People, their drafts and their mail."""

from alembic import op
from sqlalchemy import Column, Float, ForeignKey, Integer, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", Column("edition", Text))
    op.create_table(
        "people",
        Column("run_id", Text, ForeignKey("runs.id"), primary_key=True),
        Column("panelist", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("email", Text, nullable=False),
        Column("about", Text, nullable=False),
        Column("token", Text, unique=True),
    )
    op.create_table(
        "drafts",
        Column("run_id", Text, ForeignKey("runs.id"), primary_key=True),
        Column("panelist", Text, primary_key=True),
        Column("round", Integer, primary_key=True),
        Column("item", Text, primary_key=True),
        Column("typed", Text, nullable=False),
        Column("page", Text, nullable=False),
    )
    op.create_table(
        "mails",
        Column("run_id", Text, ForeignKey("runs.id"), primary_key=True),
        Column("mailing", Text, primary_key=True),
        Column("panelist", Text, primary_key=True),
        Column("round", Integer, nullable=False),
        Column("purpose", Text, nullable=False),
        Column("subject", Text, nullable=False),
        Column("body", Text, nullable=False),
        Column("state", Text, nullable=False),
        Column("error", Text),
        Column("attempts", Integer, nullable=False),
        Column("due", Float, nullable=False),
        Column("changed", Float, nullable=False),
        Column("created", Float),
        Column("base_url", Text),
        Column("sent_to", Text),
        Column("claim", Text),
        Column("owner_host", Text),
        Column("owner_pid", Integer),
        Column("owner_started", Float),
        Column("heartbeat", Float),
    )

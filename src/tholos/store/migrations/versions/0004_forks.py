"""Where a fork came from."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("parent", "origin", "trial"):
        op.add_column("runs", Column(name, Text))

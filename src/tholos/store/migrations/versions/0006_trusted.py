"""The servers that the user trusts."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table("trusted", Column("address", Text, primary_key=True))

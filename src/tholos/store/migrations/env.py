"""Alembic's entry point. It runs inside the transaction that `database.py` hands it."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()

"""The store: runs' logs and the rows beside them, in SQLite or PostgreSQL."""

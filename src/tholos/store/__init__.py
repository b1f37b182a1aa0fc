"""The log in SQL: many writers, one runner."""

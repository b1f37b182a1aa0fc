"""Advance runs beside a server."""

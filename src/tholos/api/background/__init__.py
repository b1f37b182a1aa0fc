"""Advance runs for a server, such as the web app or an assistant's, and say how they stand."""

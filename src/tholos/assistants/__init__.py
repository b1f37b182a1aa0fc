"""Delphi studies and debates as tools for chat assistants, by the Model Context Protocol."""

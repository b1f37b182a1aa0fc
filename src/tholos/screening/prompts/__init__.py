"""The template of a screening, with a sample of its variables."""

VARIABLES = {"judge": {"criteria": "", "record": "", "title": "", "background": ""}}

"""The pages and forms that every run has."""

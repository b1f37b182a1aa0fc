"""The pages of a screening."""

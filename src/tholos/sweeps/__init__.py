"""Run a study under many conditions, with one budget, and compare them."""

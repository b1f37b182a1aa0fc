"""Sizes that reports and pages quote. They stand apart, as the monitor is slow to import."""

FEWEST_EXAMPLES = 10
"""Of each kind, in a sample that settles records."""
USUAL_SAMPLE = 300

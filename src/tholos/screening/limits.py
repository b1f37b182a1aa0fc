"""Sample sizes. They have their own module so that pages need not import the slow monitor."""

FEWEST_EXAMPLES = 10
"""A sample needs this many relevant records, and as many irrelevant ones, to give verdicts."""
USUAL_SAMPLE = 300

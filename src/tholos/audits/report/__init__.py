"""The audit's section of a report."""

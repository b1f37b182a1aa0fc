"""Each item's statistics and verdict. Code computes them from the log on every reading."""

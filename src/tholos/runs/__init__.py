"""A run is a log: its events, the state folded from them, and the steps that add to it."""

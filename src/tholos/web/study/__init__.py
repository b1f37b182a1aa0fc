"""The page of a run in rounds, whatever its protocol."""

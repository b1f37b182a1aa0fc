"""The page of a run's audit."""

"""Workers on many machines, which take the runs of sweeps from a queue in PostgreSQL."""

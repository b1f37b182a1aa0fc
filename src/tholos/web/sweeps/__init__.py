"""The pages of sweeps and their workers."""

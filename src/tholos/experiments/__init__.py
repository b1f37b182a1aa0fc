"""Work that spans runs: sweeps, audits and cluster workers."""

"""The retrieval experts and their monitor. They only compute, and store nothing."""

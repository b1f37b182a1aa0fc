"""The owner's pages of a study with people."""

"""The owner's pages for a study with people."""

"""Back the whole store up, and restore it without undoing an erasure."""

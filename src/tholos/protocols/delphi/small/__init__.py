"""Guide a small model through a Delphi study."""

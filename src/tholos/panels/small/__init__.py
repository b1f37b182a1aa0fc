"""What the protocols share for guiding a small model."""

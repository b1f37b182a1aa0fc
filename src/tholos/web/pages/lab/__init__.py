"""The pages that examine a run: its audit, a fork of it, and a comparison with another."""

"""The pages that a private link opens."""

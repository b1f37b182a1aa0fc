"""Private links, and the mail that carries them."""

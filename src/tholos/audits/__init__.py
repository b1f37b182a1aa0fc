"""Test whether deliberation helped, by asking a finished study's personas again."""

"""Mail to people: the server's settings, a letter's words, and SMTP."""

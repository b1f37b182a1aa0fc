"""Take a protocol's steps, with concurrency, retries and a budget. No protocol is named here."""

"""A toy protocol: each persona answers once a round, and code picks the shortest answer."""

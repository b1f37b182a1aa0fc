"""Studies with people: their answers, the owner's review, mail and erasure."""

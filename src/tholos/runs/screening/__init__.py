"""What a screening logs, and the state that is folded from it."""

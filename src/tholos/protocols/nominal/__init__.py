"""The nominal group technique: silent ideas, merging, clarification, and ranking."""

"""What the protocols share for a small model, which is one whose profile is `guided`.

Each protocol has a `small` module of its own, and its `steps` chooses between the two ways.
"""

"""Decide which records of a literature search are relevant.

A screening's log holds the records as imported, the merges, the retrieval panel's ratings, and each
model's and person's decision. Final verdicts and counts are never stored:
`runs/screening/standings.py` derives them from the owner's decision, then the two screeners', then
automation's. Only a random sample sets cut-offs.
"""

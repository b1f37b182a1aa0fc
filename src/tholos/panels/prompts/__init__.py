"""The variables of the templates that protocols share, with a sample of each.

A protocol's own `prompts` package exports `VARIABLES`, which may include these.
"""

ROLE = {"title": "", "background": "", "beliefs": [""]}
PERSONAS = {
    "disputes": {"count": 1, "taken": [""]},
    "personas": {"count": 1, "taken": [""], "stakes": [[""]]},
}
VIEWPOINTS = {"viewpoints": {"count": 1, "taken": [""]}}
STANCE = {"stance": ROLE | {"statement": "", "feedback": ""}}

"""The templates of a nominal group, with a sample of each one's variables."""

from tholos.panels.prompts import ROLE

VARIABLES = {
    "member": ROLE,
    "ideas": ROLE | {"count": 1},
    "merge": {"ideas": ""},
    "clarify": ROLE | {"ideas": "", "others": "", "words_each": 1},
    "rank": ROLE | {"ideas": "", "count": 1},
}

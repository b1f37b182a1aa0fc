"""Take listed people's names and addresses out of what they write."""

import re
from collections.abc import Callable, Iterable

_HONORIFIC = re.compile(r"^(?:(?:Dr|Prof|Professor|Mr|Mrs|Ms|Mx|Sir|Dame)\.? )+")


def unnamer(names: Iterable[str], addresses: Iterable[str], public: str) -> Callable[[str], str]:
    """`public` is what everyone reads anyway. A role such as "Branch manager" is no name."""
    bare = {_HONORIFIC.sub("", name) for name in names}
    named = {n for n in bare if len(n) > 2 and not n.split()[-1].islower() and n not in public}
    marks = dict.fromkeys(filter(None, addresses), "[address]")
    marks |= dict.fromkeys(sorted(named, key=len, reverse=True), "[name]")

    def unnamed(text: str) -> str:
        for found in [each for each in marks if each in text] if text else []:
            text = re.sub(rf"(?<!\w){re.escape(found)}(?!\w)", marks[found], text)
        return text

    return unnamed

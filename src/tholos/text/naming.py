"""Take listed people's names and addresses out of what they write."""

import re
from collections.abc import Callable, Sequence

_HONORIFIC = re.compile(r"^(?:(?:Dr|Prof|Professor|Mr|Mrs|Ms|Mx|Sir|Dame)\.? )+")
_WORD = re.compile(r"\w+")


def unnamer(people: Sequence[tuple[str, str]], public: str) -> Callable[[str], str]:
    """`people` are names and addresses, and `public` is what everyone reads anyway. A role such as
    "Branch manager" is no name."""
    bare = {_HONORIFIC.sub("", name) for name, _ in people}
    named = {n for n in bare if len(n) > 2 and not n.split()[-1].islower() and n not in public}
    marks = {address: "[address]" for _, address in people if address}
    marks |= dict.fromkeys(named, "[name]")
    by_word: dict[str, list[str]] = {}
    for each in marks:
        by_word.setdefault("".join(_WORD.findall(each)[:1]), []).append(each)

    def unnamed(text: str) -> str:
        likely = (each for word in {*_WORD.findall(text)} for each in by_word.get(word, ()))
        for found in sorted((each for each in likely if each in text), key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(found)}(?!\w)", marks[found], text)
        return text

    return unnamed

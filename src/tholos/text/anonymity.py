"""Remove the places where an author says who they are, and nothing else.

"As the nurse, I think the city council should pay" loses its first three words. A role that
is only mentioned ("I doubt that a nurse can") is content, and stays. Every pattern needs both
an opening that speaks of oneself and a clear end, because a wrong cut can reverse a view.
"""

import re
from functools import lru_cache

from tholos.text.plain import capitalise, words

_GAP = "\0"
_CLAUSE = r"[^,.;:!?\n]"
_START = r"(?:^|(?<=[.!?:;] )|(?<=[\"“]))[*_]{0,2}"
_AS = r"(?:(?:speaking|writing|working) as|as|being)"
_ARTICLE = r"(?:an?|the|your|our|this)"
_ADJECTIVES = (
    r"(?:(?!(?:an?|the|of|as|that|to|for|with|in|on|at|by|about|if|is|and)\b)[\w'’-]+ ){0,3}?"
)
_SELF = r" (?:I|my|we|our)\b"
_DETAIL = rf" (?:with|who|of|in|at|for|on|and|here|myself)\b{_CLAUSE}{{0,120}}?"
_FOREIGN_AS = r"(?:(?:hablando )?como |en tant qu(?:e |['’])|comme |als |come |enquanto |как )"
_FOREIGN_I_AM = r"(?:(?:yo )?soy|je suis|ich bin|sono|(?:eu )?sou)"
_FOREIGN_SELF = r" (?:yo|creo|pienso|je|j|ich|io|penso|eu|acho|я)\b"
_A_PERSON = (
    r"(?!(?:matter|reminder|starter|order|offer|answer|factor|buffer|number|\w*ment|deterrent|"
    r"precedent|grant|list|checklist|plan)\b)"
    r"(?:\w+(?:er|or|ist|ian|ent|ant)|professional|expert|person|someone|employee|official|"
    r"nurse|architect|citizen)"
)


def anonymise(text: str, title: str, *, emoji: str = "", background: str = "") -> str:
    """`text` without its author's self-identification."""
    marked = text.replace(emoji, _GAP) if emoji else text
    if len(background.split()) >= 3:
        marked = marked.replace(background, _GAP)
    lowered = marked.casefold()
    # Compiling a title's patterns costs more than all the rest, and most answers need none.
    mentioned = any(word in lowered for word in words(title) if len(word) > 1)
    any_role = _ANY_ROLE if "as " in lowered or "being " in lowered else []
    for pattern in [*(_own_role(title) if mentioned else []), *any_role]:
        marked = pattern.sub(_GAP, marked)
    return _close_gaps(marked) if _GAP in marked else text


def _compile(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.IGNORECASE | re.MULTILINE) for pattern in patterns]


_ANY_ROLE = _compile(
    rf"{_START}{_AS} (?:an? {_ADJECTIVES})?{_A_PERSON}(?:{_DETAIL})?,(?= (?:I|my)\b)",
    rf"{_START}speaking as {_CLAUSE}{{1,120}},",
    rf"\bin my (?:role|capacity|job|position) as {_CLAUSE}{{1,80}},",
)


@lru_cache(maxsize=1024)
def _own_role(title: str) -> list[re.Pattern[str]]:
    whole = r"\W{1,5}".join(map(re.escape, words(title))) + r"\)?"
    # The noun begins a Romance title, and ends an English one, before any "of" or bracket.
    main = words(re.split(r",|\(| [–—-] | (?:of|at|for|in|from) ", title)[0]) or words(title)
    first, noun = re.escape(main[0]), rf"(?:{whole}|{re.escape(main[-1])})"
    bare = rf"[*_]{{0,2}}{noun}(?![\w'’])[*_]{{0,2}}"
    role = rf"(?:{_ARTICLE} {_ADJECTIVES})?{bare}"
    ended = rf"{role}(?:{_DETAIL})?(?:[,:]|(?={_SELF}))"
    foreign = rf"(?:(?:una?|une|la|el|le|eine?|uma?) )?(?:{whole}|{first})\b{_CLAUSE}{{0,40}}?"
    return _compile(
        rf"^[\s#*_>\[(\0]*{whole}(?: here|['’]s \w+)?[*_\])]*(?:[:.,!]| [–—-]|$)[*_]*",
        rf"(?:^|(?<=[.!?]))[ *_]*(?:[–—-]+|\(|signed,?) *(?:the |your )?{whole}[ *_.)\0]*$",
        rf"\({_AS} {role}\)",
        rf"{_START}{_AS} (?:{ended}|{noun}s,(?={_SELF}))",
        rf"(?:,|(?<=\bbut)|(?<=\band)|(?<=\bbecause)|(?<=\bI)) {_AS} (?:{ended}|{role}(?=\.))",
        rf"(?<!such)(?<!well) {_AS} {role},?(?= I\b)",
        rf"\bI(?: am|['’]m| was|(?: have|['’]ve) been| work as| serve as) {role}(?:{_DETAIL})?"
        r"(?:,? (?:and|so|but)(?= I\b)|[.,;:!]|$)",
        rf"\bfrom (?:{_ARTICLE} )?{noun}['’]s? (?:perspective|point of view|view\w*|standpoint),?",
        rf"\bfrom the (?:perspective|point of view|viewpoint|standpoint) of {role},?",
        rf"(?<=\bI),? the {bare},?|(?:(?<=\bwe)|(?<=\bus)) {noun}s\b",
        rf"(?:\b{_ARTICLE} )?\b{noun}s? like (?=me\b|myself\b)",
        # "my twenty years as a nurse": the years stay, the role goes.
        r"(?:(?<=years)|(?<=experience)|(?<=my work)|(?<=view)|(?<=opinion)|(?<=perspective)|"
        rf"(?<=\bme)|(?<=my role)|(?<=my time)|(?<=career)|(?<=I speak)|(?<=say this)) as {role}",
        rf"{_START}{_FOREIGN_AS}{foreign}(?:,|(?={_FOREIGN_SELF}))",
        rf"\b{_FOREIGN_I_AM} {foreign}(?:[.,;]| (?:y|et|und|e)\b)",
        rf"(?:作为|身为)(?:一名|一位|一个)?{whole}[，,]?|{whole}として(?:は)?、?",
    )


def _close_gaps(text: str) -> str:
    text = re.sub(rf"(^|[.!?] |\n) *{_GAP}[ {_GAP}]*(\w?)", lambda m: m[1] + capitalise(m[2]), text)
    text = re.sub(rf" *{_GAP}[ {_GAP}]*(?=[.,;:!?\n]|$)", "", text)
    return re.sub(rf" *{_GAP}[ {_GAP}]*", " ", text).strip()

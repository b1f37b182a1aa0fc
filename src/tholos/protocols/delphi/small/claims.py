"""The claims that code reads back from a small model's set phrases."""

import re
from typing import NamedTuple

from tholos.evidence.quotes import VERIFIED
from tholos.panels.small.outlines import ENGLISH, Phrases
from tholos.text.plain import capitalise, fingerprint, sentences

_CITED = re.compile(rf"“.*” (?:\[E?\d+\]|{re.escape(VERIFIED)})\.")


class Statement(NamedTuple):
    opening: str
    """The set phrase that it began with, if any."""
    claim: str
    quote: str
    """The claim with its reason, where it gives one."""

    @property
    def key(self) -> str:
        return fingerprint(self.claim)

    @property
    def has_reason(self) -> bool:
        return fingerprint(self.quote) != self.key


def statements(text: str, phrases: Phrases) -> list[Statement]:
    """Return what `text` claims or proposes, but no introduction, quote or other side's case."""
    leads = (phrases.still, phrases.keep, phrases.now, phrases.think, ENGLISH.think, "I believe")
    found = []
    for sentence in sentences(text):
        if phrases.care in sentence or sentence.startswith(phrases.weigh) or _CITED.match(sentence):
            continue
        opening = next((lead for lead in leads if sentence.startswith(f"{lead} ")), "")
        said = sentence.removeprefix(opening).strip()
        if opening:
            said = said.removeprefix("that ")
        elif sentence.startswith(phrases.suggest):
            opening = phrases.suggest
        claim = said.partition(f" {phrases.because} ")[0].rstrip(".,!?。")
        if fingerprint(claim):
            found.append(Statement(opening, _mid_sentence(claim), capitalise(said)))
    return found


def views(text: str, phrases: Phrases) -> list[Statement]:
    """Return the statements that take a position, as against proposals."""
    return [s for s in statements(text, phrases) if s.opening not in ("", phrases.suggest)]


def _mid_sentence(claim: str) -> str:
    first = claim.split()[0]
    keeps_capital = first.partition("'")[0] == "I" or (len(first) > 1 and first[1].isupper())
    return claim if keeps_capital else claim[0].lower() + claim[1:]

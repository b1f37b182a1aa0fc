"""Outlines: the set phrases with which each sentence of a small model's reply is begun."""

from typing import NamedTuple

from tholos.models.prompt import estimate_tokens
from tholos.study.schema import Study
from tholos.text.language import guess_language

Outline = list[list[str]]
"""For each sentence of a reply, the openings that the model may choose from."""


class Phrases(NamedTuple):
    think: str
    still: str
    keep: str
    now: str
    because: str
    care: str
    weigh: str
    suggest: str
    how: str
    agree: str
    unsure: str
    disagree: str
    rebut: str
    ask: str
    concede: str
    also: str
    example: str
    matters: str


_PHRASES = {
    "english": Phrases(
        think="I think",
        still="I still think",
        keep="For my part, I still think",
        now="For my part, I now think",
        because="because",
        care="I care most about",
        weigh="The other side worries that",
        suggest="I suggest we",
        how="How can we",
        agree="I agree",
        unsure="I am torn",
        disagree="I disagree",
        rebut="you overlook that",
        ask="how would you",
        concede="you are right that",
        also="I also think",
        example="For example,",
        matters="That matters because",
    ),
    "spanish": Phrases(
        think="Creo que",
        still="Aún creo que",
        keep="Por mi parte, aún creo que",
        now="Por mi parte, ahora creo que",
        because="porque",
        care="Lo que más me importa es",
        weigh="La otra parte teme que",
        suggest="Propongo",
        how="¿Cómo",
        agree="Estoy de acuerdo",
        unsure="Tengo dudas",
        disagree="No estoy de acuerdo",
        rebut="olvidas que",
        ask="¿cómo",
        concede="es cierto que",
        also="Además, creo que",
        example="Por ejemplo,",
        matters="Eso importa porque",
    ),
    "french": Phrases(
        think="Je pense que",
        still="Je pense encore que",
        keep="Pour ma part, je pense encore que",
        now="Pour ma part, je pense désormais que",
        because="car",
        care="Je tiens surtout à",
        weigh="Les autres craignent que",
        suggest="Je propose",
        how="Comment",
        agree="Je suis d'accord",
        unsure="J'hésite",
        disagree="Je ne suis pas d'accord",
        rebut="vous oubliez que",
        ask="comment",
        concede="il est vrai que",
        also="Je pense aussi que",
        example="Par exemple,",
        matters="Cela compte, car",
    ),
    "german": Phrases(
        think="Ich denke,",
        still="Ich denke weiterhin,",
        keep="Ich selbst denke weiterhin,",
        now="Ich selbst denke nun,",
        because="denn",
        care="Am wichtigsten ist mir",
        weigh="Die Gegenseite befürchtet,",
        suggest="Ich empfehle",
        how="Wie",
        agree="Ich stimme zu",
        unsure="Ich bin unschlüssig",
        disagree="Ich stimme nicht zu",
        rebut="Sie übersehen, dass",
        ask="wie",
        concede="es stimmt, dass",
        also="Ich denke auch,",
        example="Zum Beispiel",
        matters="Das ist wichtig, denn",
    ),
    "italian": Phrases(
        think="Penso che",
        still="Penso ancora che",
        keep="Da parte mia, penso ancora che",
        now="Da parte mia, ora penso che",
        because="perché",
        care="Tengo soprattutto a",
        weigh="Gli altri temono che",
        suggest="Propongo",
        how="Come",
        agree="Sono d'accordo",
        unsure="Sono incerto",
        disagree="Non sono d'accordo",
        rebut="dimentichi che",
        ask="come",
        concede="è vero che",
        also="Penso anche che",
        example="Per esempio,",
        matters="Questo conta perché",
    ),
    "portuguese": Phrases(
        think="Acho que",
        still="Ainda acho que",
        keep="Da minha parte, ainda acho que",
        now="Da minha parte, agora acho que",
        because="porque",
        care="O que mais me importa é",
        weigh="O outro lado teme que",
        suggest="Proponho",
        how="Como",
        agree="Concordo",
        unsure="Tenho dúvidas",
        disagree="Discordo",
        rebut="esqueces que",
        ask="como",
        concede="é verdade que",
        also="Também acho que",
        example="Por exemplo,",
        matters="Isso importa porque",
    ),
}
ENGLISH = _PHRASES["english"]


def phrases_for(study: Study) -> Phrases:
    return _PHRASES.get((study.language or guess_language(study.question) or "").lower(), ENGLISH)


def temperature(study: Study, default: float = 0.6) -> float:
    return default if study.temperature is None else study.temperature


def outline_tokens(outline: Outline) -> int:
    return sum(max(map(estimate_tokens, openings)) for openings in outline)

"""Find one author's wording in other texts, and blank it. A paraphrase is not found."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby

from tholos.text.plain import sentences

ERASED = "[erased]"
RUN_OF_WORDS = 4
_LEAST_LETTERS_IN_A_SENTENCE = 10
_LEAST_LETTERS_IN_A_NAME = 3
# Thai, Japanese and Chinese put no spaces between words, so each character counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"{re.escape(ERASED)}|[{_UNSPACED}]|[^\W_{_UNSPACED}]+")

Phrase = tuple[str, ...]


def phrases(text: str) -> set[Phrase]:
    """Every run of words, up to the length that counts as an echo."""
    return {phrase for _, phrase in _runs(_WORD.findall(text))}


def telling_phrases(text: str) -> set[Phrase]:
    """Return the phrases that identify a text: full runs, short sentences, names and numbers."""
    found = {phrase for phrase in phrases(text) if len(phrase) == RUN_OF_WORDS}
    for sentence in sentences(text):
        words = _WORD.findall(sentence)
        if len(words) < RUN_OF_WORDS and sum(map(len, words)) >= _LEAST_LETTERS_IN_A_SENTENCE:
            found.add(tuple(word.casefold() for word in words))
        for place, word in enumerate(words):
            if _is_a_name(word, first=place == 0):
                found.add((word.casefold(),))
    return found


def blank(text: str, wording: Collection[Phrase]) -> str:
    words = list(_WORD.finditer(text)) if wording else []
    echoed = [False] * len(words)
    for start, phrase in _runs([word[0] for word in words]):
        if phrase in wording:
            echoed[start : start + len(phrase)] = [True] * len(phrase)
    kept, position = [], 0
    for is_echo, pairs in groupby(zip(echoed, words, strict=True), lambda pair: pair[0]):
        if is_echo:
            run = [word for _, word in pairs]
            kept += [text[position : run[0].start()], ERASED]
            position = run[-1].end()
    return "".join([*kept, text[position:]])


def _runs(words: list[str]) -> Iterator[tuple[int, Phrase]]:
    folded = tuple(word.casefold() for word in words)
    for length in range(1, RUN_OF_WORDS + 1):
        for start in range(len(folded) - length + 1):
            yield start, folded[start : start + length]


def _is_a_name(word: str, *, first: bool) -> bool:
    letters = word[1:] if first else word  # A sentence's first capital shows nothing.
    marked = any(letter.isupper() or letter.isdigit() for letter in letters)
    return marked and len(word) >= _LEAST_LETTERS_IN_A_NAME

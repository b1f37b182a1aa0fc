"""Tell a question's language from its function words.

py3langid misjudges short questions: it takes "Ban cars?" for Indonesian or Spanish.
"""

from tholos.text.plain import words

_FUNCTION_WORDS = {
    "English": "the should how what which our we is are of to and will would do does be on for",
    "Spanish": "el la los las cómo qué cuál debe debería deberíamos nuestro nuestra un una y es "
    "del para por en",
    "French": "le la les comment quel quelle doit devrait faut notre nous un une et est des du "
    "pour elle il",
    "German": "der die das wie was welche soll sollte sollten unser unsere wir ein eine einen "
    "und ist für",
    "Italian": "il lo gli la come cosa quale deve dovrebbe nostro nostra un una è della di per",
    "Portuguese": "o os como qual deve deveria devemos nosso nossa um uma é da do para não aos",
}


def guess_language(text: str) -> str | None:
    """The language's English name, or None where it is not clearly one of the six known."""
    found = set(words(text))
    scores = sorted(
        (len(found.intersection(common.split())), name) for name, common in _FUNCTION_WORDS.items()
    )
    (second, _), (best, name) = scores[-2:]
    return name if best > second else None

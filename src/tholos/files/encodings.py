"""Turn a file's bytes into text, and tell the user where the encoding was a guess.

Every file that a user gives is decoded here, by one call to chardet unless its encoding is named.
"""

import codecs
import logging
import re
from pathlib import Path
from typing import NamedTuple

from tholos.errors import InputError

_CERTAIN = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32"]
# More candidates make worse guesses: with cp1250, short Western files come out garbled.
_GUESSED = ["cp1252", "cp1251", "gb18030", "cp932"]
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_BETWEEN_WORDS = re.compile(r'[\0- ,;|"<>]+')

NAME_IT = "name its encoding with --encoding"
SAVE_IT = "save it as UTF-8"
"""The advice where a command has no `--encoding`."""


class Decoded(NamedTuple):
    text: str
    """With Unix line ends."""
    guessed_encoding: str | None = None
    """Set where the file is not Unicode, and the user named no encoding."""


def decode(path: Path, data: bytes, encoding: str | None, fix: str = NAME_IT) -> Decoded:
    """Decode `data` as `encoding`, or detect that. `fix` is the advice that ends an error."""
    if encoding:
        # One --encoding serves all of a command's files, and those that Tholos wrote are marked.
        encoding = "utf-8" if data.startswith(codecs.BOM_UTF8) else encoding
        return Decoded(_text(path, data, encoding, "give another --encoding"))
    import chardet

    data = data.rstrip(b"\x1a")  # DOS's end-of-file mark would make a short file look binary.
    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_CERTAIN + _GUESSED)
    if not found["encoding"]:
        raise InputError(f"{path} is not a text file. If it is meant to be one, {fix}.")
    encoding = codecs.lookup(found["encoding"]).name
    text = _text(path, data, encoding, fix)
    if "\0" in text:
        raise _bad_byte(path, text.partition("\0")[0], "UTF-8", fix)
    is_guess = encoding in _GUESSED and not text.isascii()
    return Decoded(text, encoding if is_guess else None)


def encoding_warning(name: str, encoding: str, text: str, fix: str = NAME_IT) -> str:
    """Name the guessed encoding, with the word of `text` that best shows whether it is right."""
    sample = ""
    if first := _NOT_ASCII.search(text):
        words = _BETWEEN_WORDS.split(text[max(first.start() - 30, 0) : first.start() + 2000])
        word = max(words, key=lambda word: len(_NOT_ASCII.findall(word)))
        # The form of repr() shows a control code, where the bare word would send it to a terminal.
        sample = f", which gives {word[:40]!r}"
    return f"{name} is not UTF-8, and was read as {encoding}{sample}. If that is wrong, {fix}."


def log_guess(path: Path, encoding: str | None, text: str, fix: str = SAVE_IT) -> None:
    """Warn on standard error, for files that are read before there is a result to warn in."""
    if encoding:
        warning = encoding_warning(path.name, encoding, text, fix)
        logging.getLogger(__name__).warning("Warning: %s", warning)


def _text(path: Path, data: bytes, encoding: str, fix: str) -> str:
    try:
        return _unix(data.decode(encoding).removeprefix("\ufeff"))
    except LookupError:
        raise InputError(f"--encoding: '{encoding}' is unknown. Try utf-8 or cp1252.") from None
    except UnicodeDecodeError as error:
        before = _unix(error.object[: error.start].decode(encoding, errors="replace"))
        raise _bad_byte(path, before, encoding, fix) from None
    except UnicodeError:
        raise InputError(f"{path} is not in {encoding}. To read it, {fix}.") from None


def _bad_byte(path: Path, before: str, encoding: str, fix: str) -> InputError:
    line = before.count("\n") + 1
    return InputError(
        f"{path}, line {line}: a byte there is not {encoding} text. Remove it from the file, "
        f"or {fix}."
    )


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")

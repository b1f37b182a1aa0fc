"""Keep uploaded files under their own names, as far as those are harmless."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.datastructures import UploadFile

from tholos.errors import InputError, TholosError
from tholos.text.plain import one_line

_LONGEST_STEM_BYTES = 150
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\..*)?", re.IGNORECASE)


def save(uploads: Sequence[UploadFile], folder: Path) -> list[Path]:
    paths = []
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for upload in uploads:
            paths.append(_unused_path(folder, upload.filename or ""))
            with paths[-1].open("xb") as file:
                shutil.copyfileobj(upload.file, file)
    except OSError as error:
        raise TholosError(
            f"Cannot keep the upload in {folder}: {error.strerror}. Check the disk's free space."
        ) from None
    return paths


@contextmanager
def temporary(uploads: Sequence[UploadFile]) -> Iterator[tuple[Path, list[Path]]]:
    """Yield a folder and the uploads in it, and delete them after. No error names the folder."""
    with TemporaryDirectory() as folder:
        try:
            yield Path(folder), save(uploads, Path(folder))
        except InputError as error:
            told = str(error).replace(folder + os.sep, "").replace(folder, "The upload")
            raise InputError(told) from None


def _unused_path(folder: Path, given: str) -> Path:
    """Return a new path whose name makes a plain, visible file on any system."""
    name = re.sub(r'[<>:"|?*]', "_", re.split(r"[/\\]", one_line(given))[-1])
    suffix = found[0] if (found := re.search(r"\.\w{1,10}$", name, re.ASCII)) else ""
    stem = name.removesuffix(suffix).encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    stem = stem.lstrip(".~$ ").rstrip(". ") or "upload"
    stem = f"_{stem}" if _WINDOWS_DEVICE.fullmatch(stem) else stem
    names = chain([f"{stem}{suffix}"], (f"{stem} ({n}){suffix}" for n in count(2)))
    return next(folder / name for name in names if not (folder / name).exists())

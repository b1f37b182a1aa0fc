"""The files that a command was given. An output never takes the place of one."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from tholos.errors import InputError
from tholos.files.disk import PathLike


def paths_in(*files: PathLike | Iterable[PathLike]) -> list[Path]:
    """Return one flat list from arguments that are each a path or several paths."""
    groups = ([each] if isinstance(each, str | os.PathLike) else each for each in files)
    return [Path(path).expanduser() for group in groups for path in group]


def path_digests(paths: Iterable[PathLike]) -> list[str]:
    """Return what a log keeps of its input files: digests, since a path may hold a name."""
    real = (os.fsencode(os.path.normcase(os.path.realpath(path))) for path in paths)
    return list(dict.fromkeys(hashlib.sha256(each).hexdigest()[:16] for each in real))


def check_not_among(output: PathLike | None, inputs: Iterable[PathLike]) -> None:
    """Refuse to write over one of these files, or over a file in one of these folders."""
    if output is not None and is_among(target := Path(output).expanduser(), inputs):
        raise input_refused(target)


def is_among(target: Path, inputs: Iterable[PathLike]) -> bool:
    if not os.path.isfile(target):  # noqa: PTH113 (this never raises)
        return False
    places = [target, *target.resolve().parents]
    existing = filter(os.path.exists, inputs)
    return any(place.samefile(each) for each in existing for place in places)


def input_refused(target: Path) -> InputError:
    return InputError(f"Cannot write {target}: it is one of the inputs. Choose another path.")

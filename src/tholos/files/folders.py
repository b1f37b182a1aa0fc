"""The files under a folder, in a fixed order."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

_SYSTEM = ("__MACOSX", "Thumbs.db", "desktop.ini")


def files_under(root: Path) -> Iterator[Path]:
    """Yield the files that are not hidden, nearest first, and any folder that cannot be listed."""
    waiting, seen = deque([root]), set()
    while waiting:
        folder = waiting.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        try:
            entries = sorted(folder.iterdir())
        except OSError:
            yield folder
            continue
        for entry in entries:
            if entry.name.startswith((".", "~$")) or entry.name in _SYSTEM:
                continue
            if os.path.isdir(entry):  # noqa: PTH112 (this never raises)
                waiting.append(entry)
            else:
                yield entry

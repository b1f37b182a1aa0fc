"""Which groups' figures can be shown without giving away what one or two people answered."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # A study of an open question does not load NumPy.
    import numpy as np
    from numpy.typing import NDArray

    Rows = NDArray[np.bool_]

SMALLEST_GROUP = 3
TOO_FEW = "Too few people answered for their answers to be shown."


def is_too_few(people: int) -> bool:
    return 0 < people < SMALLEST_GROUP


def safe_groups(groups: Mapping[str, "Rows"], protected: "Rows") -> list[str]:
    """Return the groups that may be shown. `protected` marks the answers that must stay hidden."""
    sizes = {name: int((rows & protected).sum()) for name, rows in groups.items()}
    safe = {name: size for name, size in sizes.items() if not is_too_few(size)}
    # The total less the groups shown would give away a small remainder.
    if any(safe.values()) and is_too_few(int(protected.sum()) - sum(safe.values())):
        del safe[min((name for name in safe if safe[name]), key=safe.__getitem__)]
    return list(safe)

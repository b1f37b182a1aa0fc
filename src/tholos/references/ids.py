"""Give every record an id that is unique, and the same each time the files are read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256

from tholos.references.record import Fields, Record, record_of


def identified(entries: Sequence[Fields], taken: Iterable[str] = ()) -> list[Record]:
    """The first to claim an id keeps it, and an input's own id goes before one made here."""
    owners = dict.fromkeys(taken, -1)
    for index, entry in enumerate(entries):
        if "id" in entry:
            owners.setdefault(entry["id"], index)
    repeats: Counter[str] = Counter()
    records = []
    for index, entry in enumerate(entries):
        id = wanted = entry.get("id") or _made(entry)
        while owners.setdefault(id, index) != index:
            repeats[wanted] += 1
            id = f"{wanted}-{repeats[wanted] + 1}"
        records.append(record_of(id, entry))
    return records


def _made(entry: Fields) -> str:
    if entry.get("pmid", "").isdecimal():
        return entry["pmid"]
    # Not from every field: a label or a count of citations changes between exports.
    content = "\n".join(entry.get(name, "") for name in ("title", "authors", "year", "doi"))
    content += "" if "title" in entry else entry.get("abstract", "")
    return f"r{sha256(content.encode()).hexdigest()[:10]}"

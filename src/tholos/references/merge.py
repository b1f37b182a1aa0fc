"""Make one record of several, losing no value."""

from collections.abc import Sequence

from tholos.references.fields import MEANINGS, label_column
from tholos.references.record import SEPARATOR, Record, record_of

_JOINED = {"keywords": SEPARATOR, "merged_ids": SEPARATOR, "merged_values": "\n"}


def merged(records: Sequence[Record]) -> Record:
    """Return the first record with its gaps filled, the longest abstract, and any including label.

    A value that gives way is kept in `merged_values`, under its record's id.
    """
    rows = [record.row() for record in records]
    kept = {name: text for row in reversed(rows) for name, text in row.items()}
    kept["abstract"] = max((record.abstract for record in records), key=len)
    if column := label_column(kept):
        labels = [row[column] for row in rows if column in row]
        kept[column] = next((word for word in labels if MEANINGS.get(word.casefold())), labels[0])
    added = {
        "merged_ids": [record.id for record in records[1:]],
        "merged_values": [
            f"{row['id']} {name}: {text}"
            for row in rows
            for name, text in row.items()
            if name != "id" and name not in _JOINED and text != kept[name]
        ],
    }
    for name, separator in _JOINED.items():
        parts = [part for row in rows if name in row for part in row[name].split(separator)]
        if parts := parts + added.get(name, []):
            kept[name] = separator.join(dict.fromkeys(parts))
    return record_of(records[0].id, kept)

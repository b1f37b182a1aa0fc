"""Write a screening's random sample out to be labelled, and recognise it when it comes back."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tholos.documents.tables import Cell
from tholos.errors import InputError
from tholos.references.labels import read_labels
from tholos.references.record import Record
from tholos.runs.screening.events import Calibration
from tholos.screening.calibration import larger_sample, shortfall
from tholos.screening.examples import Examples, labels_by_row
from tholos.screening.limits import FEWEST_EXAMPLES, USUAL_SAMPLE
from tholos.screening.retrieval import samples
from tholos.screening.retrieval.matrices import NO_ROWS, Rows
from tholos.text.plain import count, some


class Sample(NamedTuple):
    rows: Rows = NO_ROWS
    vouched: bool = False
    gaps: Sequence[str] = ()
    """The ids in a drawn sample that have no label. A sample with gaps has no `rows`."""
    size: int = 0
    """The full size, which is set only for a sample with gaps."""


def sample_order(records: Sequence[Record]) -> Rows:
    return samples.ring_of([record.title or record.abstract for record in records])


def draw(
    records: Sequence[Record], size: int, seed: int | None, earlier: Examples
) -> list[dict[str, Cell]]:
    """Return the rows to label. They extend any sample in the `earlier` labels, and keep those."""
    ring = sample_order(records)
    if not 1 <= size <= len(ring):
        raise InputError(f"--sample: give a number from 1 to {len(ring)}, the number of records.")
    begun = samples.find(ring, np.array(earlier.table_rows, np.intp)).rows
    rows = samples.draw(ring, size, seed, int(begun[0]) if len(begun) else None).tolist()
    labels = labels_by_row(earlier.labels)
    # Labels from outside the new sample follow it, so that one file holds them all.
    rows += sorted(labels.keys() - set(rows))
    known = earlier.records
    return [
        {
            "id": known[row].id,
            "title": known[row].title,
            "abstract": known[row].abstract,
            "label": int(labels[row]) if row in labels else "",
        }
        for row in rows
    ]


def check_holds_no_labels(target: Path) -> None:
    """Drawing again must not wipe out the labels that were typed into the last draw."""
    try:
        labelled = target.is_file() and any(True for _ in read_labels(target, None))
    except InputError:
        labelled = True  # The fault may be one typing mistake among good labels.
    if labelled:
        raise InputError(
            f"Cannot write {target}: it is there already, and may hold labels. Choose another "
            "path. To keep its labels in a larger sample, also give it as --labels."
        )


def sample_in(examples: Examples, inside: int, vouched: bool) -> Sample:
    """Find the random sample in the labels. The first `inside` records are the collection."""
    labelled = np.array(examples.table_rows, np.intp)
    if vouched or not len(labelled):
        return Sample(labelled, vouched)
    found = samples.find(sample_order(examples.records[:inside]), labelled)
    if len(found.gaps):
        gaps = [examples.records[row].id for row in found.gaps.tolist()]
        return Sample(gaps=gaps, size=len(found.rows))
    return Sample(found.rows)


def how_to_get_verdicts(sample: Sample, calibration: Calibration | None, records: int) -> str:
    """Return one line of advice for a screening whose labels settle nothing."""
    lead = "The records are ranked and suggested, but left contested"
    if sample.gaps:
        return (
            f"{lead}, as the random sample has no label for {count(len(sample.gaps), 'record')}: "
            f"{some(sample.gaps)}. Label every row, with 1 where in doubt. To list the rows again, "
            f"give --sample {sample.size} with your --labels and a new -o."
        )
    if records <= 2 * FEWEST_EXAMPLES:
        return f"{lead}. They are too few for a random --sample to give verdicts, so read them all."
    if not calibration:
        size = min(USUAL_SAMPLE, max(records // 2, 2 * FEWEST_EXAMPLES))
        return (
            f"{lead}. For verdicts, draw a random sample with --sample {size} -o to-label.csv, "
            "label it, and give it as --labels (add --random-sample for one that you drew)."
        )
    size = larger_sample(calibration, records)
    if size >= records:
        return f"{lead}: {shortfall(calibration)}. That would take nearly all, so read on by hand."
    more = f"Label about {size - calibration.size:,} more"
    if calibration.vouched:
        return f"{lead}: {shortfall(calibration)}. {more}, also drawn at random."
    return (
        f"{lead}: {shortfall(calibration)}. {more}: --sample {size} -o more.csv, with your "
        "--labels, adds them to the sample."
    )

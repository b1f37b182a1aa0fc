"""Catch probabilities that were written as fractions and declared as percentages."""

from statistics import median

from tholos.errors import InputError
from tholos.surveys.answers import Collected
from tholos.surveys.flags import Reading
from tholos.surveys.table import Table, quoted

_PLAINLY_PERCENT = 50


def check_fractions(table: Table, collected: Collected, reading: Reading) -> None:
    scale = reading.scale
    if reading.kind != "probability" or not scale or scale.high == 1 or reading.percent:
        return
    bare = [
        (answers, [value for key, value in answers.values.items() if key not in answers.signed])
        for answers in collected.items
    ]
    all_small = all(value <= 1 for _, values in bare for value in values)
    for answers, values in bare:
        if not any(values):
            continue
        # Beside larger numbers, the smallest ones are an unlikely event's percentages.
        like_fractions = 0.5 < median(values) <= 1 and any(0 < value < 1 for value in values)
        if like_fractions and median(values) < 1 and max(values) >= _PLAINLY_PERCENT:
            raise InputError(
                f"{table}: most answers to {quoted(answers.text)} are below 1, but one is "
                f"{max(values):g}. If some are fractions, write them as percentages. If none is, "
                f"use --scale {scale}%."
            )
        if all_small or (like_fractions and max(values) <= 1):
            fix = "use --scale 0-1" if all_small else "write them like the other items"
            raise InputError(
                f"{table}: no answer to {quoted(answers.text)} is above 1, on the scale {scale}. "
                f"If {max(values):g} means {max(values):.0%}, {fix}. If it means "
                f"{max(values):g} in {scale.high}, use --scale {scale}%."
            )

"""A screening's figures, as a run's result holds them."""

from pydantic import BaseModel

from tholos.runs.screening.events import Source


class Prisma(BaseModel):
    """Every record that was identified is in exactly one of the counts that follow `sources`."""

    identified: int
    sources: list[Source]
    duplicates: int
    excluded_automatically: int
    included_automatically: int
    excluded: int
    included: int
    unsure: int
    unread: int
    conflicts: int
    """Two screeners read these without settling them, and the owner has yet to."""
    read_once: int
    """By one of two screeners."""
    reasons: dict[str, int]
    """Of the exclusions by people, commonest first."""

    @property
    def screened(self) -> int:
        return self.excluded + self.included + self.unsure + self.conflicts

    @property
    def sought(self) -> int:
        """For their full text."""
        return self.included + self.included_automatically + self.unsure


class Agreement(BaseModel):
    """Of their own decisions. The owner's change nothing here."""

    records: int
    agreed: int
    kappa: float | None
    interval: tuple[float, float] | None
    table: list[list[int]]
    """The first screener's rows by the second's columns: include, unsure, exclude."""

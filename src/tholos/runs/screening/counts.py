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
    """Records that two screeners read without settling them, and that wait for the owner."""
    read_once: int
    """Records that only one of two screeners has read."""
    reasons: dict[str, int]
    """How often people gave each reason for excluding a record, commonest first."""

    @property
    def screened(self) -> int:
        return self.excluded + self.included + self.unsure + self.conflicts

    @property
    def sought(self) -> int:
        """The records whose full text is to be sought."""
        return self.included + self.included_automatically + self.unsure


class Agreement(BaseModel):
    """How far two screeners agreed. The owner's decisions change nothing here."""

    records: int
    agreed: int
    kappa: float | None
    interval: tuple[float, float] | None
    table: list[list[int]]
    """The first screener's rows by the second's columns: include, unsure, exclude."""

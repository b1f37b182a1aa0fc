"""What every method gives: ratings by round, expert and record."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tholos.screening.retrieval.matrices import NO_ROWS, Flags, Floats, Rows


class Ratings(NamedTuple):
    experts: list[str]
    says: Floats
    """Each expert's weight."""
    values: Floats
    """By round, expert and record. NaN in the rounds after a record was closed."""
    agreed: Flags | None = None
    """Whether the experts agreed on each record, if the method has its own test of that."""

    def last(self) -> Floats:
        """Return each record's ratings in its last round, by expert and record."""
        rounds = np.isfinite(self.values[:, 0]).sum(axis=0)
        return np.asarray(np.take_along_axis(self.values, rounds[None, None] - 1, axis=0)[0])

    def scores(self) -> Floats:
        return np.asarray(self.says @ self.last() / self.says.sum())


class Grounds(NamedTuple):
    """What lies behind one expert's rating of one record."""

    terms_for: list[str]
    terms_against: list[str]
    sentences: list[str]
    nearest: list[int]
    """The rows of the relevant examples that are most like it."""


class Labels(NamedTuple):
    profiles: list[Rows]
    """The relevant examples, in the groups in which the user gave them."""
    irrelevant: Rows
    criteria: Rows = NO_ROWS
    """A description of what is relevant. It teaches as an example does, but tests nothing."""
    hidden: Rows = NO_ROWS
    """Examples whose labels are withheld, to test the method on them."""

    @property
    def relevant(self) -> Rows:
        return np.concatenate([NO_ROWS, *self.profiles])

    @property
    def teaching(self) -> Rows:
        return np.concatenate([self.relevant, self.criteria])

    def without(self, rows: Rows) -> "Labels":
        profiles = [profile[~np.isin(profile, rows)] for profile in self.profiles]
        irrelevant = np.setdiff1d(self.irrelevant, rows)
        hidden = np.intersect1d(rows, np.r_[self.relevant, self.irrelevant])
        return Labels([p for p in profiles if len(p)], irrelevant, self.criteria, hidden)


class Method(NamedTuple):
    """A method that is ready for one collection."""

    rate: Callable[[Labels, Rows], Ratings]
    grounds: Callable[[Labels, int], list[Grounds]]
    """Returns the grounds of each expert for one row."""

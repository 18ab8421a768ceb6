"""All that the engine knows of a source of units."""

from collections.abc import Sequence
from typing import Protocol

from upliftstudy.claims.findings import Finding
from upliftstudy.claims.groups import Groups
from upliftstudy.spec.loading import Declared, Document
from upliftstudy.spec.where import Filters
from upliftstudy.tables.reading import TableLike
from upliftstudy.tables.steps import Step
from upliftstudy.tables.table import Table


class UnitSource(Protocol):
    """A fault of a claim is added to the document, not raised, so that one run lists them all."""

    tables: Sequence[Table]
    """What it read."""

    @staticmethod
    def audit(document: Document, rows: Sequence[Declared]) -> None:
        """Find the faults that no data could make right, before there are any."""

    def __init__(self, document: Document, data: TableLike | None) -> None:
        """Open the spec's data, or `data` in their place."""

    def groups(self, filters: Filters, columns: Sequence[str], unit: str) -> Groups:
        """The values of these columns among the rows that the filters keep, or why they cannot group the units."""

    def prepare(self, rows: Sequence[Declared]) -> None:
        """Find every fault of the claims, and form their units. No estimate is made."""

    def steps(self) -> list[Step]:
        """What the spec's `data` did to the rows, for reports to show."""

    def count(self, filters: Filters) -> int:
        """How many usable rows these filters keep."""

    def evaluate(self, row: Declared, stressed: bool) -> Finding:
        """The finding of a claim that was prepared without a fault."""

    def as_pilot(self, row: Declared) -> Finding:
        """The same, where the data stand in for a study that is being planned."""
        return self.evaluate(row, stressed=False)

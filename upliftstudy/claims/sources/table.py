"""Claims on result tables. Each design reads the table in its own way."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from upliftstudy.claims.auditing import audit_directions, blaming, definitions, estimated, sound_rows
from upliftstudy.claims.findings import Finding
from upliftstudy.claims.groups import Groups, groups_of_instances
from upliftstudy.claims.reader import Reader
from upliftstudy.claims.sources.evaluator import DesignEvaluator, PendingFinding
from upliftstudy.claims.sources.instances import OverInstances
from upliftstudy.claims.sources.protocol import UnitSource
from upliftstudy.claims.sources.published import AsPublished
from upliftstudy.claims.sources.splits import OverSplits
from upliftstudy.claims.sources.stored import AsStored
from upliftstudy.errors import InputError
from upliftstudy.spec.data import Data
from upliftstudy.spec.designs import INSTANCES, PUBLISHED, SPLITS, TABLE, UnitDesign
from upliftstudy.spec.loading import Declared, Document
from upliftstudy.spec.where import Filters
from upliftstudy.tables import layouts
from upliftstudy.tables.opening import open_results
from upliftstudy.tables.reading import TableLike
from upliftstudy.tables.steps import Step

EVALUATORS: dict[UnitDesign, type[DesignEvaluator]] = {
    INSTANCES: OverInstances,
    SPLITS: OverSplits,
    PUBLISHED: AsPublished,
    TABLE: AsStored,
}


def is_unit_column(data: TableLike | None, section: Data, folder: Path, name: str) -> bool:
    """Whether the table has instances, and a column of this name that could group them."""
    with suppress(InputError):  # A table that cannot be opened is refused when the claims are planned.
        table = open_results(section, folder, data)
        partitions = (*table.roles.get("repeat", ()), *table.roles.get("fold", ()))
        return table.find(name) not in (None, *partitions)
    return False


class OnTables(UnitSource):
    @staticmethod
    def audit(document: Document, rows: Sequence[Declared]) -> None:
        for row in rows:
            audit_directions(document, row, {**layouts.DIRECTIONS, **document.spec.metrics})

    def __init__(self, document: Document, data: TableLike | None) -> None:
        units = {plain.claim.unit for row in document.rows for plain in row.plain_rows}
        units -= {None, SPLITS.usual_unit, PUBLISHED.usual_unit}
        table = open_results(document.spec.data, document.folder, data, needs_instance=bool(units))
        self.document, self.table, self.reader = document, table, Reader(table)
        self.tables = [*table.tables, *table.lookups]
        self.evaluators = {design: evaluator(document, self.reader) for design, evaluator in EVALUATORS.items()}
        self.prepared: dict[str, PendingFinding] = {}

    def steps(self) -> list[Step]:
        return self.table.steps

    def count(self, filters: Filters) -> int:
        return self.reader.select(filters, False).rows.height

    def groups(self, filters: Filters, columns: Sequence[str], unit: str) -> Groups:
        return groups_of_instances(self.reader, filters, columns, unit)

    def prepare(self, rows: Sequence[Declared]) -> None:
        for row in sound_rows(self.document, self.table, rows, self._audit):
            with blaming(self.document, row):
                self.prepared[row.claim.id] = self.evaluators[row.design].prepare(row)

    def _audit(self, row: Declared) -> None:
        self.evaluators[row.design].audit(row)

    def evaluate(self, row: Declared, stressed: bool) -> Finding:
        finding = self.prepared[row.claim.id](stressed)
        ours = definitions(row.claim.statistic) if self.table.scored_here else {}
        remarks = estimated(row.claim.statistic).remarks(finding.details)
        return replace(finding, notes=[*finding.notes, *remarks, *self.table.notes], definitions=ours)

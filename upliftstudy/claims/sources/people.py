"""What claims on a file with one row for each person share, whatever they measure."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Generic, TypeVar

import polars as pl

from upliftstudy.claims.auditing import audit_filters, blaming, definitions, estimated, settings_of
from upliftstudy.claims.findings import Finding
from upliftstudy.claims.groups import Groups, groups_of_people
from upliftstudy.claims.row_counts import holdout_steps, rows_kept
from upliftstudy.claims.sources.protocol import UnitSource
from upliftstudy.claims.verdict import expectation_notes, weigh
from upliftstudy.errors import InputError, suggestion
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.metrics.sample import Flags
from upliftstudy.predictions.nuisances import Fitted
from upliftstudy.predictions.overlap import NO_OVERLAP, lacks_overlap
from upliftstudy.spec.loading import Declared, Document
from upliftstudy.spec.roles import is_pattern
from upliftstudy.spec.where import Filters, conditions, describe
from upliftstudy.tables.reading import TableLike, open_table
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.steps import Step

Read = TypeVar("Read")


@dataclass(frozen=True)
class Measurement:
    estimate: Estimate
    units: int
    rows: int
    warnings: list[str]
    fitted: Fitted | None


class OnPeople(UnitSource, Generic[Read]):
    @abstractmethod
    def score_columns(self) -> Iterable[str]: ...

    @abstractmethod
    def read(self, within: Flags | None, cluster: str | None) -> Read: ...

    @abstractmethod
    def audit_against(self, row: Declared, holdout: Read) -> None:
        """Find the faults that only the data can show."""

    @abstractmethod
    def measure(self, row: Declared, holdout: Read, settings: Settings) -> Measurement: ...

    def __init__(self, document: Document, data: TableLike | None) -> None:
        self.document, self.data = document, document.spec.data
        name = self.data.predictions
        source, name = (document.folder / str(name), name) if data is None else (data, None)
        self.tables = [open_table(source, name, self.data.sheet)]
        self.table = Stack(self.tables)
        self._holdout = lru_cache(2)(lambda filters, cluster: self.read(self._kept(filters), cluster))

    def _kept(self, filters: Filters) -> Flags | None:
        if not filters:
            return None
        masks = pl.DataFrame({str(place): self.table.keeps(*rule) for place, rule in enumerate(filters)})
        kept = masks.select(pl.all_horizontal(pl.all())).to_series().to_numpy()
        if not kept.any():
            raise InputError(f"no row of {self.table.name} is left where {describe(filters)}. Loosen the filters.")
        return kept

    def _holdout_of(self, row: Declared) -> Read:
        wheres, unit = (self.data.where, row.claim.where, estimated(row.claim.statistic).where), row.claim.unit
        return self._holdout(frozenset().union(*map(conditions, wheres)), None if unit == "row" else unit)

    def steps(self) -> list[Step]:
        return holdout_steps(self.data, self.count)

    def count(self, filters: Filters) -> int:
        return rows_kept(self.table, filters)

    def groups(self, filters: Filters, columns: Sequence[str], unit: str) -> Groups:
        return groups_of_people(self.table, filters, columns, unit)

    def prepare(self, rows: Sequence[Declared]) -> None:
        document, faults = self.document, self.document.source.placed
        start = len(faults)
        audit_filters(document, None, self.table, self.data.where, "data")
        for name in filter(None, (self.data.treatment, self.data.outcome, *self.score_columns())):
            with blaming(document, None, "data"):
                if not is_pattern(name):
                    self.table.column(name)
        data_is_sound = len(faults) == start
        for row in rows:
            before, statistic = len(faults), estimated(row.claim.statistic)
            audit_filters(document, row, self.table, row.claim.where)
            audit_filters(document, row, self.table, statistic.where, "statistic")
            self.audit(document, [row])
            if row.claim.unit != "row" and not self.table.find(row.claim.unit or ""):
                advice = suggestion(row.claim.unit, ["row", *self.table.columns])
                document.add_fault(row, f'on one holdout the unit is "row" or a cluster column. {advice}', "unit")
            if data_is_sound and len(faults) == before:
                with blaming(document, row):
                    self.audit_against(row, self._holdout_of(row))

    def evaluate(self, row: Declared, stressed: bool) -> Finding:
        claim, settings = row.claim, settings_of(row, self.document.spec.seed)
        found = self.measure(row, self._holdout_of(row), settings)
        if lacks_overlap(found.fitted, found.rows):
            found = replace(found, estimate=Estimate(found.estimate.value, reason=NO_OVERLAP))
        notes = [*expectation_notes(found.estimate, claim.expect), *found.warnings]
        if stressed:
            notes.append("Stress tests drop instances and models of result tables, so none apply to a holdout.")
        return Finding(
            self.document.source.name,
            claim,
            found.estimate,
            weigh(found.estimate, claim.expect) if claim.expect else None,
            settings,
            found.units,
            notes=notes,
            details={"n_rows": found.rows},
            definitions=definitions(claim.statistic),
        )

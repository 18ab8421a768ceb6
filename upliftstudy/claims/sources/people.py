"""What claims on a file with one row for each person share, whatever they measure."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import polars as pl

from upliftstudy.claims.auditing import audit_filters, blaming, definitions, estimated, settings_of
from upliftstudy.claims.early_looks import against_plan
from upliftstudy.claims.findings import Finding
from upliftstudy.claims.groups import Groups, groups_of_people
from upliftstudy.claims.row_counts import holdout_steps, rows_kept
from upliftstudy.claims.sources.protocol import UnitSource
from upliftstudy.claims.verdict import expectation_notes, weigh
from upliftstudy.errors import InputError, suggestion
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.metrics.adjustment import Adjustment
from upliftstudy.metrics.sample import Flags
from upliftstudy.predictions.assumptions import assess_holdout
from upliftstudy.predictions.fitting import with_nuisances
from upliftstudy.predictions.pilots import at_own_shares, at_shares, planned_shares
from upliftstudy.predictions.predictions import Predictions
from upliftstudy.predictions.reading import read_predictions
from upliftstudy.spec.allocation import Allocating
from upliftstudy.spec.claim import Expect
from upliftstudy.spec.loading import Declared, Document
from upliftstudy.spec.roles import Roles, is_pattern
from upliftstudy.spec.where import Filters, conditions, describe
from upliftstudy.tables.reading import TableLike, open_table
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.steps import Step

RANDOM = "random"
"""The baseline of targeting at random, unless a score has this name."""
NO_DIFFERENCE = Estimate(0.0, (0.0, 0.0))
"""Between two models that would do the same to everyone. It is exact, so it needs no resampling."""


@dataclass(frozen=True)
class Measurement:
    estimate: Estimate
    warnings: list[str]
    chance: float | None = None
    """For one model's metric, what targeting at random would give."""


class OnPeople(UnitSource):
    @abstractmethod
    def score_columns(self) -> Iterable[str]: ...

    @abstractmethod
    def roles(self) -> Roles | Allocating: ...

    @abstractmethod
    def audit_against(self, row: Declared, holdout: Predictions) -> None:
        """Find the faults that only the data can show."""

    @abstractmethod
    def adjustment(self, row: Declared, holdout: Predictions) -> Adjustment:
        """How the claim's metric reads the people."""

    @abstractmethod
    def measure(self, row: Declared, holdout: Predictions, settings: Settings) -> Measurement: ...

    def __init__(self, document: Document, data: TableLike | None) -> None:
        self.document, self.data = document, document.spec.data
        name = self.data.predictions
        source, name = (document.folder / str(name), name) if data is None else (data, None)
        self.tables = [open_table(source, name, self.data.sheet)]
        self.table = Stack(self.tables)
        self._holdout = lru_cache(2)(self._read)

    def _read(self, filters: Filters, cluster: str | None) -> Predictions:
        holdout = read_predictions(self.tables[0], self.roles(), cluster, within=self._kept(filters))
        return with_nuisances(holdout).in_canonical_order()

    def _kept(self, filters: Filters) -> Flags | None:
        if not filters:
            return None
        masks = pl.DataFrame({str(place): self.table.keeps(*rule) for place, rule in enumerate(filters)})
        kept = masks.select(pl.all_horizontal(pl.all())).to_series().to_numpy()
        if not kept.any():
            raise InputError(f"no row of {self.table.name} is left where {describe(filters)}. Loosen the filters.")
        return kept

    def holdout_of(self, row: Declared) -> Predictions:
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
                    self.audit_against(row, self.holdout_of(row))

    def evaluate(self, row: Declared, stressed: bool) -> Finding:
        finding = self.finding_on(self.holdout_of(row), row)
        note = "Stress tests drop instances and models of result tables, so none apply to a holdout."
        return replace(finding, notes=[*finding.notes, note]) if stressed else finding

    def as_pilot(self, row: Declared) -> Finding:
        """A pilot is no early look, and its arms need not have the shares that the spec plans."""
        pilot, row = self.holdout_of(row), replace(row, claim=row.claim.model_copy(update={"planned": None}))
        if (shares := planned_shares(pilot)) is None:
            return self.finding_on(pilot, row)
        found = self.finding_on(at_shares(pilot, shares), row, assessed=at_own_shares(pilot))
        return replace(found, details=found.details | {"pilot_units": pilot.units, "planned_shares": shares.tolist()})

    def finding_on(self, holdout: Predictions, row: Declared, assessed: Predictions | None = None) -> Finding:
        claim, settings = row.claim, settings_of(row, self.document.spec.seed)
        found = self.measure(row, holdout, settings)
        finding = Finding(
            self.document.source.name,
            claim,
            found.estimate,
            None,
            settings,
            holdout.units,
            notes=[*_chance_notes(found.chance, claim.expect), *found.warnings],
            details={"n_rows": len(holdout.sample)} | ({} if found.chance is None else {"chance": found.chance}),
            definitions=definitions(claim.statistic),
        )
        finding = against_plan(finding)
        finding = replace(
            finding,
            evidence=weigh(finding.estimate, claim.expect) if claim.expect else None,
            notes=[*expectation_notes(finding.estimate, claim.expect), *finding.notes],
        )
        adjustment = self.adjustment(row, holdout)
        return finding.under(assess_holdout(assessed or holdout, claim.assume, adjustment=adjustment))


def _chance_notes(chance: float | None, expect: Expect | None) -> Iterator[str]:
    if chance is None:
        return
    note = f"Its chance level, which random scores would give, is {chance:.3g}."
    if expect and weigh(Estimate(chance, (chance, chance)), expect) == "supported":
        note += (
            f" That too is {expect}, so a pass says nothing of the model. To claim that it beats chance, use kind "
            f'model_difference with "baseline: {RANDOM}".'
        )
    yield note

"""Claims about the table itself. Its figures are what they are, so there is no interval."""

from functools import partial

from upliftstudy.claims.assumptions import ClaimBasis, assumptions_of
from upliftstudy.claims.auditing import estimated
from upliftstudy.claims.findings import Finding
from upliftstudy.claims.measuring import MeasuredUnits, measure
from upliftstudy.claims.scope import Scope
from upliftstudy.claims.sources.evaluator import PendingFinding
from upliftstudy.claims.sources.instances import OverInstances
from upliftstudy.claims.verdict import weigh_figure
from upliftstudy.inference.interval import Estimate, Settings, factor
from upliftstudy.spec.loading import Declared


class AsStored(OverInstances):
    def audit_unit(self, row: Declared) -> None:
        if row.claim.unit not in (None, "instance"):
            super().audit_unit(row)

    def prepare(self, row: Declared) -> PendingFinding:
        scope = self.scope(row)
        return partial(self._figure, row, scope, measure(row.claim, scope, row.claim.unit or "instance"))

    def _figure(self, row: Declared, scope: Scope, measured: MeasuredUnits, stressed: bool) -> Finding:
        claim, units = row.claim, measured.seen
        value = estimated(claim.statistic).figure(units, claim.summary)
        value = factor(value) if value is not None and claim.in_factors else value
        notes = [*scope.log.notes, *scope.log.gaps]
        if value is None:
            notes.insert(0, "Not evaluable: these rows do not give the figure.")
        return Finding(
            self.document.source.name,
            claim,
            Estimate(value, reason="the claim is about the table"),
            weigh_figure(value, claim.expect) if claim.expect else None,
            n_units=len(units),
            units=units,
            notes=notes,
            details=scope.log.details | measured.details(Settings("t")),
            assumptions=assumptions_of(ClaimBasis(row, scope, measured, self.document.spelling)),
        )

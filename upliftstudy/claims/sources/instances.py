"""Units that are instances, or groups of them."""

from dataclasses import dataclass, replace
from functools import partial

from upliftstudy.claims.assumptions import ClaimBasis, assumptions_of
from upliftstudy.claims.auditing import blaming, estimated, settings_of
from upliftstudy.claims.findings import Finding
from upliftstudy.claims.measuring import MeasuredUnits, measure
from upliftstudy.claims.scope import Log, Scope
from upliftstudy.claims.sources.evaluator import DesignEvaluator, PendingFinding
from upliftstudy.claims.stress import stress
from upliftstudy.claims.verdict import expectation_notes, interval_notes, weigh
from upliftstudy.inference.bounded import require_within
from upliftstudy.inference.interval import Settings
from upliftstudy.inference.location import require_binary
from upliftstudy.spec.claim import refuse_partition
from upliftstudy.spec.loading import Declared

_FROM_AN_INTERVAL = {"breakdown_rho", "independent_interval"}


@dataclass(frozen=True)
class PreparedClaim:
    row: Declared
    scope: Scope
    measured: MeasuredUnits
    settings: Settings
    default_settings: Settings | None
    """Today's default, where the claim keeps another method from its registration."""


class OverInstances(DesignEvaluator):
    def audit(self, row: Declared) -> None:
        with blaming(self.document, row, "unit"):
            self.audit_unit(row)
        super().audit(row)

    def audit_unit(self, row: Declared) -> None:
        table, unit = self.table, row.claim.unit or ""
        column = unit if unit in table.roles else table.column(unit)
        for role in ("fold", "repeat"):
            if column in table.roles.get(role, ()):
                refuse_partition(unit, role)

    def prepare(self, row: Declared) -> PendingFinding:
        claim, scope = row.claim, self.scope(row)
        read = estimated(claim.statistic).reads(scope)
        candidates = {model for one in read if one.candidates_only for model in one.selection.models}
        settings = self.allow_for_design(row, scope, settings_of(row, self.document.spec.seed, len(candidates)))
        unregistered, default_settings = replace(row, registered_method=None), None
        if unregistered.method != row.method:
            default_settings = settings_of(unregistered, self.document.spec.seed, len(candidates))
            default_settings = self.allow_for_design(unregistered, replace(scope, log=Log()), default_settings)
        measured = self.measure(row, scope)
        if row.method == "exact" and claim.summary == "mean":
            require_binary(measured.seen.first)
        for column in measured.seen.columns if claim.interval.range else ():
            require_within(measured.seen.present(column), settings.range)
        return partial(self._evaluate, PreparedClaim(row, scope, measured, settings, default_settings))

    def measure(self, row: Declared, scope: Scope) -> MeasuredUnits:
        return measure(row.claim, scope, row.claim.unit or "")

    def allow_for_design(self, row: Declared, scope: Scope, settings: Settings) -> Settings:
        """The settings that suit how the units depend on each other."""
        return settings

    def _evaluate(self, prepared: PreparedClaim, stressed: bool) -> Finding:
        row, measured, settings, log = prepared.row, prepared.measured, prepared.settings, prepared.scope.log
        claim, units, estimate = row.claim, measured.seen, measured.infer(settings)
        evidence = weigh(estimate, claim.expect) if claim.expect else None
        finding = Finding(self.document.source.name, claim, estimate, evidence, settings, len(units), units)
        finding = finding.under(
            assumptions_of(ClaimBasis(row, prepared.scope, measured, self.document.spelling, settings.test_share))
        )
        told = {found.seen for _, found in finding.assumptions}
        notes = [
            *(note for note in log.notes if note not in told),
            *([" ".join(log.gaps)] if log.gaps and not measured.losses else []),
        ]
        details = log.details | measured.details(settings)
        if finding.assumptions.doubts:
            return replace(finding, notes=notes, details=details | dict.fromkeys(details.keys() & _FROM_AN_INTERVAL))
        notes = [*expectation_notes(estimate, claim.expect), *notes]
        if estimate.bounds:
            notes += interval_notes(row, units, settings)
        if stressed and claim.expect:
            scope = replace(prepared.scope, log=Log())
            details["stress"] = stress(row, claim.expect, scope, measured, settings, self.measure)
        if prepared.default_settings and claim.expect:
            by_default = measured.infer(prepared.default_settings)
            if (then := weigh(by_default, claim.expect)) != evidence:
                low, high = by_default.bounds or (None, None)
                method = prepared.default_settings.method
                details["todays_default"] = {"method": method, "conf_low": low, "conf_high": high, "evidence": then}
        return replace(finding, notes=notes, details=details)

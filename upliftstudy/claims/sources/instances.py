"""Units that are instances, or groups of them."""

import re
from dataclasses import dataclass, replace
from functools import partial

from upliftstudy.claims.auditing import blaming, estimated, settings_of
from upliftstudy.claims.findings import Finding
from upliftstudy.claims.scope import Log, Scope
from upliftstudy.claims.sources.evaluator import DesignEvaluator, PendingFinding
from upliftstudy.claims.stress import stress
from upliftstudy.claims.units import Units
from upliftstudy.claims.verdict import expectation_notes, interval_notes, weigh
from upliftstudy.errors import listing
from upliftstudy.inference.bounded import require_within
from upliftstudy.inference.interval import Settings
from upliftstudy.inference.location import require_binary
from upliftstudy.spec.claim import refuse_partition
from upliftstudy.spec.loading import Declared

_LIKE_A_SPLIT = re.compile(
    r"(?<![a-z])(k?fold|seed|split|cv|resample|repeat|repetition|bootstrap|random_state)s?(?![a-z])"
)


@dataclass(frozen=True)
class MeasuredClaim:
    row: Declared
    units: Units
    settings: Settings
    default_settings: Settings | None
    """Today's default, where the claim keeps another method from its registration."""
    log: Log
    candidates: set[str]
    """The models that were ranked against each other."""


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
        units = self.units(row, scope)
        if row.method == "exact" and claim.summary == "mean":
            require_binary(units.first)
        for column in units.columns if claim.interval.range else ():
            require_within(units.present(column), settings.range)
        return partial(self._evaluate, MeasuredClaim(row, units, settings, default_settings, scope.log, candidates))

    def units(self, row: Declared, scope: Scope) -> Units:
        return estimated(row.claim.statistic).measure(scope, row.claim.unit or "")

    def allow_for_design(self, row: Declared, scope: Scope, settings: Settings) -> Settings:
        """Note how the units may depend on each other, and give the settings that suit them."""
        unit = row.claim.unit or ""
        columns = self.table.roles.get(unit, [unit])
        if unit == "instance" and len(columns) > 1:
            scope.caution(
                f"An instance joins {listing(columns)}. Instances that share one of these may be dependent; "
                "if so, make that column the unit."
            )
        if named := [name for name in columns if _like_a_split(name)]:
            scope.caution(
                f"The units are told apart by {listing(named)}. That is right if each draws new data. If they are "
                "splits or refits of one sample, this interval is far too narrow: give that column the role "
                'repeat or fold, and use "unit: split".'
            )
        return settings

    def _evaluate(self, measured: MeasuredClaim, stressed: bool) -> Finding:
        row, units, settings = measured.row, measured.units, measured.settings
        claim, statistic = row.claim, estimated(row.claim.statistic)
        estimate = statistic.infer(units, claim.summary, settings)
        details = measured.log.details | statistic.details(units, claim.summary, settings, claim.expect)
        notes = [*expectation_notes(estimate, claim.expect), *measured.log.notes]
        if estimate.bounds:
            notes += interval_notes(row, units, settings)
        if stressed and claim.expect:

            def without(model: str) -> Units:
                return self.units(row, self.scope(row).of_models(model, negated=True))

            named = {getattr(part, field) for _, part in statistic.parts() for field in part.model_name_fields}
            models = sorted(measured.candidates - named)
            details["stress"] = stress(row, claim.expect, statistic, units, settings, models, without)
        evidence = weigh(estimate, claim.expect) if claim.expect else None
        if measured.default_settings and claim.expect:
            by_default = statistic.infer(units, claim.summary, measured.default_settings)
            if (then := weigh(by_default, claim.expect)) != evidence:
                low, high = by_default.bounds or (None, None)
                method = measured.default_settings.method
                details["todays_default"] = {"method": method, "conf_low": low, "conf_high": high, "evidence": then}
        return Finding(
            self.document.source.name, claim, estimate, evidence, settings, len(units), units, notes, details
        )


def _like_a_split(column: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column).casefold()
    return bool(_LIKE_A_SPLIT.search(words))

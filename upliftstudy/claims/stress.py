"""How fragile a verdict is. Nothing here changes the declared one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from upliftstudy.claims.auditing import estimated
from upliftstudy.claims.measuring import MeasuredUnits
from upliftstudy.claims.scope import Scope, instance_column
from upliftstudy.claims.units import Units
from upliftstudy.claims.verdict import weigh
from upliftstudy.errors import InputError
from upliftstudy.inference.dependence import breakdown_rho
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.inference.location import RANGE_METHODS
from upliftstudy.metrics.sample import Indices
from upliftstudy.spec.claim import Expect
from upliftstudy.spec.designs import INSTANCES
from upliftstudy.spec.loading import Declared

MAX_DROPPED = 300


def stress(
    row: Declared,
    expect: Expect,
    scope: Scope,
    measured: MeasuredUnits,
    settings: Settings,
    measure: Callable[[Declared, Scope], MeasuredUnits],
) -> dict[str, Any]:
    claim, statistic, units = row.claim, estimated(row.claim.statistic), measured.seen
    passes = weigh(measured.infer(settings), expect) == "supported"

    def trial(total: int, estimates: dict[str, Estimate]) -> dict[str, Any]:
        # A trial that leaves nothing to judge, such as too few models to rank, says nothing of the verdict.
        evidence = {name: weigh(estimate, expect) for name, estimate in estimates.items() if estimate.bounds}
        flips = {name: found for name, found in evidence.items() if (found == "supported") != passes}
        return {"tried": len(evidence), "of": total, "flips": flips}

    def again(row: Declared, scope: Scope) -> Estimate:
        try:
            return measure(row, scope).infer(replace(settings, method=row.method or settings.method))
        except InputError as error:
            return Estimate(None, reason=str(error))

    read = statistic.reads(scope)
    named = {getattr(part, field) for _, part in statistic.parts() for field in part.model_name_fields}
    models = sorted({model for one in read if one.candidates_only for model in one.selection.models} - named)
    binary = bool(np.isin(units.first, (0, 1)).all()) or claim.summary != "mean"
    methods = [
        method
        for method in row.design.methods(claim)
        if method != settings.method and (binary or method != "exact")
        if method not in RANGE_METHODS or settings.method in RANGE_METHODS
    ]
    coarser = list(_coarser_units(read, claim.unit or "")) if row.design is INSTANCES else []
    dropped = units.names.gather(_most_extreme(units))
    trials = {
        "units": trial(len(units), {unit: measured.without(unit).infer(settings) for unit in dropped}),
        "models": trial(
            len(models), {model: again(row, scope.of_models(model, negated=True)) for model in models[:MAX_DROPPED]}
        ),
        "methods": trial(len(methods), {name: measured.infer(replace(settings, method=name)) for name in methods}),
        "coarser_units": trial(len(coarser), {unit: again(_with_unit(row, unit), scope) for unit in coarser}),
    }
    own = measured.details(settings)
    independent, limits = measured.on_scale_of_units(replace(settings, test_share=0)), claim.expect_of_units or expect
    rho = own.get("breakdown_rho", breakdown_rho(independent, limits.above, limits.below, len(units)))
    return trials | {"breakdown_rho": rho, "fragile": any(result["flips"] for result in trials.values())}


def _with_unit(row: Declared, unit: str) -> Declared:
    """It keeps a method that the spec names, unless that counts successes, which a unit's mean no longer is."""
    claim = row.claim.model_copy(update={"unit": unit})
    method = claim.interval.method or row.registered_method
    keeps = method in row.design.methods(claim) and (method, claim.summary) != ("exact", "mean")
    interval = claim.interval.model_copy(update={"method": method if keeps else None})
    return replace(row, claim=claim.model_copy(update={"interval": interval}), registered_method=None)


def _coarser_units(scopes: list[Scope], unit: str) -> Iterator[str]:
    """The columns of labels that gather the units into two or more larger ones."""
    table = scopes[0].reader.table
    units = instance_column(scopes, unit, "unit").rename({"value": "unit"})
    for column in table.columns:
        with suppress(InputError):  # It varies within an instance.
            labels = instance_column(scopes, column, "unit").join(units, on="instance").select("unit", "value").unique()
            numbers = labels["value"].cast(pl.Float64, strict=False)
            # Our own tables number no groups, and hold many counts.
            is_measured = numbers.count() and (table.scored_here or (numbers % 1 != 0).any())
            is_nested = not labels["value"].has_nulls() and not labels["unit"].is_duplicated().any()
            if is_nested and not is_measured and 1 < labels["value"].n_unique() < labels.height:
                yield column


def _most_extreme(units: Units) -> Indices:
    """Every unit; or, of very many, those at either end of each column, which move a summary most."""
    if len(units) <= MAX_DROPPED:
        return np.arange(len(units))
    columns = list(units.columns.values())[: MAX_DROPPED // 2]
    each = MAX_DROPPED // (2 * len(columns))
    ends = [np.argsort(sign * values, kind="stable")[:each] for values in columns for sign in (1, -1)]
    return np.unique(np.concatenate(ends))

"""The chance that a claim passes, by the number of units, under its own interval and expectation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from upliftstudy.claims.auditing import estimated, reads_truth, settings_of
from upliftstudy.claims.engine import plan
from upliftstudy.claims.findings import Finding
from upliftstudy.claims.kinds.base import Estimated
from upliftstudy.claims.power_curves import STUDIES, AssumedUnits, Chance, assumed_units, by_formula, by_simulation
from upliftstudy.claims.units import Units
from upliftstudy.errors import InputError, suggestion
from upliftstudy.inference.dependence import stretch_factor
from upliftstudy.inference.interval import MIN_UNITS, Estimate, Settings
from upliftstudy.inference.location import RANGE_METHODS, SPLIT_METHODS
from upliftstudy.inference.power import bracketing, units_needed
from upliftstudy.inference.skew import event_behind
from upliftstudy.metrics.catalog import find_column
from upliftstudy.metrics.definitions import CurveMetric
from upliftstudy.metrics.sample import LARGEST_VALUE
from upliftstudy.progress import progress
from upliftstudy.spec.designs import PUBLISHED, TABLE
from upliftstudy.spec.loading import Declared, Document
from upliftstudy.tables.reading import TableLike

TARGETS = (0.8, 0.9)
DEFAULT_SIZES = (5, 10, 20, 50, 100)
MOST_SIMULATED_UNITS = 2000
FEW_FOR_TYPICAL = 10
"""Below this, the interval of a typical value is far wider than the spread of its units would make it."""
MOST_UNITS = 1_000_000_000
COVERS_NOTE = "Unless the truth is exactly the value to cover, the chance falls again with enough units."
EACH_NOTE = "Its claim passes only if every combination does, so that chance is at most the least of theirs."
PILOT_NOTE = (
    "The pilot's estimate is taken as the truth. If it was lucky, so are these figures. To assume another, give --mean."
)


@dataclass(frozen=True)
class Power:
    id: str
    unit: str
    method: str
    expect: str
    basis: str
    chances: dict[int, float] = field(default_factory=dict)
    needed: dict[float, int | None] = field(default_factory=dict)
    searched_to: int | None = None
    notes: list[str] = field(default_factory=list)


def power_of(
    document: Document,
    pilot: TableLike | None,
    mean: float | None,
    sd: float | None,
    sizes: Sequence[int],
    only: Sequence[str],
) -> list[Power]:
    """A pilot gives the noise, unless `sd` does, and the effect, unless `mean` does."""
    if sd is not None and (mean is None or pilot is not None):
        raise InputError("a spread (--sd) takes the place of a pilot, and needs an assumed mean (--mean).")
    assumed = None if mean is None or sd is None else AssumedUnits(mean, sd)
    rows = [row for row in document.rows if not row.claim.statistic.exact]
    known = [row.claim.id for row in rows]
    document.source.refuse_faults()
    for name in only:
        if name not in known:
            raise InputError(f'no estimated claim "{name}" in {document.source.name}. {suggestion(name, known)}')
    rows = [row for row in rows if not only or row.claim.id in only]
    if not rows:
        raise InputError(f"{document.source.name} has only identities, which need no units.")
    if not (abs(mean or 0) < LARGEST_VALUE and (sd is None or 0 < sd < LARGEST_VALUE)):
        raise InputError("the assumed mean must be a finite number, and the spread (--sd) a positive one.")
    if any(not MIN_UNITS <= size <= MOST_UNITS for size in sizes):
        raise InputError(f"a number of units must be from {MIN_UNITS} to {MOST_UNITS:,}.")
    planned = None if assumed else plan(replace(document, rows=rows), pilot)
    data, declared = planned and planned.data, planned.document.rows if planned else rows
    rows = [plain for row in declared for plain in row.plain_rows]
    results = []
    with progress("Simulating", len(rows)) as advance:
        for row in rows:
            settings = settings_of(row, document.spec.seed)
            blank = Power(row.claim.id, row.claim.unit or "", settings.method, str(row.claim.expect), "no pilot")
            if row.design is PUBLISHED:
                results.append(replace(blank, notes=["Published summaries have no units that could be added to."]))
            elif row.design is TABLE:
                note = "A claim about the table is true or false of it, whatever its size."
                results.append(replace(blank, unit="none", method="no", notes=[note]))
            elif data:
                results.append(_from_pilot(blank, row, data.as_pilot(row), mean, sizes))
            elif assumed:
                truth = reads_truth(row.claim.statistic, document.spec.metrics)
                settings = replace(settings, test_share=row.claim.interval.test_share or 0, against_truth=truth)
                results.append(_from_assumption(blank, row, settings, assumed, sizes))
            advance(1)
    notes = [[EACH_NOTE] if row.combinations else [] for row in declared for _ in row.plain_rows]
    return [replace(result, notes=[*result.notes, *added]) for result, added in zip(results, notes, strict=True)]


def _obstacle(row: Declared) -> str:
    """Why no mean can be assumed for this claim, if none can."""
    statistic = estimated(row.claim.statistic)
    if row.design.pools_units and _grows(statistic):
        return "This metric grows with the rows, so no mean describes it. Assume one for uplift_at_P or rate_qini."
    return "" if statistic.one_sample() else f"A mean and a spread do not describe a {statistic.kind}."


def _from_assumption(
    blank: Power, row: Declared, settings: Settings, assumed: AssumedUnits, sizes: Sequence[int]
) -> Power:
    statistic = estimated(row.claim.statistic)
    obstacles = {
        _obstacle(row): bool(_obstacle(row)),
        'Without a pilot, give "interval.range".': settings.method in RANGE_METHODS and not settings.range,
        'Without a pilot, give "interval.test_share".': settings.method in SPLIT_METHODS and not settings.test_share,
    }
    if notes := [note for note, applies in obstacles.items() if applies]:
        return replace(blank, notes=notes[:1])
    result = replace(blank, basis=f"an assumed mean of {assumed.mean:g} and sd of {assumed.sd:g}")
    if statistic.in_logs:
        result = replace(
            blank, basis=f"an assumed factor of {assumed.mean:g}, whose logarithm has an sd of {assumed.sd:g}"
        )
        assumed = replace(assumed, mean=_on_scale_of_units(row, assumed.mean))
    return _searched(result, row, settings, _dependent(assumed, statistic, settings), None, sizes, DEFAULT_SIZES)


def _from_pilot(blank: Power, row: Declared, found: Finding, mean: float | None, sizes: Sequence[int]) -> Power:
    if doubts := found.assumptions.doubts:
        notes = [
            f"No number of units gives a verdict while {name} is doubted. {doubts[name].message}" for name in doubts
        ]
        return replace(blank, basis="no usable pilot", notes=notes)
    count, assumed = found.details.get("pilot_units", found.n_units or 0), _implied(row, found)
    if assumed is None or found.settings is None:
        note = "The pilot has too few units, or no variation. Assume --mean and --sd instead."
        return replace(blank, basis="no usable pilot", notes=[note])
    shares = (0.25, 0.5, 1, 2, 4) if row.design.pools_units else ()
    usual = [size for share in shares if (size := round(count * share)) >= MIN_UNITS] or DEFAULT_SIZES
    basis, notes, units = (
        f"a pilot of {count:,} units with estimate {found.estimate.value:.3g}",
        [PILOT_NOTE],
        found.units,
    )
    if mean is not None:
        if note := _obstacle(row):
            return replace(blank, notes=[note])
        basis = f"an assumed mean of {mean:g} and the noise of a pilot of {count:,} units"
        assumed, notes, units = replace(assumed, mean=_on_scale_of_units(row, mean)), [], None
    if planned := found.details.get("planned_shares"):
        basis += f", with {1 - planned[0]:.0%} treated as planned"
    if "failures_at_random" in found.assumptions.having("allowed_for"):
        notes.append("The study is taken to lose no runs, though the pilot did.")
    if found.settings.test_share and found.details.get("n_rivals", 1) > 1:
        notes.append("Only the nearest rival is considered. Other close ones lower the chance.")
    result = replace(blank, method=found.settings.method, basis=basis, notes=notes)
    return _searched(result, row, found.settings, assumed, units, sizes, usual)


def _implied(row: Declared, found: Finding) -> AssumedUnits | None:
    """The normal units that would give the pilot's interval: its t interval, where it can have one."""
    claim, statistic, count = row.claim, estimated(row.claim.statistic), found.n_units or 0
    estimate, settings = found.estimate, found.settings
    estimate = estimate.mapped(lambda value: math.log(value or math.ulp(0))) if claim.in_factors else estimate
    if claim.summary == "typical" and count < FEW_FOR_TYPICAL and found.units and settings:
        settings = replace(settings, method="t")
        estimate = _moved(statistic.infer(found.units, "mean", settings), estimate.value)
    if found.units and estimate.bounds and settings and not settings.test_share and "t" in row.design.methods(claim):
        settings = replace(settings, method="t")
        estimate = statistic.infer(found.units, claim.summary, settings)
    if not (estimate.bounds and settings and claim.expect and count >= MIN_UNITS) or estimate.value is None:
        return None
    assumed = AssumedUnits(estimate.value, 0, count if row.design.pools_units and _grows(statistic) else None)
    assumed = _dependent(assumed, statistic, settings)
    (low, high), stretch = estimate.bounds, stretch_factor(assumed.rho, count, assumed.paper)
    arms = estimate.value - low, high - estimate.value
    # Only the arm that faces the bound decides. That of a median is a gap between two units, and may be nothing.
    facing = arms[0] if claim.expect.above is not None else arms[1] if claim.expect.below is not None else max(arms)
    half = max(arms) if claim.summary == "median" else facing
    critical = settings.quantile(count - 1)
    if row.design.pools_units and half > min(arms) > 0:
        # What a holdout's interval adds on one side for skew shrinks faster than the rest.
        half, assumed = min(arms), replace(assumed, event=count * event_behind(half, min(arms), critical))
    return replace(assumed, sd=half / critical / stretch * count**0.5) if half > 0 else None


def _on_scale_of_units(row: Declared, mean: float) -> float:
    if not row.claim.statistic.in_logs:
        return mean
    if mean <= 0:
        raise InputError(f'claim "{row.claim.id}" is about a factor, so the assumed mean must be positive.')
    return math.log(mean)


def _moved(estimate: Estimate, centre: float | None) -> Estimate:
    shift = (centre or 0) - (estimate.value or 0)
    return estimate.mapped(lambda value: value + shift)


def _dependent(assumed: AssumedUnits, statistic: Estimated, settings: Settings) -> AssumedUnits:
    """The correction for splits of one sample is a design effect too."""
    rho, paper = statistic.dependence() or (settings.split_rho, False)
    return replace(assumed, rho=rho, paper=paper)


def _searched(
    result: Power,
    row: Declared,
    settings: Settings,
    assumed: AssumedUnits,
    pilot: Units | None,
    sizes: Sequence[int],
    usual_sizes: Sequence[int],
) -> Power:
    expect = row.claim.expect
    assert expect is not None
    chance, how, most = _chance(row, settings, assumed, pilot)
    if max(sizes, default=0) > most:
        raise InputError(f'claim "{row.claim.id}": power is simulated up to {most:,} units. Beyond that, use method t.')
    peaks = expect.covers is not None
    needed = {target: units_needed(chance, target, most, most == MOST_UNITS, peaks) for target in TARGETS}
    chances = {size: chance(size) for size in sorted(set(sizes or bracketing(usual_sizes, needed.values(), most)))}
    for target, count in needed.items():  # The search passes over sizes, and must not contradict one that is shown.
        needed[target] = min(
            filter(None, (count, *(size for size in chances if chances[size] >= target))), default=None
        )
    notes = [*result.notes, *([COVERS_NOTE] if peaks else [])]
    if assumed.rho and not peaks and None in needed.values():
        notes.append(
            f"What these units share does not average out: at {most:,} units the chance is {chance(most):.0%}."
        )
    return replace(
        result, basis=f"{result.basis}; {how}", chances=chances, needed=needed, searched_to=most, notes=notes
    )


def _chance(row: Declared, settings: Settings, assumed: AssumedUnits, pilot: Units | None) -> tuple[Chance, str, int]:
    """Also how it is found, and up to how many units."""
    claim, statistic, simulated = row.claim, estimated(row.claim.statistic), f"{STUDIES:,} simulated studies"
    assert claim.expect is not None and claim.expect_of_units is not None
    of_a_mean = statistic.one_sample() and claim.summary == "mean"
    if settings.method in ("bootstrap", *SPLIT_METHODS) or (settings.method in ("t", "normal") and of_a_mean):
        return by_formula(claim.expect_of_units, settings, assumed), "normal theory", MOST_UNITS
    draw = partial(statistic.future, pilot) if pilot else assumed_units(claim, settings, assumed)
    chance = by_simulation(claim, claim.expect, settings, assumed.rho, draw)
    if not pilot:
        return chance, simulated, MOST_SIMULATED_UNITS
    # Resampled units vary less than new ones would, and hold nothing that the pilot happened to miss.
    ceiling = by_formula(claim.expect_of_units, replace(settings, method="t"), assumed)
    return (
        lambda count: min(chance(count), ceiling(count)),
        f"the lesser of normal theory and {simulated}",
        MOST_SIMULATED_UNITS,
    )


def _grows(statistic: Estimated) -> bool:
    column = find_column(getattr(statistic, statistic.metric_fields[0]))
    return bool(column and isinstance(column.metric, CurveMetric) and column.metric.grows)

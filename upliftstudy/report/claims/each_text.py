"""The wording of a claim with `each`: which combinations hold, and which choices matter."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from upliftstudy.claims.findings import Combinations, Finding
from upliftstudy.errors import InputError, counted
from upliftstudy.inference.interval import Estimate
from upliftstudy.inference.random_effects import FEWEST_GROUPS, Pooled
from upliftstudy.report.claims.claim_text import Worded
from upliftstudy.report.common.numbers import Printer, percent
from upliftstudy.spec.each import BY, meanings_of, name_of

MOST_LISTED = 8
MOST_IN_A_FOREST = 60


@dataclass(frozen=True)
class ChoiceEffect:
    """The combinations that make one choice."""

    name: str
    held: int
    count: int
    median: float | None
    """Of their estimates."""


def is_forest(combinations: Combinations) -> bool:
    return list(combinations.declared.each) == [BY] and FEWEST_GROUPS <= len(combinations.findings) <= MOST_IN_A_FOREST


def choice_effects(combinations: Combinations) -> dict[str, list[ChoiceEffect]]:
    """For each field, its choices. The field whose choices move the median estimate furthest comes first."""
    made: dict[str, dict[str, list[Finding]]] = {}
    for choices, finding in combinations.findings.items():
        for field, name in choices:
            made.setdefault(field, {}).setdefault(name, []).append(finding)
    effects = {field: [_effect(*pair) for pair in choices.items()] for field, choices in made.items()}
    return dict(sorted(effects.items(), key=lambda pair: -_reach(pair[1])))


def _effect(name: str, findings: list[Finding]) -> ChoiceEffect:
    values = [finding.estimate.value for finding in findings if finding.estimate.value is not None]
    held = sum(finding.verdict == "pass" for finding in findings)
    return ChoiceEffect(name, held, len(findings), statistics.median(values) if values else None)


def _reach(effects: list[ChoiceEffect]) -> float:
    medians = [one.median for one in effects if one.median is not None] or [0]
    return max(medians) - min(medians)


def facts(finding: Finding) -> Iterator[tuple[str, str]]:
    """Each with its label. There are none for a claim without `each`."""
    if (combinations := finding.combinations) is None:
        return
    findings, effects = combinations.findings, choice_effects(combinations)
    yield "Each", " ".join(_overview(finding, combinations))
    for field, choices_named in combinations.declared.each.items():
        if field != BY and (meanings := meanings_of(field, choices_named)):
            yield f"Choices of {field}", "; ".join(f'"{name}": {words}' for name, words in meanings.items()) + "."
    listed = [pair for pair in findings.items() if len(findings) <= MOST_LISTED or pair[1].verdict == "fail"]
    for choices, one in listed[:MOST_LISTED]:
        worded, size = Worded(one), "" if one.n_units is None else f"n = {one.n_units:,}"
        yield f"In {name_of(choices)}", "; ".join(filter(None, (worded.result, size, worded.short_verdict)))
    if listed[MOST_LISTED:]:
        yield "", f"It does not pass in {len(listed) - MOST_LISTED:,} more, which the JSON report lists."
    if len(effects) > 1:
        printer = shared_printer([finding.estimate for finding in findings.values()])
        for field, choices_made in effects.items():
            yield f"Median estimate by {field}", _choices_line(choices_made, printer, finding.verdict is not None)
    if combinations.pooled:
        yield "Random effects", pooled_text(combinations.pooled)


def _overview(finding: Finding, combinations: Combinations) -> Iterator[str]:
    count, details = len(combinations.findings), finding.details
    fields = [field for field, _ in next(iter(combinations.findings))]
    among = f"{counted(count, 'value' if len(fields) == 1 else 'combination')} of {', '.join(fields)}"
    if finding.verdict is None:
        yield f'{among}. The figures are those of "{details["weakest"]}", whose interval reaches lowest.'
        return
    yield f'holds in {details["held"]:,} of {among}. The figures are those of the weakest, "{details["weakest"]}".'
    adjusted = (
        "" if finding.claim.about == "table" or count == 1 else f", even allowing for {count:,} tries (Bonferroni)"
    )
    if details["contradicted_by"]:
        yield f'"{details["contradicted_by"]}" contradicts it{adjusted}.'
    elif alone := sum(finding.evidence == "contradicted" for finding in combinations.findings.values()):
        yield f"Alone, {alone:,} would contradict it, but not after allowing for {count:,} tries (Bonferroni)."


def _choices_line(effects: list[ChoiceEffect], printer: Printer, judged: bool) -> str:
    shown = effects if len(effects) <= MOST_LISTED else least_held(effects, MOST_LISTED)
    texts = [f"{one.name} {printer(one.median)}" + f" ({one.held:,} of {one.count:,} hold)" * judged for one in shown]
    return "; ".join(texts) + (f"; and {len(effects) - len(shown):,} more." if len(shown) < len(effects) else ".")


def least_held(effects: list[ChoiceEffect], count: int) -> list[ChoiceEffect]:
    return sorted(effects, key=lambda one: one.held / one.count)[:count]


def shared_printer(estimates: list[Estimate]) -> Printer:
    return Printer.fitting(Estimate(max(abs(estimate.value or 0) for estimate in estimates)))


def pooled_text(pooled: Pooled) -> str:
    printer = Printer.fitting(pooled.mean)
    return (
        f"the groups' means average {printer.estimate(pooled.mean)}, and a new group's would lie in "
        f"{printer.bounds(pooled.prediction.bounds)}; {heterogeneity(pooled)}. This decides no verdict."
    )


def heterogeneity(pooled: Pooled) -> str:
    return f"τ = {pooled.tau:.3g}, I² = {percent(round(pooled.i2, 2))}"


def combinations_table(finding: Finding) -> pl.DataFrame:
    if finding.combinations is None:
        raise InputError(f'claim "{finding.claim.id}" has no "each", and so no combinations.')
    figures = dict.fromkeys(("estimate", "conf_low", "conf_high"), pl.Float64)
    schema = {**figures, "method": pl.String, "n_units": pl.Int64, "verdict": pl.String, "evidence": pl.String}
    records = finding.details["each"]
    choices = pl.DataFrame([record["choices"] for record in records])
    choices = choices.rename({name: f"{name}_choice" for name in choices.columns if name in schema})
    return choices.hstack(pl.DataFrame({name: [record[name] for record in records] for name in schema}, schema))

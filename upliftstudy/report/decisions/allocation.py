"""An allocation as text, as JSON and as a page."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rich.text import Text

from upliftstudy.claims.findings import RESULT_VERSION
from upliftstudy.errors import counted
from upliftstudy.holdout.policy.allocating import Allocated, Figures, Outcome
from upliftstudy.holdout.policy.applying import Applied
from upliftstudy.holdout.policy.policies import Budget
from upliftstudy.holdout.policy.verdict import Option, Verdict
from upliftstudy.inference.interval import Estimate
from upliftstudy.report.common.numbers import with_interval
from upliftstudy.report.common.text import columns, paragraph
from upliftstudy.report.decisions.allocation_words import action, allocation_brief, reasons, worth_name
from upliftstudy.report.decisions.comparison_record import figures
from upliftstudy.report.decisions.decision_summary import (
    MOST_LISTED,
    decision_page,
    joined,
    negated,
    opening_lines,
    totals_record,
)
from upliftstudy.spec.allocation import EVERYONE, ONLY, UNTARGETED

MOST_ROWS = 20
"""Of models at budgets, in the text."""
MOST_OF_A_KIND = 3


@dataclass(frozen=True)
class Listing:
    title: str
    header: list[str]
    rows: list[list[str]]


def _ranked(found: Allocated, budget: Budget) -> list[str]:
    return sorted(found.models, key=lambda model: -(found.outcomes[model, budget].figures.worth.value or 0))


def _budget_cell(budget: Budget) -> str:
    return "none" if budget is None else f"{budget:g}"


def _models(found: Allocated, most: int, wide: bool) -> Listing:
    """`wide` adds what does not fit in a terminal."""
    extra = [*(["gain"] if found.value else []), *found.arms] if wide else []
    rows = []
    for budget in found.budgets:
        for model in _ranked(found, budget)[:most]:
            outcome, lead = found.outcomes[model, budget], found.differences[model, UNTARGETED, budget].worth
            row = [model, _budget_cell(budget), f"{outcome.spend:.3g}"]
            row += [with_interval(outcome.figures.worth, [0]), with_interval(lead, [0])]
            gain = [with_interval(outcome.figures.gain, [0])] if found.value else []
            rows.append(row + ([*gain, *(f"{share:.1%}" for share in outcome.shares)] if wide else []))
    shown = f" (the best {most} of {len(found.models)})" if most < len(found.models) else ""
    header = ["model", "budget", "spend", "profit" if found.value else "gain", "over untargeted", *extra]
    return Listing(f"Models by {worth_name(found)}{shown}", header, rows)


def _baselines(found: Allocated, option: Option, most: int) -> Listing:
    """Of each kind of baseline, the nearest."""
    (model, budget), kinds = option, dict[str, list[tuple[str, Estimate]]]()
    for (first, second, at), difference in found.differences.items():
        if at == budget and model in (first, second) and (len(found.arms) > 1 or not second.startswith(ONLY)):
            lead, name = (difference.worth, second) if first == model else (negated(difference.worth), first)
            kinds.setdefault("" if name in found.models else name.partition(":")[0], []).append((name, lead))
    nearest = [pair for kind in kinds.values() for pair in sorted(kind, key=lambda pair: pair[1].value or 0)[:most]]
    title = f"{model} minus each baseline" + ("" if budget is None else f", at a budget of {budget:g}")
    rows = [[name, with_interval(lead, [0])] for name, lead in nearest]
    return Listing(title, ["baseline", "profit" if found.value else "gain"], rows)


def _leading(found: Allocated) -> Option:
    return found.verdict.leader.name, found.verdict.leader.budget


def allocation_lines(found: Allocated, people: int | None, everything: bool, warnings: bool = True) -> Iterator[Text]:
    yield from opening_lines(allocation_brief(found), people)
    most = len(found.models) if everything else max(min(MOST_LISTED, MOST_ROWS // len(found.budgets)), 1)
    options = [(model, budget) for budget in found.budgets for model in _ranked(found, budget)]
    widest = max(len(found.models), len(found.arms))
    listings = [_models(found, most, everything)]
    listings += [_baselines(found, one, widest) for one in options] if everything else []
    for listing in listings + ([] if everything else [_baselines(found, _leading(found), MOST_OF_A_KIND)]):
        yield Text(f"\n{listing.title}", "bold")
        yield from columns(listing.header, listing.rows)
    if not everything and (most < len(found.models) or max(len(found.arms), len(found.models) - 1) > MOST_OF_A_KIND):
        yield Text()
        yield paragraph(f"--all shows {counted(len(found.models), 'model')} against every baseline.", style="dim")
    for warning in found.warnings if warnings else ():
        yield Text()
        yield paragraph(f"Warning: {warning}", style="yellow")


def applied_line(applied: Applied, path: Path) -> str:
    counts = joined([f'"{arm}" to {count:,}' for arm, count in applied.counts.items()])
    return f"Wrote {path}: {applied.model} gives {counts}, spending {applied.spend:.3g} a person."


def allocation_page(found: Allocated, people: int | None) -> str:
    return decision_page(
        "allocate.html",
        allocation_brief(found),
        people,
        found.settings.confidence,
        by_budget={budget: action(found, one) for budget, one in found.by_budget.items() if len(found.budgets) > 1},
        leaders=_models(found, MOST_LISTED, wide=True),
        models=_models(found, len(found.models), wide=True) if len(found.models) > MOST_LISTED else None,
        baselines=_baselines(found, _leading(found), MOST_LISTED),
    )


def _numbers(found: Figures) -> dict[str, float | None]:
    profit = found.profit and figures(found.profit)
    names = ("profit", "profit_low", "profit_high")
    return figures(found.gain) | (dict(zip(names, profit.values(), strict=True)) if profit else {})


def _outcome(found: Allocated, option: Option, outcome: Outcome) -> dict[str, Any]:
    shares = dict(zip(found.arms, outcome.shares, strict=True))
    return {
        "model": option[0],
        "budget": option[1],
        **_numbers(outcome.figures),
        "spend": outcome.spend,
        "shares": shares,
    }


def _verdict(found: Allocated, verdict: Verdict) -> dict[str, Any]:
    plan = verdict.plan or verdict.leader
    return {
        "action": verdict.action,
        "model": plan.name if verdict.action == "ship" else None,
        "arm": plan.name if verdict.action == "treat_all" else None,
        "leader": verdict.leader.name,
        "contenders": verdict.contenders,
        "budget": plan.budget,
        "spend": plan.spend,
        "shares": dict(zip(found.arms, plan.shares, strict=True)),
        "gain": figures(plan.gain),
        "profit": figures(plan.worth) if found.value else None,
        "lead_over_untargeted": figures(verdict.lead),
        "lead_over_best_arm": figures(verdict.over_simple),
        "cutoff": found.margins[verdict.leader.name, verdict.leader.budget].rate,
        "text": " ".join([action(found, verdict), *reasons(found, verdict)]),
    }


def curve_rows(found: Allocated) -> Iterator[dict[str, Any]]:
    for model, trace in found.traces.items():
        series = (trace.spend, trace.gain, found.half_widths[model], trace.untargeted, trace.rate, trace.shares)
        for spend, gain, half, untargeted, rate, shares in zip(*(one.tolist() for one in series), strict=True):
            ends = (gain, gain - half, gain + half)
            profits = [found.value * end - spend for end in ends] if found.value else []
            names = ("estimate", "conf_low", "conf_high", "profit", "profit_low", "profit_high")
            yield {
                "model": model,
                "spend": spend,
                **dict(zip(names, (*ends, *profits), strict=False)),
                "untargeted": untargeted,
                "cutoff": rate,
                "shares": dict(zip(found.arms, shares, strict=True)),
            }


def allocation_record(found: Allocated, people: int | None) -> dict[str, Any]:
    def outcomes(budgets: list[Budget]) -> list[dict[str, Any]]:
        return [
            _outcome(found, option, outcome) | {"cutoff": found.margins[option].rate}
            for option, outcome in found.outcomes.items()
            if option[1] in budgets
        ]

    return {
        "version": RESULT_VERSION,
        "verdict": _verdict(found, found.verdict),
        "totals": totals_record(allocation_brief(found), people),
        "by_budget": [_verdict(found, verdict) | {"budget": budget} for budget, verdict in found.by_budget.items()],
        "estimates": outcomes(found.budgets),
        "recommended": outcomes([None]),
        "everyone": [_outcome(found, (EVERYONE + arm, at), one) for (arm, at), one in found.everyone.items()],
        "differences": [
            {"model": model, "baseline": baseline, "budget": budget, **_numbers(difference)}
            for (model, baseline, budget), difference in found.differences.items()
        ],
        "curves": list(curve_rows(found)),
        "warnings": found.warnings,
        "outcome": found.labels.outcome,
        "control": found.control,
        "treated": found.arms,
        "minimize": found.labels.minimized,
        "value": found.value,
        "fitted": found.fitted and asdict(found.fitted),
        "confidence": found.settings.confidence,
        "replicates": found.settings.replicates,
        "seed": found.settings.seed,
        "unit": found.labels.cluster or "row",
        "n_units": found.units,
    }

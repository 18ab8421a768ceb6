"""A decision as JSON: what both commands give, and then what each adds."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any

from upliftstudy.claims.findings import RESULT_VERSION
from upliftstudy.holdout.allocation import ModelAllocation, Returns
from upliftstudy.holdout.comparison import ModelComparison
from upliftstudy.holdout.decision import Candidate
from upliftstudy.holdout.goals import BudgetGoal, ThresholdGoal
from upliftstudy.holdout.judgement import Footprint, Judged, Judgement
from upliftstudy.holdout.policy.path import Margin
from upliftstudy.holdout.policy.policies import Budget
from upliftstudy.holdout.policy.trial import COST, GAIN, WORTH
from upliftstudy.inference.interval import Estimate
from upliftstudy.report.decisions.decision_summary import totals_of
from upliftstudy.report.decisions.overlap import overlap_record
from upliftstudy.report.decisions.verdict import headline, premises, reasons
from upliftstudy.spec.allocation import BEST_MIX, EVERYONE

Record = dict[str, Any]
_GAIN_KEYS, _PROFIT_KEYS = ("estimate", "conf_low", "conf_high"), ("profit", "profit_low", "profit_high")


def figures(estimate: Estimate, keys: tuple[str, ...] = _GAIN_KEYS) -> Record:
    return dict(zip(keys, (estimate.value, *(estimate.bounds or (None, None))), strict=True))


def _finite(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def _cutoff(margin: Margin | None) -> float | None:
    return _finite(margin.cutoff) if margin else None


def _by_arm(found: Judgement, shares: list[float]) -> dict[str, float]:
    return dict(zip(found.arms, shares, strict=True))


def _guardrails(candidate: Candidate) -> list[Record]:
    return [
        {"outcome": guardrail.outcome, "limit": guardrail.limit, **figures(guardrail.change), "kept": guardrail.kept}
        for guardrail in candidate.guardrails
    ]


def _verdict(found: Judgement) -> Record:
    decision = found.decision
    plan, leader = decision.plan or decision.leader, decision.leader
    return {
        "action": decision.action,
        "model": decision.model,
        "leader": leader.model,
        "champion": found.terms.champion,
        "contenders": decision.contenders,
        "gain": figures(plan.gain) if found.names_a_policy else None,
        "lead_over_untargeted": figures(leader.lead_in_gain) if found.names_a_policy else None,
        "lead_over_best_mix": leader.over_mix and figures(leader.over_mix),
        "lead_over_champion": leader.over_champion and figures(leader.over_champion),
        "guardrails": _guardrails(plan),
        "rows_needed": decision.need and decision.need.rows,
        "assumptions": decision.assumptions.statuses(),
        "assumption_details": decision.assumptions.explanations(),
        "text": " ".join([headline(found), *reasons(found), *premises(found)]),
    }


def _footprint(found: Judgement, footprint: Footprint | None) -> Record:
    if footprint is None:
        return dict.fromkeys(("share_treated", "shares", "gain", "profit"))
    return {
        "share_treated": sum(footprint.shares),
        "shares": _by_arm(found, footprint.shares),
        "gain": figures(footprint.gain),
        "profit": figures(footprint.worth) if found.terms.priced else None,
    }


def _record(found: Judged, people: int | None, own: Callable[[Judged], Record]) -> Record:
    """`own` gives what a command says of the whole holdout and of a segment alike."""
    decision, totals = found.decision, None
    if people:
        summed = totals_of(found, people)
        amounts = {key: figures(amount) for key, (_, amount) in summed.amounts.items()}
        totals = {"people": people, **amounts, "arms": summed.counts}
    candidates = dict.fromkeys(filter(None, (decision.plan, decision.leader, decision.champion, decision.mix)))
    return {
        "version": RESULT_VERSION,
        **own(found),
        "totals": totals,
        "guardrails": [{"model": each.model or BEST_MIX, **row} for each in candidates for row in _guardrails(each)],
        "segments": [
            {
                "by": keys,
                **_footprint(found, footprint),
                **own(segment),
                "n_rows": segment.rows,
                "n_units": segment.units,
            }
            for keys, segment, footprint in found.segments
        ],
        "warnings": found.warnings,
        "n_rows": found.rows,
        "n_units": found.units,
        "confidence": found.settings.confidence,
        "replicates": found.settings.replicates,
        "seed": found.settings.seed,
        "unit": found.labels.cluster or "row",
    }


def comparison_verdict(found: ModelComparison) -> Record:
    decision, terms = found.decision, found.terms
    leader, by_threshold = decision.leader, issubclass(found.goal, ThresholdGoal)
    model = decision.plan if decision.plan and decision.model else leader
    # At a budget the metric is an uplift among the treated, and a lead in worth is value × share × the lead in that.
    scale = 100 / (terms.unit_value * terms.percent) if issubclass(found.goal, BudgetGoal) and not terms.personal else 1
    honest = decision.lead_after_selection
    return _verdict(found) | {
        "goal": found.goal.name,
        "metric": found.metric,
        "cutoff": _cutoff(model.margin) if decision.model else None,
        "lead_over_random": figures(leader.lead.mapped(lambda lead: lead * scale)),
        "lead_after_selection": {"estimate": None if honest is None else honest * scale},
        "profit": figures(model.worth) if found.names_a_policy else None,
        "profit_over_treating_everyone": figures(model.over_mix) if by_threshold and model.over_mix else None,
        "untargeted_profit": decision.mix and figures(decision.mix.worth),
        "threshold": _cutoff(model.margin) if by_threshold else None,
        "share_treated": sum(model.shares) if found.names_a_policy else None,
    }


def agreement_record(found: ModelComparison) -> Record:
    agreement = found.agreement
    pairs = [{"metric": a, "other": b, "spearman": rho} for (a, b), rho in agreement.correlations.items()]
    return {"unstable": agreement.unstable, "winners": agreement.winners, "correlations": pairs}


def _compared(found: ModelComparison) -> Record:
    metrics = found.metrics.items()
    return {
        "verdict": comparison_verdict(found),
        "estimates": [
            {"metric": name, "model": model, **figures(estimate), "chance": metric.chance}
            for name, metric in metrics
            for model, estimate in metric.estimates.items()
        ],
        "differences": [
            {"metric": name, "model": model, "baseline": baseline, **figures(difference)}
            for name, metric in metrics
            for (model, baseline), difference in metric.differences.items()
        ],
        "overlap": overlap_record(found.overlap),
    }


def comparison_record(found: ModelComparison, people: int | None) -> Record:
    return _record(found, people, _compared) | {
        "agreement": agreement_record(found),
        "winners": [
            {"metric": name, "model": model, "share": share}
            for name, metric in found.metrics.items()
            for model, share in metric.wins.items()
        ],
        "warnings": found.warnings + found.metric_warnings,
    }


def comparison_curves(found: ModelComparison) -> Iterator[Record]:
    sign = -1 if found.labels.flipped else 1
    for curve, lines in found.lines.items():
        for model, line in lines.items():
            series = (line.x, line.y, line.y - line.half_width, line.y + line.half_width, sign * line.scores)
            for point in zip(*(values.tolist() for values in series), strict=True):
                yield {"curve": curve, "model": model, **dict(zip(("x", *_GAIN_KEYS, "score"), point, strict=True))}


def allocation_verdict(found: ModelAllocation) -> Record:
    decision = found.decision
    plan, leader = decision.plan or decision.leader, decision.leader
    given = [arm for arm, share in _by_arm(found, plan.shares).items() if share]
    over_arms = (found.differences[str(leader.model), EVERYONE + arm, leader.budget].worth for arm in found.arms)
    return _verdict(found) | {
        "arm": given[0] if decision.action == "treat_all" and len(given) == 1 else None,
        "budget": plan.budget,
        "spend": plan.cost,
        "shares": _by_arm(found, plan.shares),
        "profit": figures(plan.worth) if found.terms.priced else None,
        "lead_over_best_arm": figures(min(over_arms, key=lambda lead: lead.value or 0)),
        "cutoff": _cutoff(plan.margin or leader.margin),
    }


def _amounts(found: Judgement, returns: Returns) -> Record:
    return figures(returns.gain) | (figures(returns.worth, _PROFIT_KEYS) if found.terms.priced else {})


def _policy(found: Judgement, name: str, budget: Budget, returns: Returns) -> Record:
    row = {"model": name, "budget": budget, **_amounts(found, returns), "spend": returns.cost}
    cutoff = {"cutoff": _cutoff(found.margins[name, budget])} if (name, budget) in found.margins else {}
    return row | {"shares": _by_arm(found, returns.shares)} | cutoff


def _allocated(found: ModelAllocation) -> Record:
    return {
        "verdict": allocation_verdict(found),
        "estimates": [_policy(found, *key, own) for key, own in found.returns.items() if key[1] in found.budgets],
    }


def _allocation_curves(found: ModelAllocation) -> Iterator[Record]:
    for model, trace in found.traces.items():
        series = {"spend": trace.amounts[COST]}
        for keys, amount in ((_GAIN_KEYS, GAIN), (_PROFIT_KEYS, WORTH))[: 1 + found.terms.priced]:
            centre, half = trace.amounts[amount], trace.half_widths[amount]
            series |= zip(keys, (centre, centre - half, centre + half), strict=True)
        series |= {"untargeted": trace.untargeted[GAIN], "cutoff": trace.cutoffs}
        for *point, shares in zip(*(values.tolist() for values in (*series.values(), trace.shares)), strict=True):
            yield {
                "model": model,
                **dict(zip(series, map(_finite, point), strict=True)),
                "shares": _by_arm(found, shares),
            }


def allocation_record(found: ModelAllocation, people: int | None) -> Record:
    at_random = [_policy(found, *key, returns) for key, returns in found.at_random.items()]
    return _record(found, people, _allocated) | {
        "by_budget": [
            allocation_verdict(replace(found, decision=decision)) | {"budget": budget}
            for budget, decision in found.by_budget.items()
        ],
        "recommended": [_policy(found, *key, returns) for key, returns in found.returns.items() if key[1] is None],
        "everyone": [row for row in at_random if row["model"] != BEST_MIX],
        "best_mix": [row for row in at_random if row["model"] == BEST_MIX],
        "differences": [
            {"model": model, "baseline": baseline, "budget": budget, **_amounts(found, difference)}
            for (model, baseline, budget), difference in found.differences.items()
        ],
        "curves": list(_allocation_curves(found)),
        "outcome": found.labels.outcome,
        "control": found.labels.arms[0],
        "treated": found.arms,
        "minimize": found.labels.minimized,
        "value": found.terms.value,
        "fitted": found.fitted and asdict(found.fitted),
    }

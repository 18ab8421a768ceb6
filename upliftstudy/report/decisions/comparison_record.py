"""A comparison as JSON."""

from typing import Any

from upliftstudy.claims.findings import RESULT_VERSION
from upliftstudy.holdout.comparison import Contest
from upliftstudy.inference.interval import Estimate
from upliftstudy.report.decisions.overlap import overlap_record
from upliftstudy.report.decisions.verdict import verdict_sentences


def figures(estimate: Estimate) -> dict[str, float | None]:
    low, high = estimate.bounds or (None, None)
    return {"estimate": estimate.value, "conf_low": low, "conf_high": high}


def verdict_record(contest: Contest) -> dict[str, Any]:
    decision = contest.decision
    prospect, cutoff = decision.prospect, decision.cutoff
    by_threshold = contest.goal.chooses_share and decision.leader is not None
    return {
        "action": decision.action,
        "goal": contest.goal.name,
        "metric": contest.metric,
        "model": decision.model,
        "cutoff": cutoff.score if cutoff and decision.model else None,
        "leader": decision.leader,
        "contenders": decision.contenders,
        "lead_over_random": figures(prospect.lead),
        "lead_after_selection": {"estimate": decision.lead_after_selection},
        "profit": prospect.profit and figures(prospect.profit),
        "profit_over_treating_everyone": prospect.over_everyone and figures(prospect.over_everyone),
        "untargeted_profit": decision.untargeted and figures(decision.untargeted),
        "threshold": cutoff.score if cutoff and by_threshold else None,
        "share_treated": cutoff.share if cutoff else 0.0 if by_threshold else None,
        "rows_needed": decision.need and decision.need.rows,
        "text": " ".join(verdict_sentences(contest)),
    }


def agreement_record(contest: Contest) -> dict[str, Any]:
    agreement = contest.agreement
    pairs = [{"metric": a, "other": b, "spearman": rho} for (a, b), rho in agreement.correlations.items()]
    return {"unstable": agreement.unstable, "winners": agreement.winners, "correlations": pairs}


def _found(contest: Contest) -> dict[str, Any]:
    """What the whole holdout and a segment have alike."""
    metrics = contest.metrics.items()
    return {
        "verdict": verdict_record(contest),
        "estimates": [
            {"metric": name, "model": model, **figures(one), "chance": metric.chance}
            for name, metric in metrics
            for model, one in metric.estimates.items()
        ],
        "differences": [
            {"metric": name, "model": model, "baseline": baseline, **figures(one)}
            for name, metric in metrics
            for (model, baseline), one in metric.differences.items()
        ],
        "overlap": overlap_record(contest.overlap),
        "n_rows": contest.rows,
        "n_units": contest.units,
    }


def comparison_record(contest: Contest) -> dict[str, Any]:
    return {
        "version": RESULT_VERSION,
        **_found(contest),
        "agreement": agreement_record(contest),
        "winners": [
            {"metric": name, "model": model, "share": share}
            for name, metric in contest.metrics.items()
            for model, share in metric.wins.items()
        ],
        "segments": [{"by": keys, **_found(segment)} for keys, segment in contest.segments],
        "warnings": contest.warnings,
        "confidence": contest.settings.confidence,
        "replicates": contest.settings.replicates,
        "seed": contest.settings.seed,
        "unit": contest.labels.cluster or "row",
    }

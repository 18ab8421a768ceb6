"""What a manager reads of a comparison: the action, its totals, and the return to treating more."""

from collections.abc import Iterator
from typing import Any

from upliftstudy.errors import counted
from upliftstudy.holdout.comparison import Contest
from upliftstudy.inference.interval import Estimate
from upliftstudy.metrics.catalog import column_of
from upliftstudy.report.decisions.decision_summary import (
    Amounts,
    Brief,
    Spending,
    capital,
    gain_name,
    joined,
    resampling_words,
)
from upliftstudy.report.decisions.overlap import overlap_sentences
from upliftstudy.report.decisions.verdict import verdict_sentences


def ranked_models(contest: Contest) -> list[str]:
    """The leader, and then the rest from best to worst on the deciding metric."""
    metric = contest.metrics[contest.metric]
    sign, values = (1 if metric.better == "lower" else -1), {name: one.value for name, one in metric.estimates.items()}
    return sorted(
        contest.models,
        key=lambda name: (name != contest.decision.leader, values[name] is None, sign * (values[name] or 0)),
    )


def _setting(contest: Contest) -> str:
    labels = contest.labels
    control, *treated = (f'"{arm}"' for arm in labels.arms)
    folds = f", scored apart in {contest.folds:,} folds" if contest.folds > 1 else ""
    return " ".join(
        [
            f'The outcome is "{labels.outcome}", under {joined(treated)} against {control}.',
            f"{counted(len(contest.models), 'model')} on {counted(contest.rows, 'row')}{folds}.",
            resampling_words(contest.settings, labels, contest.units),
            *(overlap_sentences(contest.overlap) if contest.overlap else ()),
        ]
    )


def _arm(contest: Contest) -> str:
    return " or ".join(contest.labels.arms[1:])


def _policy(contest: Contest, leader: str) -> Amounts:
    decision, terms = contest.decision, contest.terms
    name, share = f"using {leader}" if decision.model else f"if {leader} were used", terms.percent / 100
    worth = decision.prospect.profit
    if decision.action == "treat_all":
        name, share, worth = "with no model", 1, decision.untargeted
    elif contest.goal.chooses_share:
        share = decision.cutoff.share if decision.cutoff else 0
    if worth is None:  # The goal names no policy, so one stands as an example.
        uplift = contest.metrics[column_of("uplift_at_P", contest.adjustment, terms.percent).name].estimates[leader]
        name, worth = f"if the top {terms.percent:g}% by {leader} were treated", uplift.mapped(lambda one: share * one)
    amounts = {"profit": ("profit", worth)} if terms.priced else {"gain": (gain_name(contest.labels), worth)}
    spend = {"spend": ("spend", Estimate(share * terms.cost))} if terms.cost else {}
    return Amounts(name, {_arm(contest): share}, amounts | spend)


def spending(contest: Contest, model: str) -> Spending:
    line, terms, cutoff = contest.lines["gain_per_person"][model], contest.terms, contest.decision.cutoff
    value, cost = terms.value or 1, terms.cost or 0
    worth, unit = value * line.y - cost * line.x, cost if cost > 0 else 1
    stop = None
    if cutoff and model == contest.decision.leader:
        rule = f"score ≤ {0 - cutoff.score}" if contest.labels.flipped else f"score ≥ {cutoff.score}"
        stop = unit * (cutoff.share if contest.goal.chooses_share else terms.percent / 100), rule
    return Spending(
        model,
        "spend" if cost > 0 else "share treated",
        "Profit" if terms.priced else capital(gain_name(contest.labels)),
        unit * line.x,
        worth,
        value * line.half_width,
        worth[-1] * line.x,
        {_arm(contest): line.x},
        x_is_share=cost <= 0,
        cutoff=stop,
    )


def curve_rows(contest: Contest) -> Iterator[dict[str, Any]]:
    sign = -1 if contest.labels.flipped else 1
    for curve, lines in contest.lines.items():
        for model, line in lines.items():
            series = (line.x, line.y, line.y - line.half_width, line.y + line.half_width, sign * line.scores)
            for point in zip(*(one.tolist() for one in series), strict=True):
                names = ("x", "estimate", "conf_low", "conf_high", "score")
                yield {"curve": curve, "model": model, **dict(zip(names, point, strict=True))}


def comparison_brief(contest: Contest) -> Brief:
    (action, *reasons), leader = verdict_sentences(contest), contest.decision.leader
    return Brief(
        action,
        reasons,
        _setting(contest),
        contest.labels.arms[0],
        None if leader is None else _policy(contest, leader),
        None if leader is None else spending(contest, leader),
        contest.warnings,
    )

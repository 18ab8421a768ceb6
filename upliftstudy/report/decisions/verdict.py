"""A comparison's verdict in words. It opens with the action."""

from collections.abc import Iterator

from upliftstudy.holdout.comparison import Contest
from upliftstudy.holdout.goals import above_zero, below_zero
from upliftstudy.report.common.numbers import Printer, percent, with_interval
from upliftstudy.report.decisions.overlap import EXTRAPOLATED, WITHHELD

MOST_NAMED = 5
TIED_OVER_BUDGET = 1.02


def names(models: list[str]) -> str:
    rest = len(models) - MOST_NAMED
    return ", ".join(models) if rest <= 1 else f"{', '.join(models[:MOST_NAMED])} and {rest} others"


def verdict_sentences(contest: Contest) -> list[str]:
    decision = contest.decision
    if decision.leader is None:
        return ["No verdict is possible.", f"{contest.metric} is undefined: {decision.prospect.lead.reason}."]
    if decision.withheld:
        return [WITHHELD, EXTRAPOLATED, _direction(contest)]
    unstable = decision.model and len(contest.models) > 1 and not contest.agreement.same_winner
    return [
        action_sentence(contest),
        _standing(contest, decision.leader),
        *_lead(contest),
        *_profits(contest),
        *_need(contest),
        *_average(contest),
        *(["The winner is unstable: the ranking metrics do not all pick the same."] if unstable else []),
        _direction(contest),
    ]


def action_sentence(contest: Contest) -> str:
    decision = contest.decision
    if decision.withheld:
        return WITHHELD
    if decision.action == "ship":
        return f"Ship {decision.model}{f', and treat {_rule(contest)}' if decision.cutoff else ''}."
    if decision.action == "undecided":
        worse = below_zero(decision.prospect.lead) and not decision.need
        return "Ship none of these models." if worse else "The data cannot tell what to do."
    return "Treat everyone." if decision.action == "treat_all" else "Treat no one."


def _rule(contest: Contest) -> str:
    cutoff = contest.decision.cutoff
    assert cutoff
    limit = f"at most {0 - cutoff.score}" if contest.labels.flipped else f"at least {cutoff.score}"
    budget = contest.terms.percent
    if not contest.goal.chooses_share and cutoff.share > (budget / 100 + 1 / contest.rows) * TIED_OVER_BUDGET:
        return f"when its score is {limit}, choosing at random among those tied there to keep to {budget:g}% of people"
    return f"when its score is {limit}: {cutoff.share:.0%} of people"


def _standing(contest: Contest, leader: str) -> str:
    decision, goal = contest.decision, contest.goal
    purpose, prospect = goal.purpose.format(percent=contest.terms.percent), decision.prospect
    if decision.model is None and above_zero(prospect.lead):
        rival = "no one" if ((prospect.profit and prospect.profit.value) or 0) <= 0 else "everyone"
        return f"{purpose}, {leader} beats {goal.chance}, but its estimated profit is below that of treating {rival}."
    if decision.model is None:
        finding = "No model beats" if prospect.lead.bounds else "These data cannot show whether a model beats"
        return f"{finding} {goal.chance}. {purpose}, the best estimate is that of {leader}."
    if rivals := [model for model in decision.contenders if model != leader]:
        return f"{purpose}, it beats {goal.chance}, though it cannot be told from {names(rivals)}."
    return f"{purpose}, it beats {goal.chance}{' and every other model' * _beats_all(contest, leader)}."


def _beats_all(contest: Contest, leader: str) -> bool:
    paired = [one for pair, one in contest.metrics[contest.metric].differences.items() if leader in pair]
    return bool(paired) and all(above_zero(one) or below_zero(one) for one in paired)


def _lead(contest: Contest) -> Iterator[str]:
    decision, lead = contest.decision, contest.decision.prospect.lead
    opening = f"Its lead over {contest.goal.chance} in {contest.metric}"
    if lead.bounds:
        yield (
            f"{opening} is {with_interval(lead, [0])}. That {percent(contest.settings.confidence)} interval allows for "
            "its having been picked on this holdout."
        )
    else:
        yield f"{opening} has no interval: {lead.reason}."
    honest = decision.lead_after_selection
    if honest is not None and abs(honest - (lead.value or 0)) > 1e-9 * abs(honest) + 1e-12:
        shown = Printer.fitting(lead)(honest)
        yield f"Picking on nine tenths of the rows and judging on the rest gives a lead of {shown}."
    if unjudged := [model for model, one in contest.metrics[contest.metric].estimates.items() if one.value is None]:
        yield f"An arm is absent from the top rows of {names(unjudged)}, which could not be judged."


def _profits(contest: Contest) -> Iterator[str]:
    decision, terms, prospect = contest.decision, contest.terms, contest.decision.prospect
    if prospect.profit is None or decision.untargeted is None:
        return
    gain = f"reduction in {contest.labels.outcome}" if contest.labels.minimized else f"gain in {contest.labels.outcome}"
    worth = (
        f"At a value of {terms.value or 1:g} and a cost of {terms.cost or 0:g}, its profit"
        if terms.priced
        else f"Its {gain}"
    )
    profit = with_interval(prospect.profit, [0])
    yield f"{worth} per person in the whole population, against treating no one, is {profit}."
    if prospect.over_everyone:
        yield f"Against treating everyone it is {with_interval(prospect.over_everyone, [0])}. Both are cross-fitted."
    rivals = {"no one": prospect.profit, "everyone": prospect.over_everyone}
    if decision.model and (unbeaten := [name for name, lead in rivals.items() if lead and not above_zero(lead)]):
        yield f"So these data do not show that using it is better than treating {' or '.join(unbeaten)}."
    untargeted = decision.untargeted
    finding = "pays" if above_zero(untargeted) else "loses" if below_zero(untargeted) else "may or may not pay"
    policy = contest.goal.untargeted_words.format(percent=terms.percent)
    yield f"With no model, {policy} {finding}: {with_interval(untargeted, [0])}."
    if terms.cost and not contest.goal.chooses_share:
        yield "The budget is spent in full. If it is only a cap, --goal threshold finds the share that pays best."


def _need(contest: Contest) -> Iterator[str]:
    if need := contest.decision.need:
        sought = "a lead" if need.about_lead else "a profit or loss"
        yield (
            f"About {need.rows:,} rows, where this has {contest.rows:,}, would show {sought} of {need.size:.2g} four "
            "times in five."
        )


def _average(contest: Contest) -> Iterator[str]:
    if not contest.goal.untargeted_words and not contest.decision.model and above_zero(contest.average_effect):
        yield (
            f"The treatment itself helps, by {with_interval(contest.average_effect, [0])} on average. --goal threshold "
            "says whether to treat everyone."
        )


def _direction(contest: Contest) -> str:
    labels = contest.labels
    return (
        f'{"Less" if labels.minimized else "More"} of "{labels.outcome}" is taken to be better, and a '
        f"{'low' if labels.flipped else 'high'} score to mean: treat first."
    )

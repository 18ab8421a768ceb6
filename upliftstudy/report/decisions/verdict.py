"""A decision in a manager's words: the action, why, and what is assumed. Only a remedy names a flag."""

from collections.abc import Iterator, Sequence

import numpy as np

from upliftstudy.assumptions import MEANINGS
from upliftstudy.holdout.comparison import ModelComparison
from upliftstudy.holdout.decision import Candidate, Guardrail, above_zero, below_zero
from upliftstudy.holdout.judgement import Judgement
from upliftstudy.inference.interval import Estimate
from upliftstudy.report.common.numbers import in_full, with_range

MOST_NAMED = 5
WHOLE = 1 - 1e-9


def names(models: Sequence[str]) -> str:
    rest = len(models) - MOST_NAMED
    return ", ".join(models) if rest <= 1 else f"{', '.join(models[:MOST_NAMED])} and {rest} others"


def joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def capital(words: str) -> str:
    return words[0].upper() + words[1:]


def gain_name(found: Judgement) -> str:
    return f"{'reduction' if found.labels.minimized else 'gain'} in {found.labels.outcome}"


def worth_name(found: Judgement) -> str:
    return "profit" if found.terms.priced else gain_name(found)


def _share(share: float) -> str:
    return f"{share:.0%}" if 0.095 <= share < 0.995 else f"{in_full(share * 100, 2 if share < 0.5 else 4)}%"


def _who(found: Judgement, shares: Sequence[float]) -> str:
    given = [(arm, share) for arm, share in zip(found.arms, shares, strict=True) if share > 1 - WHOLE]
    if not given:
        return "treat no one"
    whom = "everyone" if given[0][1] > WHOLE else f"{_share(given[0][1])} of people"
    if len(found.arms) == 1:
        return f"treat {whom}"
    return "give " + joined([f'"{given[0][0]}" to {whom}', *(f'"{arm}" to {_share(part)}' for arm, part in given[1:])])


def _at_random(found: Judgement, mix: Candidate) -> str:
    return _who(found, mix.shares) + ("" if max(mix.shares) > WHOLE else ", chosen at random")


def _rule(found: Judgement, plan: Candidate) -> str:
    who, margin = _who(found, plan.shares), plan.margin
    if not found.terms.by_score or margin is None or not np.isfinite(margin.cutoff):
        return who + (f", within a budget of {in_full(plan.budget)} a person" if plan.budget else "")
    limit = f"at most {in_full(0 - margin.cutoff)}" if found.labels.flipped else f"at least {in_full(margin.cutoff)}"
    tied = ", choosing at random among those tied there" * (margin.fraction < 1)
    return f"{who}, those whose score is {limit}{tied}"


def _winning(found: Judgement) -> tuple[str, str]:
    """What the leader is best at, and what it must beat, where the goal names no policy."""
    assert isinstance(found, ModelComparison)
    return found.goal.winning, found.goal.chance


def headline(found: Judgement) -> str:
    decision = found.decision
    if doubts := decision.assumptions.doubts:
        return f"No verdict: it is doubtful that {joined([MEANINGS[name] for name in doubts])}."
    if decision.action == "treat_none":
        return "Treat no one."
    if (plan := decision.plan) is None:
        return "The data do not show what to do."
    if plan.model is None:
        return f"{capital(_at_random(found, plan))}."
    opening = f"{decision.action.capitalize()} {plan.model}"
    if found.names_a_policy:
        return f"{opening}: {_rule(found, plan)}."
    return f"{opening}: it {_winning(found)[0]}." if decision.action == "ship" else f"{opening}."


def reasons(found: Judgement) -> list[str]:
    decision = found.decision
    if doubts := decision.assumptions.doubts:
        return [doubt.message for doubt in doubts.values()]
    if not np.isfinite(decision.leader.merit):
        return ["No model can be judged: an arm is absent among the people whom it would treat."]
    sentences = [*(_of_policies(found) if found.names_a_policy else _of_rankings(found)), *_against_rivals(found)]
    for candidate in dict.fromkeys(filter(None, (decision.plan, decision.champion, decision.leader))):
        sentences += [_of_guardrail(candidate, guardrail) for guardrail in candidate.guardrails]
    if need := decision.need:
        more = ", in more clusters of the same size," if found.labels.cluster else ""
        sentences.append(f"About {need.rows:,} rows{more} would probably settle it. This has {found.rows:,}.")
    return sentences


def _shown(estimate: Estimate | None, above: str, below: str, neither: str) -> str:
    return above if above_zero(estimate) else below if below_zero(estimate) else neither


def _of_policies(found: Judgement) -> Iterator[str]:
    decision, worth = found.decision, worth_name(found)
    pays, loses = ("pay", "lose money") if found.terms.priced else ("help", "do harm")
    findings = f"is shown to {pays}", f"is shown to {loses}", f"is not shown to {pays}"
    for model in dict.fromkeys(filter(None, (decision.plan, decision.champion, decision.leader))):
        if model.model is None:
            continue
        if not any(model.shares):
            yield f"At its best, {model.model} treats no one."
            continue
        yield (
            f"Using {model.model} {_shown(model.worth, *findings)}: the {worth} is {with_range(model.worth)} a "
            f"person. The part of that which is due to the model, and not to treating as many at random, is "
            f"{with_range(model.lead)}."
        )
    if mix := decision.mix:
        yield (
            f"With no model, the choice would be to {_at_random(found, mix)}. That {_shown(mix.worth, *findings)}: "
            f"{with_range(mix.worth)} a person."
        )
    if decision.action == "treat_all" and (lead := decision.leader.over_mix) and lead.bounds:
        most = f"at most {with_range(Estimate(lead.bounds[1]))} a person" if lead.bounds[1] > 0 else "nothing"
        yield f"The best of the models might still add {most}."
    if decision.thrifty:
        yield f"With a smaller budget, {decision.thrifty} is shown to {pays}."


def _of_rankings(found: Judgement) -> Iterator[str]:
    decision, chance = found.decision, _winning(found)[1]
    leader = decision.plan or decision.leader
    if above_zero(leader.lead):
        yield f"{leader.model} is shown to beat {chance}."
    elif decision.action == "keep":
        yield f"{leader.model} is not shown to beat {chance}."
    else:
        yield f"No model is shown to beat {chance}. The best estimate is that of {leader.model}."
    tops = "the top 10, 30 or 50% by its score"
    if leader.loses:
        yield f"Treatment is shown to harm even {tops}."
    else:
        yield f"Treatment is {'shown' if leader.pays else 'not shown'} to help {tops}."
    if decision.action == "undecided" and isinstance(found, ModelComparison) and above_zero(found.average_effect):
        yield f"Treatment itself helps, by {with_range(found.average_effect)} on average."


def _against_rivals(found: Judgement) -> Iterator[str]:
    decision = found.decision
    leader, champion = decision.leader, decision.champion
    if champion and leader is not champion and leader.over_champion:
        finding = _shown(leader.over_champion, "is shown to beat", "is shown to do worse than", "is not shown to beat")
        by = f": the difference is {with_range(leader.over_champion)} a person" * found.names_a_policy
        yield f"The best challenger, {leader.model}, {finding} {champion.model}{by}."
    rivals = [model for model in decision.contenders if model not in (leader.model, found.terms.champion)]
    if decision.action == "ship" and rivals:
        yield f"{leader.model} cannot be told from {names(rivals)}."


def _of_guardrail(candidate: Candidate, guardrail: Guardrail) -> str:
    finding = _shown(guardrail.room, "is shown to keep within", "is shown to break", "is not shown to keep within")
    return (
        f"{f'Using {candidate.model}' if candidate.model else 'Treating with no model'} changes "
        f"{guardrail.outcome} by {with_range(guardrail.change)} a person, and {finding} the limit of "
        f"{in_full(guardrail.limit)}."
    )


def premises(found: Judgement) -> list[str]:
    """A test of randomization can miss, so that is stated even when it was checked."""
    assumptions, labels = found.decision.assumptions, found.labels
    statuses = assumptions.statuses()
    taken = [
        MEANINGS[name] + (", given the features" if name == "randomized" and "unconfounded" in statuses else "")
        for name, own in assumptions
        if not own.vouched and (own.status == "assumed" or (name, own.status) == ("randomized", "checked"))
    ]
    return [
        *(f"You vouched that {MEANINGS[name]}. {own.seen}".strip() for name, own in assumptions.vouched.items()),
        *([f"It is assumed that {', and that '.join(taken)}."] if taken else []),
        f'{"Less" if labels.minimized else "More"} of "{labels.outcome}" is taken to be better, and a '
        f"{'low' if labels.flipped else 'high'} score to mean: treat first.",
    ]

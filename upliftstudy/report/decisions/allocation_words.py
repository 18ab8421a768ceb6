"""An allocation's verdict in words, and the brief that a manager reads."""

from collections.abc import Iterator, Sequence

from upliftstudy.errors import counted
from upliftstudy.holdout.goals import above_zero
from upliftstudy.holdout.policy.allocating import Allocated
from upliftstudy.holdout.policy.policies import Budget
from upliftstudy.holdout.policy.verdict import Plan, Verdict
from upliftstudy.inference.interval import Estimate
from upliftstudy.report.common.numbers import with_interval
from upliftstudy.report.decisions.decision_summary import (
    Amounts,
    Brief,
    Spending,
    capital,
    gain_name,
    joined,
    resampling_words,
    share_in_words,
)
from upliftstudy.report.decisions.overlap import CONFOUNDERS, EXTRAPOLATED, WITHHELD, fitted_sentence
from upliftstudy.report.decisions.verdict import names

WHOLE = 1 - 1e-9


def _who(found: Allocated, shares: Sequence[float]) -> str:
    given = [(arm, share) for arm, share in zip(found.arms, shares, strict=True) if share > 1 - WHOLE]
    if not given:
        return "treat no one"
    if given[0][1] > WHOLE:
        return f'give "{given[0][0]}" to everyone'
    first, *others = (f'"{arm}" to {share_in_words(share)}' for arm, share in given)
    rest = [f'"{found.control}" to the rest'] if sum(shares) < WHOLE else []
    return "give " + joined([f"{first} of people", *others, *rest])


def _within(budget: Budget) -> str:
    return "" if budget is None else f" at a budget of {budget:g} a person"


def _at_random(found: Allocated, plan: Plan) -> str:
    return _who(found, plan.shares) + ("" if sum(plan.shares) > WHOLE else ", at random")


def action(found: Allocated, verdict: Verdict) -> str:
    leader, simple = verdict.leader, verdict.simple
    if verdict.withheld:
        return WITHHELD
    if verdict.action == "ship":
        return f"Use {leader.name}{_within(leader.budget)}: {_who(found, leader.shares)}."
    if verdict.action == "treat_all":
        return f"{capital(_at_random(found, simple))}. No model is shown to do better{_within(simple.budget)}."
    if verdict.action == "treat_none":
        why = "every arm costs more than it brings" if found.value else "every arm does harm on average"
        return f"Treat no one: {why}, and no model is shown to change that."
    if above_zero(leader.worth) and not above_zero(verdict.lead):
        return (
            f"Treating {'pays' if found.value else 'helps'}, but choosing people by a model is not shown to add to that"
            f"{_within(leader.budget)}: {_who(found, leader.shares)}, at random or by {leader.name}."
        )
    if verdict.thrifty and not above_zero(leader.worth):
        return f"Spending the whole budget is not shown to pay, but {verdict.thrifty} pays if it spends less."
    return f"These data do not settle it: no model or arm is shown to {'pay' if found.value else 'help'}."


def worth_name(found: Allocated) -> str:
    return "profit" if found.value else gain_name(found.labels)


def _returns(found: Allocated, plan: Plan) -> str:
    profit = f", for a profit of {with_interval(plan.worth, [0])}" if found.value else ""
    gain = with_interval(plan.gain, [0])
    return f"spends {plan.spend:.3g} a person. The {gain_name(found.labels)} is {gain} a person{profit}."


def _evidence(found: Allocated, verdict: Verdict) -> Iterator[str]:
    leader, simple = verdict.leader, verdict.simple
    plain = f"({_at_random(found, simple)})"
    if verdict.withheld:
        yield EXTRAPOLATED
    if verdict.plan:
        yield f"That {_returns(found, verdict.plan)}"
    else:
        yield f"The best single arm {plain} {_returns(found, simple)}"
    if not leader.spend:
        yield f"The best estimate among the models is that of {leader.name}, which treats no one."
        return
    if verdict.action != "ship":
        which = "The model with the best estimate" if len(found.models) > 1 else "The model"
        yield f"{which}, {leader.name},{_within(leader.budget)} {_returns(found, leader)}"
    outcome, which = found.labels.outcome, f" {plain}" if verdict.action == "ship" else ""
    yield (
        f"Its lead over the same shares given at random is {with_interval(verdict.lead, [0])} in {outcome}. Its lead "
        f"over the best single arm{which} is {with_interval(verdict.over_simple, [0])} in "
        f"{'profit' if found.value else outcome}."
    )
    if verdict.action != "ship":
        return
    unbeaten = {"treating no one": leader.worth, "that single arm": verdict.over_simple}
    if open_questions := [name for name, lead in unbeaten.items() if not above_zero(lead)]:
        yield f"So these data do not show that using it is better than {' or '.join(open_questions)}."
    if rivals := [model for model in verdict.contenders if model != leader.name]:
        yield f"It cannot be told from {names(rivals)}."


def _without_budget(found: Allocated, verdict: Verdict) -> Iterator[str]:
    model = verdict.leader.name if verdict.action == "ship" else verdict.thrifty
    if found.value and model and verdict.leader.budget is not None:
        advised = found.outcomes[model, None]
        yield (
            f"With no budget, {model} would spend {advised.spend:.3g} a person, for a profit of "
            f"{with_interval(advised.figures.worth, [0])}."
        )


def reasons(found: Allocated, verdict: Verdict) -> list[str]:
    return [*_evidence(found, verdict), *_without_budget(found, verdict)]


def setting(found: Allocated) -> str:
    labels, folds = found.labels, f", solved apart in {found.folds:,} folds" if found.folds > 1 else ""
    arms = [f'"{arm}" (cost {cost:.3g})' for arm, cost in zip(found.arms, found.mean_costs, strict=True)]
    worth = f", and one unit is worth {found.value:g}" if found.value else ""
    sentences = [
        f'The outcome is "{labels.outcome}": {"less" if labels.minimized else "more"} is better{worth}.',
        f'{joined(arms)} {"are" if len(arms) > 1 else "is"} set against "{found.control}".',
        "Amounts are means over all people, treated or not.",
        f"{counted(len(found.models), 'model')} on {counted(found.rows, 'row')}{folds}.",
        resampling_words(found.settings, labels, found.units),
        "Those of the verdict allow for picking the best on this holdout.",
    ]
    if found.fitted:
        sentences += [fitted_sentence(found.fitted), *([CONFOUNDERS] if found.fitted.propensity else [])]
    return " ".join(sentences)


def spending(found: Allocated, model: str, budget: Budget) -> Spending:
    trace, value, price = found.traces[model], found.value or 1, 1 if found.value else 0
    spend = found.outcomes[model, budget].spend
    whole_arms = {
        f"{arm} for everyone": (cost, value * effect - price * cost)
        for arm, cost, effect in zip(found.arms, found.mean_costs, found.mean_effects, strict=True)
        if cost <= 1.5 * trace.spend[-1] or not trace.spend[-1]
    }
    return Spending(
        model,
        "spend",
        "Profit" if found.value else capital(gain_name(found.labels)),
        trace.spend,
        value * trace.gain - price * trace.spend,
        value * found.half_widths[model],
        value * trace.untargeted - price * trace.spend,
        dict(zip(found.arms, trace.shares.T, strict=True)),
        cutoff=(spend, "the model's cutoff" if budget is None or spend < budget * WHOLE else "the budget"),
        others=dict(sorted(whole_arms.items(), key=lambda arm: -arm[1][1])[:3]),
    )


def allocation_brief(found: Allocated) -> Brief:
    verdict = found.verdict
    plan = verdict.plan or verdict.leader
    amounts = {"profit": ("profit", plan.worth)} if found.value else {}
    name = {"ship": f"using {plan.name}", "treat_all": "with no model"}.get(verdict.action, f"if {plan.name} were used")
    policy = Amounts(
        name,
        dict(zip(found.arms, plan.shares, strict=True)),
        amounts | {"gain": (gain_name(found.labels), plan.gain), "spend": ("spend", Estimate(plan.spend))},
    )
    return Brief(
        action(found, verdict),
        reasons(found, verdict),
        setting(found),
        found.control,
        policy,
        spending(found, verdict.leader.name, verdict.leader.budget),
        found.warnings,
    )

"""The one rule that turns evidence into an action, for `compare` and `allocate` alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from upliftstudy.assumptions import Assessments
from upliftstudy.holdout.policy.path import Margin
from upliftstudy.inference.interval import Estimate

Action: TypeAlias = Literal["ship", "keep", "treat_all", "treat_none", "undecided"]

FOR_POWER = 2.8 / 1.96
"""An effect of this many half-widths is detected four times in five."""
NO_LEAD = Estimate(0.0, reason="it uses no model")


def above_zero(estimate: Estimate | None) -> bool:
    return bool(estimate and estimate.bounds and estimate.bounds[0] > 0)


def below_zero(estimate: Estimate | None) -> bool:
    return bool(estimate and estimate.bounds and estimate.bounds[1] < 0)


def negated(estimate: Estimate) -> Estimate:
    bounds = estimate.bounds and (-estimate.bounds[1], -estimate.bounds[0])
    return Estimate(estimate.value and -estimate.value, bounds, estimate.reason)


@dataclass(frozen=True)
class Guardrail:
    """Another outcome, which a policy may raise by at most `limit` a person, or lower by at most a negative one."""

    outcome: str
    limit: float
    change: Estimate

    @property
    def room(self) -> Estimate:
        """limit − change, or change − limit where the limit is negative. So a limit of 0 forbids any rise."""
        beyond = self.change.mapped(lambda change: change - self.limit)
        return beyond if self.limit < 0 else negated(beyond)

    @property
    def kept(self) -> bool:
        return above_zero(self.room)

    @property
    def broken(self) -> bool:
        return below_zero(self.room)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model at a budget, or a random mix of arms. Amounts are means over all people, treated or not.

    Each interval holds for all the candidates at once, and so for whichever is picked.
    """

    model: str | None
    merit: float
    """What orders the candidates. NaN if it cannot be judged."""
    worth: Estimate
    """The profit, or without prices the gain. Where the goal names no policy, one stands as an example."""
    gain: Estimate
    cost: float
    shares: list[float]
    pays: bool
    """Whether that is shown."""
    loses: bool
    budget: float | None = None
    margin: Margin | None = None
    guardrails: list[Guardrail] = field(default_factory=list)
    lead: Estimate = NO_LEAD
    """In worth, over the same shares at random. Where the goal names no policy, in its metric, over chance."""
    lead_in_gain: Estimate = NO_LEAD
    over_mix: Estimate | None = None
    over_champion: Estimate | None = None

    def standing(self) -> float:
        """Its merit without rounding errors, so that the first of equals is picked."""
        return float(f"{self.merit:.10e}") if np.isfinite(self.merit) else -np.inf

    @property
    def keeps_guardrails(self) -> bool:
        return all(guardrail.kept for guardrail in self.guardrails)


@dataclass(frozen=True)
class Evidence:
    """What a kernel found. The functions are costly, and are called only if the action turns on them."""

    models: list[Candidate]
    mix: Candidate | None
    """The best random mix, if the goal names a policy."""
    contenders: Callable[[Candidate], list[str]]
    all_lose: Callable[[Candidate], bool]
    """Whether both treating at random and this leader are shown to lose."""
    lead_after_selection: float | None
    thrifty: Callable[[], str | None] = lambda: None
    """A model that is shown to pay on a part of the budget."""


@dataclass(frozen=True)
class Need:
    """How many rows would settle an open question, if the truth were `size`."""

    rows: int
    size: float
    about_lead: bool


@dataclass(frozen=True)
class Decision:
    action: Action
    leader: Candidate
    """The best of the models that can be shipped, or else the one with the best estimate."""
    champion: Candidate | None
    mix: Candidate | None
    contenders: list[str]
    lead_after_selection: float | None
    assumptions: Assessments
    need: Need | None = None
    thrifty: str | None = None

    @property
    def plan(self) -> Candidate | None:
        """The policy that is recommended."""
        return {"ship": self.leader, "keep": self.champion, "treat_all": self.mix}.get(self.action)

    @property
    def model(self) -> str | None:
        return self.plan.model if self.plan else None


def decide(evidence: Evidence, champion_name: str | None, assumptions: Assessments, rows: int) -> Decision:
    ranked, mix = sorted(evidence.models, key=Candidate.standing, reverse=True), evidence.mix
    reigning = [model for model in ranked if model.model == champion_name]
    challengers = [model for model in ranked if model.model != champion_name]
    shippable = [model for model in challengers if _can_ship(model, mix)]
    keepable = [model for model in reigning if _can_keep(model, alone=not challengers)]
    leader, champion = (shippable or challengers or reigning)[0], next(iter(keepable or reigning), None)
    action: Action = "undecided"
    thrifty = need = None
    if assumptions.doubts or not np.isfinite(leader.merit):
        pass
    elif shippable:
        action = "ship"
    elif keepable:
        action = "keep"
    elif mix and mix.pays and mix.keeps_guardrails:
        action = "treat_all"
    elif not any(model.pays for model in ranked):
        # A budget is a cap, so a model that pays on a part of it is a reason not to give up.
        thrifty = evidence.thrifty()
        action = "treat_none" if not thrifty and evidence.all_lose(leader) else "undecided"
    if action == "undecided":
        need = _need(leader, mix, evidence.lead_after_selection, rows)
    contenders = [] if assumptions.doubts else evidence.contenders(leader)
    return Decision(
        action, leader, champion, mix, contenders, evidence.lead_after_selection, assumptions, need, thrifty
    )


def _can_ship(model: Candidate, mix: Candidate | None) -> bool:
    beats_mix = not (mix and model.over_mix) or (
        above_zero(model.over_mix) if mix.pays else (model.over_mix.value or 0) > 0
    )
    beats_champion = model.over_champion is None or above_zero(model.over_champion)
    return above_zero(model.lead) and model.pays and beats_mix and beats_champion and model.keeps_guardrails


def _can_keep(champion: Candidate, alone: bool) -> bool:
    """Against challengers it has the benefit of the doubt. Alone, it is the one on trial."""
    if alone:
        return champion.pays and champion.keeps_guardrails
    return not champion.loses and not any(guardrail.broken for guardrail in champion.guardrails)


def _open_questions(leader: Candidate, mix: Candidate | None) -> Iterator[Estimate]:
    """Of a leader that is clearly worse than random, more rows would only confirm that it is no good."""
    own = [leader.lead, leader.worth, *(guardrail.room for guardrail in leader.guardrails)]
    for question in [*(() if below_zero(leader.lead) else own), *([mix.worth] if mix else ())]:
        if question.bounds and not (above_zero(question) or below_zero(question)):
            yield question


def _need(leader: Candidate, mix: Candidate | None, lead_after_selection: float | None, rows: int) -> Need | None:
    if (question := next(_open_questions(leader, mix), None)) is None:
        return None
    about_lead, half = question is leader.lead, float(np.ptp(question.bounds or ())) / 2
    size = min(lead_after_selection or 0, question.value or 0) if about_lead else abs(question.value or 0)
    # An estimate near 0 would ask for rows without end, so a quarter of today's margin is the least that is sought.
    size = max(size, half / 4)
    return Need(int(float(f"{rows * (FOR_POWER * half / size) ** 2:.2g}")), size, about_lead)

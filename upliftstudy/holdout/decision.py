"""What to do, for any goal: ship a model, treat everyone, treat no one, or get more data."""

from dataclasses import dataclass

import numpy as np

from upliftstudy.holdout.bootstrap import Vectors
from upliftstudy.holdout.cutoffs import Cutoff
from upliftstudy.holdout.goals import Action, Goal, Prospect, Tallies, above_zero, below_zero
from upliftstudy.holdout.ranking.resampled_metrics import AVERAGE_EFFECT
from upliftstudy.holdout.selection import contenders
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.predictions.overlap import lacks_overlap

FOR_POWER = 2.8 / 1.96
"""An effect of this many half-widths is detected four times in five."""


@dataclass(frozen=True)
class Need:
    """How many rows would settle an open question, if the truth were `size`."""

    rows: int
    size: float
    about_lead: bool
    """Otherwise it is about a profit."""


@dataclass(frozen=True)
class Decision:
    action: Action
    leader: str | None
    """The best of the models that are worth shipping, or else the one with the best estimate."""
    prospect: Prospect
    contenders: list[str]
    untargeted: Estimate | None
    lead_after_selection: float | None = None
    cutoff: Cutoff | None = None
    """The leader's, whether or not it is shipped."""
    need: Need | None = None
    withheld: bool = False
    """For want of overlap."""

    @property
    def model(self) -> str | None:
        return self.leader if self.action == "ship" else None


def decide(goal: Goal, sign: int, tallies: Tallies, without: Vectors, settings: Settings) -> Decision:
    """`sign` is −1 if the goal's metric is a loss. `without` holds the vectors with each group of units left out."""
    models, tally = list(goal.predictions.scores), tallies[goal.metric]
    untargeted = goal.untargeted(tallies[AVERAGE_EFFECT].estimate(np.ones(1), settings))
    ranked = [int(index) for index in np.argsort(-sign * tally.exact, kind="stable") if np.isfinite(tally.exact[index])]
    if not ranked:
        nothing = Prospect(Estimate(None, reason="an arm is absent from every model's top rows"))
        return Decision("undecided", None, nothing, [], untargeted)
    prospects, close = goal.prospects(tallies, settings), set(contenders(tally, settings, sign))
    shippable = [index for index in ranked if prospects[index].worth_shipping]
    leader, honest = (shippable or ranked)[0], goal.lead_after_selection(tallies, without)
    action = "ship" if shippable else goal.otherwise(prospects[leader], untargeted)
    rows = len(goal.predictions.sample)
    withheld = lacks_overlap(goal.predictions.fitted, rows)
    return Decision(
        "undecided" if withheld else action,
        models[leader],
        prospects[leader],
        [models[index] for index in ranked if index in close],
        untargeted,
        honest,
        goal.cutoff(models[leader]),
        _need(prospects[leader], honest, untargeted, rows) if action == "undecided" and not withheld else None,
        withheld,
    )


def _need(leader: Prospect, honest: float | None, untargeted: Estimate | None, rows: int) -> Need | None:
    """None if more rows would only confirm that the models are no good."""
    if leader.lead.bounds and not above_zero(leader.lead) and not below_zero(leader.lead):
        question, size = leader.lead, min(honest or 0, leader.lead.value or 0)
    else:
        unsettled = [one for one in (leader.profit, untargeted) if one and not (above_zero(one) or below_zero(one))]
        if not (unsettled := [one for one in unsettled if one.bounds]) or (
            below_zero(leader.lead) and not leader.over_everyone
        ):
            return None
        question, size = unsettled[0], abs(unsettled[0].value or 0)
    half = float(np.ptp(question.bounds or ())) / 2
    # An estimate near 0 would ask for rows without end, so a quarter of today's margin is the least that is sought.
    size = max(size, half / 4)
    return Need(int(float(f"{rows * (FOR_POWER * half / size) ** 2:.2g}")), size, question is leader.lead)

"""What to do, allowing for the model, the arm and the budget having been picked on this holdout."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from upliftstudy.holdout.goals import Action
from upliftstudy.holdout.moments import BootstrapMoments
from upliftstudy.holdout.policy.panel import Measured, Panel
from upliftstudy.holdout.policy.policies import Budget, Policy
from upliftstudy.holdout.policy.trial import Trial
from upliftstudy.holdout.selection import contenders, joint_critical
from upliftstudy.inference.interval import Estimate, Settings

Option = tuple[str, Budget]
"""A model or an arm, at a budget."""


@dataclass(frozen=True)
class Plan:
    name: str
    budget: Budget
    spend: float
    shares: list[float]
    worth: Estimate
    """The profit if the outcome has a value, and else the gain."""
    gain: Estimate


@dataclass(frozen=True)
class Verdict:
    """Its intervals hold for all the options at once, and so for those that were picked."""

    action: Action
    leader: Plan
    """The model to ship, or else the one with the best estimate."""
    simple: Plan
    """The best single arm, given at random."""
    lead: Estimate
    """The leader's gain over its own shares given at random."""
    over_simple: Estimate
    contenders: list[str]
    thrifty: str | None = None
    """The best model that is shown to pay when it stops short of the budget, at its own break-even point."""
    withheld: bool = False
    """For want of overlap."""

    @property
    def plan(self) -> Plan | None:
        return {"ship": self.leader, "treat_all": self.simple}.get(self.action)


class Judge:
    def __init__(
        self,
        trial: Trial,
        models: dict[Option, Policy],
        arms: dict[Option, Policy],
        leads: dict[Option, Measured],
        value: float | None,
        settings: Settings,
    ) -> None:
        self._trial, self._value, self._settings = trial, value, settings
        self._options, self._policies = [*models, *arms], [*models.values(), *arms.values()]
        self._models, self._arms = range(len(models)), range(len(models), len(self._options))
        self.panel = Panel(trial, self._policies)
        self._leads = [leads[option] for option in models]
        self._worths = [self.panel.measure(place, value=value) for place in range(len(self._options))]
        self._lead_critical = self._critical(self._leads)
        self._model_critical = self._critical(self._worths[: len(models)])
        self._arm_critical = self._critical(self._worths[len(models) :])

    def _tally(self, measures: Sequence[Measured]) -> BootstrapMoments:
        units = max(min(self._trial.units_in_arm), 2)
        tally = BootstrapMoments(np.array([one.value for one in measures]), units, self._trial.degrees)
        tally.add(np.transpose([one.deviations * (one.error / (one.deviations.std(ddof=1) or 1)) for one in measures]))
        return tally

    def _critical(self, measures: Sequence[Measured]) -> float:
        return joint_critical(self._tally(measures), self._settings)

    def _plan(self, place: int, critical: float) -> Plan:
        policy, worth, gain = self._policies[place], self._worths[place], self.panel.measure(place)
        shares = policy.shares.tolist()
        return Plan(*self._options[place], policy.spend, shares, worth.estimate(critical), gain.estimate(critical))

    def _best_first(self, places: range, budgets: Sequence[Budget]) -> list[int]:
        """Of equals, the one with the smaller budget."""
        within = [place for place in places if self._options[place][1] in budgets]
        return sorted(within, key=lambda place: (-float(f"{self._worths[place].value:.10e}"), self._options[place][1]))

    def decide(self, budgets: Sequence[Budget]) -> Verdict:
        models, arms = self._best_first(self._models, budgets), self._best_first(self._arms, budgets)
        beating = [place for place in models if self._leads[place].above_zero(self._lead_critical)]
        simple, worths = arms[0], self._worths
        margins = [self.panel.measure(place, simple, self._value) for place in self._models]
        critical, simple_pays = self._critical(margins), worths[simple].above_zero(self._arm_critical)
        shippable = [
            place
            for place in beating
            if worths[place].value > 0
            and (margins[place].above_zero(critical) if simple_pays else margins[place].value > 0)
        ]
        leader = (shippable or models)[0]
        action: Action = "undecided"
        if shippable:
            action = "ship"
        elif simple_pays and not margins[leader].above_zero(critical):
            action = "treat_all"
        elif all(worths[place].below_zero(self._arm_critical) for place in arms):
            action = "undecided" if worths[leader].above_zero(self._model_critical) else "treat_none"
        rivals = [place for place in models if self._options[place][1] == self._options[leader][1]]
        close = contenders(self._tally([worths[place] for place in rivals]), self._settings)
        return Verdict(
            action,
            self._plan(leader, self._model_critical),
            self._plan(simple, self._arm_critical),
            self._leads[leader].estimate(self._lead_critical),
            margins[leader].estimate(critical),
            [self._options[rivals[index]][0] for index in close],
        )

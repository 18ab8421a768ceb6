"""How a model will be used. A new goal is one class, listed in `GOALS`."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from upliftstudy.errors import InputError
from upliftstudy.holdout.bootstrap import Resampled, Vectors
from upliftstudy.holdout.cutoffs import Cutoff
from upliftstudy.holdout.moments import BootstrapMoments
from upliftstudy.holdout.ranking.resampled_metrics import lead_of
from upliftstudy.holdout.selection import joint_critical, lead_after_selection, simultaneous
from upliftstudy.holdout.threshold import (
    OVER_EVERYONE,
    PROFIT,
    ThresholdRule,
    by_cutoff,
    leads_by_cutoff,
    threshold_probe,
)
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.metrics.adjustment import ROBUST
from upliftstudy.metrics.catalog import column_of
from upliftstudy.predictions.predictions import Predictions

Action: TypeAlias = Literal["ship", "treat_all", "treat_none", "undecided"]
Tallies: TypeAlias = dict[Hashable, BootstrapMoments]


@dataclass(frozen=True)
class Terms:
    """What the user said of budgets and prices."""

    budgets: tuple[float, ...] = ()
    value: float | None = None
    cost: float | None = None

    @property
    def percent(self) -> float:
        return 30 if 30 in self.budgets or not self.budgets else self.budgets[0]

    @property
    def priced(self) -> bool:
        return self.value is not None or self.cost is not None

    def profit(self, uplift: float) -> float:
        """Of treating one person."""
        return (self.value or 1) * uplift - (self.cost or 0)


@dataclass(frozen=True)
class Prospect:
    """What using one model would bring. Each interval holds for all the models at once."""

    lead: Estimate
    """Over chance."""
    profit: Estimate | None = None
    over_everyone: Estimate | None = None

    @property
    def worth_shipping(self) -> bool:
        estimated_gains = all((one.value or 0) > 0 for one in (self.profit, self.over_everyone) if one)
        return above_zero(self.lead) and estimated_gains


def above_zero(estimate: Estimate | None) -> bool:
    return bool(estimate and estimate.bounds and estimate.bounds[0] > 0)


def below_zero(estimate: Estimate | None) -> bool:
    return bool(estimate and estimate.bounds and estimate.bounds[1] < 0)


class Goal:
    """A goal on one holdout. As it stands, it ships a model whose lead over chance in `metric` clears 0."""

    name: ClassVar[str]
    purpose: ClassVar[str]
    """Opens a sentence. It may name the budget as {percent}."""
    chance: ClassVar[str] = "random targeting"
    untargeted_words: ClassVar[str] = ""
    """The policy that needs no model, if the goal is to treat people."""
    chooses_share: ClassVar[bool] = False
    """Whether its cutoff decides how many are treated. Otherwise the budget does."""

    def __init__(self, predictions: Predictions, terms: Terms) -> None:
        self.predictions, self.terms = predictions, terms

    @classmethod
    def check(cls, terms: Terms) -> None:
        """Refuse terms that do not suit the goal, before any data are read."""
        if terms.priced and not cls.untargeted_words:
            raise InputError("--value and --cost need a policy to price. Add --goal budget or --goal threshold.")

    @property
    def metric(self) -> str:
        raise NotImplementedError

    def probes(self) -> list[Resampled]:
        """For a metric that is not a column of `score`."""
        return []

    def prospects(self, tallies: Tallies, settings: Settings) -> list[Prospect]:
        return [Prospect(lead) for lead in simultaneous(tallies[lead_of(self.metric)], settings)]

    def lead_after_selection(self, tallies: Tallies, without: Vectors) -> float | None:
        name = lead_of(self.metric)
        return lead_after_selection(tallies[name].exact, without[name], without[name])

    def cutoff(self, model: str) -> Cutoff | None:
        return None

    def untargeted(self, average_effect: Estimate) -> Estimate | None:
        """The profit of the policy that needs no model."""
        return None

    def otherwise(self, leader: Prospect, untargeted: Estimate | None) -> Action:
        """What to do when no model is worth shipping."""
        return "undecided"


class RankingGoal(Goal):
    name, purpose = "ranking", "For ranking"

    @property
    def metric(self) -> str:
        adjustment = self.predictions.adjustment
        # Plain Qini also rewards putting the treated first, whatever their outcomes. These two have no such term.
        return column_of("rate_qini" if adjustment == ROBUST else "auuc_gain", adjustment).name


class EffectGoal(Goal):
    name, purpose, chance = "effect", "For estimating effects", "a constant effect"

    def __init__(self, predictions: Predictions, terms: Terms) -> None:
        sample = predictions.sample
        if sample.randomized is not None and sample.propensity is None:
            raise InputError(
                "--goal effect reads every row, and only some are randomized. Keep only those, or give --propensity "
                "or --feature."
            )
        if sample.mu1 is None:
            predictions = replace(predictions, sample=sample.with_arm_means())
        super().__init__(predictions, terms)

    @property
    def metric(self) -> str:
        return "dr_loss"


class BudgetGoal(Goal):
    name, purpose, untargeted_words = "budget", "At a budget of {percent:g}%", "treating {percent:g}% at random"

    @classmethod
    def check(cls, terms: Terms) -> None:
        if len(terms.budgets) != 1 or terms.budgets[0] == 100:
            raise InputError("--goal budget needs one budget below 100, as a percentage: --at 30.")

    @property
    def metric(self) -> str:
        return column_of("uplift_at_P", self.predictions.adjustment, self.terms.percent).name

    def prospects(self, tallies: Tallies, settings: Settings) -> list[Prospect]:
        leads, uplifts = (simultaneous(tallies[name], settings) for name in (lead_of(self.metric), self.metric))
        return [Prospect(lead, self.untargeted(uplift)) for lead, uplift in zip(leads, uplifts, strict=True)]

    def cutoff(self, model: str) -> Cutoff:
        ranking = self.predictions.evaluation(model).ranking_for(self.predictions.adjustment)
        return Cutoff.of_top(self.terms.percent, ranking, self.predictions.sample.row_weight)

    def untargeted(self, average_effect: Estimate) -> Estimate:
        return average_effect.mapped(lambda uplift: self.terms.percent / 100 * self.terms.profit(uplift))

    def otherwise(self, leader: Prospect, untargeted: Estimate | None) -> Action:
        # Models that are worse than random are no reason to give up a treatment that pays.
        return "treat_none" if below_zero(leader.profit) and not above_zero(untargeted) else "undecided"


class ThresholdGoal(Goal):
    name, purpose, untargeted_words = "threshold", "With a threshold", "treating everyone"
    chooses_share = True

    def __init__(self, predictions: Predictions, terms: Terms) -> None:
        super().__init__(predictions, terms)
        prices = terms.value or 1, terms.cost or 0
        self._rules = {model: ThresholdRule(predictions, model, *prices) for model in predictions.scores}

    @property
    def metric(self) -> str:
        return PROFIT

    def probes(self) -> list[Resampled]:
        return [threshold_probe(self.predictions, list(self._rules.values()))]

    def prospects(self, tallies: Tallies, settings: Settings) -> list[Prospect]:
        from scipy.special import stdtr

        # Each model's lead allows for its own choice of cutoff, at the level at which all the models' hold together.
        across = tallies[lead_of(PROFIT)]
        tail = min(float(stdtr(across.degrees, -joint_critical(across, settings))), settings.tail)
        each = replace(settings, confidence=1 - 2 * tail)
        leads = [rule.lead(tallies[leads_by_cutoff(model)], each) for model, rule in self._rules.items()]
        profits = (simultaneous(tallies[name], settings) for name in (PROFIT, OVER_EVERYONE))
        return [Prospect(*one) for one in zip(leads, *profits, strict=True)]

    def lead_after_selection(self, tallies: Tallies, without: Vectors) -> float | None:
        leads = np.hstack([tallies[leads_by_cutoff(model)].exact for model in self._rules])
        names = by_cutoff, leads_by_cutoff
        return lead_after_selection(leads, *(np.hstack([without[name(one)] for one in self._rules]) for name in names))

    def cutoff(self, model: str) -> Cutoff | None:
        return self._rules[model].cutoff()

    def untargeted(self, average_effect: Estimate) -> Estimate:
        return average_effect.mapped(self.terms.profit)

    def otherwise(self, leader: Prospect, untargeted: Estimate | None) -> Action:
        return "treat_all" if above_zero(untargeted) else "treat_none" if below_zero(untargeted) else "undecided"


GOALS: dict[str, type[Goal]] = {goal.name: goal for goal in (RankingGoal, BudgetGoal, ThresholdGoal, EffectGoal)}

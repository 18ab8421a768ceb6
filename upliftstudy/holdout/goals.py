"""How `compare` is told that a model will be used. A new goal is one class, listed in `GOALS`."""

from dataclasses import replace
from typing import ClassVar

from upliftstudy.errors import InputError
from upliftstudy.holdout.policy.evidence import PolicyContrasts
from upliftstudy.holdout.policy.policies import Appraiser, Budget
from upliftstudy.holdout.policy.threshold import ThresholdContrasts
from upliftstudy.holdout.terms import Terms
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.adjustment import ROBUST
from upliftstudy.metrics.catalog import column_of
from upliftstudy.predictions.predictions import Predictions


class Goal:
    """A goal on one holdout. As it stands it names no policy, and judges models by their lead in `metric`."""

    name: ClassVar[str]
    chance: ClassVar[str] = "random targeting"
    winning: ClassVar[str] = "ranks best"

    def __init__(self, predictions: Predictions, terms: Terms) -> None:
        self.predictions, self.terms = predictions, terms

    @classmethod
    def check(cls, terms: Terms) -> None:
        """Refuse terms that do not suit the goal, before any data are read."""
        for given, needs in ((terms.priced, "--value and --cost need"), (terms.guardrails, "--guardrail needs")):
            if given and not issubclass(cls, PolicyGoal):
                raise InputError(f"{needs} a policy to judge. Add --goal budget, --goal threshold or --cutoff X.")
        if terms.cutoff is not None and not issubclass(cls, ThresholdGoal):
            raise InputError(f"--cutoff fixes who is treated, so it cannot go with --goal {cls.name}. Drop one.")

    @property
    def metric(self) -> str:
        raise NotImplementedError


class RankingGoal(Goal):
    name = "ranking"

    @property
    def metric(self) -> str:
        adjustment = self.predictions.adjustment
        # Plain Qini also rewards putting the treated first, whatever their outcomes. These two have no such term.
        return column_of("rate_qini" if adjustment == ROBUST else "auuc_gain", adjustment).name


class EffectGoal(Goal):
    name, chance, winning = "effect", "a constant effect", "estimates best"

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


class PolicyGoal(Goal):
    """A goal that says who is treated. It is judged by the kernel of `allocate`, with people in order of score."""

    @property
    def budget(self) -> Budget:
        return None

    def contrasts(self, appraiser: Appraiser, settings: Settings) -> PolicyContrasts:
        models = self.predictions.scores
        options = [appraiser.options(model, appraiser.paths(model), [self.budget])[0] for model in models]
        return PolicyContrasts(appraiser, options, settings)


class BudgetGoal(PolicyGoal):
    name = "budget"

    @classmethod
    def check(cls, terms: Terms) -> None:
        super().check(terms)
        if len(terms.percents) != 1 or terms.percents[0] == 100:
            raise InputError("--goal budget needs one budget below 100, as a percentage: --at 30.")

    @property
    def budget(self) -> Budget:
        return self.terms.percent / 100

    @property
    def metric(self) -> str:
        """With one value and one cost, the uplift orders the models as their profit does."""
        uplift = column_of("uplift_at_P", self.predictions.adjustment, self.terms.percent).name
        return "budget_profit" if self.terms.personal else uplift


class ThresholdGoal(PolicyGoal):
    name = "threshold"

    @property
    def metric(self) -> str:
        return "threshold_profit"

    def contrasts(self, appraiser: Appraiser, settings: Settings) -> PolicyContrasts:
        chosen = self.terms.cutoff is None
        return ThresholdContrasts(appraiser, settings) if chosen else super().contrasts(appraiser, settings)


GOALS: dict[str, type[Goal]] = {goal.name: goal for goal in (RankingGoal, BudgetGoal, ThresholdGoal, EffectGoal)}

"""The evidence on some models' policies, with intervals that allow for the choice among models and budgets."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from upliftstudy.holdout.decision import Candidate, Evidence, Guardrail, above_zero, below_zero
from upliftstudy.holdout.policy.policies import TOP_TENTH, Appraiser, Budget, PolicyOption
from upliftstudy.holdout.policy.trial import COST, FIRST_GUARDRAIL, GAIN, WORTH, Policy
from upliftstudy.holdout.selection import contenders, joint_critical, lead_after_selection, simultaneous
from upliftstudy.inference.interval import Estimate, Settings

PARTS_OF_A_BUDGET = (1 / 8, 1 / 4, 1 / 2, 3 / 4)


class PolicyContrasts:
    """Sets each option against treating no one, its own shares at random, the best mix and the champion."""

    def __init__(self, appraiser: Appraiser, options: list[PolicyOption], settings: Settings) -> None:
        self.appraiser, self.trial, self.options, self.settings = appraiser, appraiser.trial, options, settings
        budgets, mixes = list(dict.fromkeys(option.budget for option in options)), appraiser.mixes
        self.mixes = {budget: mixes.best(budget) for budget in budgets}
        self.alone = {budget: [mixes.alone(arm, budget) for arm in range(len(self.trial.arms))] for budget in budgets}
        self.worths = self.trial.moments((option.policy for option in options), WORTH, "wins")
        self._thrifty = cache(self._paying_with_less)

    def _together(self, policies: Iterable[Policy], amount: int = WORTH) -> list[Estimate]:
        return simultaneous(self.trial.moments(policies, amount), self.settings)

    def _at(self, policies: Iterable[Policy], amount: int, critical: float) -> list[Estimate]:
        moments = self.trial.moments(policies, amount, "errors")
        return moments.estimates(np.eye(len(moments.exact)), self.settings, critical)

    def _candidates(self, budgets: list[Budget], policies: list[Policy], critical: float) -> list[Candidate]:
        worths, gains = (self._at(policies, amount, critical) for amount in (WORTH, GAIN))
        guardrails = [
            [Guardrail(outcome, limit, change) for change in self._together(policies, FIRST_GUARDRAIL + place)]
            for place, (outcome, limit) in enumerate(self.trial.terms.guardrails.items())
        ]
        return [
            Candidate(
                model=None,
                merit=policy.exact[WORTH],
                worth=worth,
                gain=gain,
                cost=float(policy.exact[COST]),
                shares=policy.shares.tolist(),
                pays=above_zero(worth),
                loses=below_zero(worth),
                budget=budget,
                guardrails=own,
            )
            for budget, policy, worth, gain, *own in zip(budgets, policies, worths, gains, *guardrails, strict=True)
        ]

    def lead_criticals(self) -> list[float]:
        leads = self.trial.moments(map(self.lead_policy, self.options), WORTH)
        return [joint_critical(leads, self.settings)] * len(self.options)

    def lead_policy(self, option: PolicyOption) -> Policy:
        return option.policy - option.untargeted

    @cached_property
    def _models(self) -> list[Candidate]:
        budgets, policies = [option.budget for option in self.options], [option.policy for option in self.options]
        found, models = self._candidates(budgets, policies, joint_critical(self.worths, self.settings)), []
        for candidate, option, critical in zip(found, self.options, self.lead_criticals(), strict=True):
            lead = self.lead_policy(option)
            worth, gain = (self.trial.estimate(lead, amount, critical) for amount in (WORTH, GAIN))
            models.append(replace(candidate, model=option.model, margin=option.margin, lead=worth, lead_in_gain=gain))
        return models

    @cached_property
    def _mixes(self) -> dict[Budget, Candidate]:
        """The mix that is used was picked among the arms, so it must clear the margin at which they all hold."""
        arms = self.trial.moments((policy for arms in self.alone.values() for policy in arms), WORTH)
        found = self._candidates(list(self.mixes), list(self.mixes.values()), joint_critical(arms, self.settings))
        return dict(zip(self.mixes, found, strict=True))

    def evidence(self, budgets: Sequence[Budget]) -> Evidence:
        """Among some of the budgets, in rising order."""
        places = [place for budget in budgets for place, option in enumerate(self.options) if option.budget == budget]
        policies, models = [self.options[place].policy for place in places], [self._models[place] for place in places]
        mix = max((self._mixes[budget] for budget in budgets), key=Candidate.standing)
        over_mix = self._together(policy - self.mixes[mix.budget] for policy in policies)
        models = [replace(model, over_mix=lead) for model, lead in zip(models, over_mix, strict=True)]
        if reigning := [at for at, model in enumerate(models) if model.model == self.trial.terms.champion]:
            champion = policies[max(reigning, key=lambda at: models[at].standing())]
            leads = self._together(policy - champion for policy in policies)
            models = [replace(model, over_champion=lead) for model, lead in zip(models, leads, strict=True)]
        rivals = [place for place in places if self.options[place].model != self.trial.terms.champion] or places
        return Evidence(
            models,
            mix,
            self._contenders,
            lambda leader: self._all_lose(leader, budgets),
            self.lead_after_selection([self.options[place] for place in rivals]),
            lambda: self._thrifty(budgets[-1]),
        )

    def lead_after_selection(self, options: list[PolicyOption]) -> float | None:
        exact, changes = (
            np.array([[getattr(policy, part)[WORTH] for policy in (one.policy, one.untargeted)] for one in options])
            for part in ("exact", "changes")
        )
        own, untargeted = (self.trial.bootstrap.left_out(exact[:, side], changes[:, side]) for side in (0, 1))
        return lead_after_selection(exact[:, 0] - exact[:, 1], own, own - untargeted)

    def _contenders(self, leader: Candidate) -> list[str]:
        rivals = [option for option in self.options if option.budget == leader.budget]
        close = contenders(self.trial.moments((option.policy for option in rivals), WORTH), self.settings)
        return [rivals[place].model for place in sorted(close, key=lambda place: -rivals[place].policy.exact[WORTH])]

    def _all_lose(self, leader: Candidate, budgets: Sequence[Budget]) -> bool:
        """Every arm at random, and so every mix of them, and the leader's policy."""
        arms = [policy for budget in budgets for policy in self.alone[budget]]
        if not all(map(below_zero, self._at(arms, WORTH, self.settings.quantile(self.trial.bootstrap.degrees)))):
            return False
        if sum(leader.shares) >= TOP_TENTH * (1 - 1e-9):
            return leader.loses
        # A policy that treats few or no one cannot be shown to lose, so the model is judged by those it likes best.
        tenth = self.appraiser.top_tenth(str(leader.model))
        return below_zero(self.trial.estimate(tenth, WORTH, joint_critical(self.worths, self.settings)))

    def _paying_with_less(self, budget: Budget) -> str | None:
        """The best model that is shown to pay on a part of the budget, or else of what it would like to spend."""
        appraiser, models = self.appraiser, list(dict.fromkeys(option.model for option in self.options))
        if not (budget or self.trial.terms.allocates):
            return None

        def smaller(model: str) -> list[Policy]:
            paths = appraiser.paths(model)
            whole = budget or float(paths[0].load[-1])
            return appraiser.policies(paths, appraiser.stops(paths, [part * whole for part in PARTS_OF_A_BUDGET]))

        worths = self._together(policy for model in models for policy in smaller(model))
        paying = [(worth.value, place) for place, worth in enumerate(worths) if above_zero(worth)]
        return models[max(paying)[1] // len(PARTS_OF_A_BUDGET)] if paying else None

"""Models' allocations on one holdout: gains, paired differences, curves and the verdict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from upliftstudy.errors import InputError
from upliftstudy.holdout.goals import above_zero
from upliftstudy.holdout.policy.panel import Measured, Panel, standard_errors
from upliftstudy.holdout.policy.path import Margin
from upliftstudy.holdout.policy.policies import Appraiser, Budget, Policy, Trace
from upliftstudy.holdout.policy.trial import Trial
from upliftstudy.holdout.policy.verdict import Judge, Option, Verdict
from upliftstudy.inference.arrays import Floats
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.predictions.nuisances import Fitted
from upliftstudy.predictions.overlap import lacks_overlap
from upliftstudy.predictions.predictions import Wording
from upliftstudy.progress import progress
from upliftstudy.spec.allocation import UNTARGETED

FEW_POSITIVE = 0.25
MAX_OPTIONS = 1000


@dataclass(frozen=True)
class Figures:
    gain: Estimate
    profit: Estimate | None

    @property
    def worth(self) -> Estimate:
        return self.profit or self.gain


@dataclass(frozen=True)
class Outcome:
    """Of one policy, for each person in the whole population."""

    figures: Figures
    spend: float
    shares: list[float]


@dataclass(frozen=True)
class Allocated:
    labels: Wording
    models: list[str]
    budgets: list[Budget]
    """Those that were asked for. With a value, the tables also hold the budget None."""
    value: float | None
    outcomes: dict[Option, Outcome]
    everyone: dict[Option, Outcome]
    margins: dict[Option, Margin]
    differences: dict[tuple[str, str, Budget], Figures]
    traces: dict[str, Trace]
    half_widths: dict[str, Floats]
    """Of the pointwise interval about each trace's gain."""
    verdict: Verdict
    by_budget: dict[Budget, Verdict]
    mean_effects: list[float]
    mean_costs: list[float]
    settings: Settings
    rows: int
    units: int
    folds: int
    fitted: Fitted | None
    warnings: list[str]

    @property
    def control(self) -> str:
        return self.labels.arms[0]

    @property
    def arms(self) -> list[str]:
        return list(self.labels.arms[1:])


def allocate_models(
    trial: Trial, scores: Mapping[str, Floats], budgets: Sequence[float], value: float | None, settings: Settings
) -> Allocated:
    if (options := len(scores) * len(budgets)) > MAX_OPTIONS:
        raise InputError(f"models times budgets may be at most {MAX_OPTIONS:,}; got {options:,}.")
    appraiser, critical = Appraiser(trial, budgets, value, settings), settings.quantile(trial.degrees)
    asked: list[Budget] = [*budgets] or [None]

    def figures(panel: Panel, place: int, baseline: int | None = None) -> Figures:
        profit = panel.measure(place, baseline, value).estimate(critical) if value else None
        return Figures(panel.measure(place, baseline).estimate(critical), profit)

    def outcome(policy: Policy, found: Figures) -> Outcome:
        return Outcome(found, policy.spend, policy.shares.tolist())

    own: dict[Option, Policy] = {}
    leads: dict[Option, Measured] = {}
    differences: dict[tuple[str, str, Budget], Figures] = {}
    outcomes, margins, traces = {}, {}, {}
    with progress("Allocating", len(scores)) as advance:
        for model, predicted in scores.items():
            appraisal = appraiser.appraise(predicted)
            traces[model] = appraisal.trace
            for stop, budget in enumerate(appraiser.budgets):
                policy, names = appraisal.own[stop], list(appraisal.baselines)
                panel = Panel(trial, [policy, *(baseline[stop] for baseline in appraisal.baselines.values())])
                outcomes[model, budget] = outcome(policy, figures(panel, 0))
                margins[model, budget] = appraisal.margins[stop]
                if budget in asked:
                    own[model, budget], leads[model, budget] = policy, panel.measure(0, names.index(UNTARGETED) + 1)
                    differences |= {(model, name, budget): figures(panel, 0, at + 1) for at, name in enumerate(names)}
            del appraisal
            advance(1)
    arms = {
        (arm, budget): policy
        for arm, policies in zip(trial.arms, appraiser.everyone.values(), strict=True)
        for budget, policy in zip(appraiser.budgets, policies, strict=True)
        if budget in asked
    }
    judge = Judge(trial, own, arms, leads, value, settings)
    place = {option: index for index, option in enumerate(own)}
    differences |= {
        (model, other, budget): figures(judge.panel, place[model, budget], place[other, budget])
        for budget in asked
        for model, other in combinations(scores, 2)
    }
    everyone = {
        option: outcome(policy, figures(judge.panel, index))
        for index, (option, policy) in enumerate(arms.items(), len(own))
    }

    half_widths = {model: critical * standard_errors(trial, one.variance, one.floor) for model, one in traces.items()}

    def pays_on_the_way(model: str, cap: float) -> bool:
        """Scores on the wrong scale stop at the wrong spend, but may still order the moves well."""
        trace, least = traces[model], traces[model].gain - half_widths[model]
        return bool(((value * least - trace.spend if value else least) > 0)[trace.spend <= cap].any())

    def decide(among: list[Budget]) -> Verdict:
        """A budget is a cap, so a model that stops short of it at a profit is a reason not to give up."""
        verdict, cap = judge.decide(among), max(budget or 0 for budget in among)
        if lacks_overlap(trial.fitted, len(trial.residual)):
            return replace(verdict, action="undecided", withheld=True)
        within = [model for model in scores if value and 0 < outcomes[model, None].spend < cap]
        paying = [model for model in within if above_zero(outcomes[model, None].figures.worth)]
        thrifty = max(paying, key=lambda model: outcomes[model, None].figures.worth.value or 0, default=None)
        worth_a_look = thrifty or any(pays_on_the_way(model, cap or np.inf) for model in scores)
        action = "undecided" if worth_a_look and verdict.action == "treat_none" else verdict.action
        return replace(verdict, action=action, thrifty=thrifty)

    verdict, folds = decide(asked), [people for _, people in trial.folds]
    return Allocated(
        trial.labels,
        list(scores),
        asked,
        value,
        outcomes,
        everyone,
        margins,
        differences,
        traces,
        half_widths,
        verdict,
        {budget: decide([budget]) if len(asked) > 1 else verdict for budget in asked},
        [sum(float(people.mean_effects[arm]) for people in folds) / len(folds) for arm in range(len(trial.arms))],
        [sum(float(people.mean_costs[arm]) for people in folds) / len(folds) for arm in range(len(trial.arms))],
        settings,
        len(trial.residual),
        trial.units,
        len(folds),
        trial.fitted,
        [
            *trial.warnings,
            *_warnings(trial, budgets, list(leads.values()), critical),
            *_sign_warnings(scores, everyone),
        ],
    )


def _sign_warnings(scores: Mapping[str, Floats], everyone: Mapping[Option, Outcome]) -> Iterator[str]:
    helping = (arm for (arm, _), outcome in everyone.items() if above_zero(outcome.figures.gain))
    if all(np.mean(one > 0) < FEW_POSITIVE for one in scores.values()) and (arm := next(helping, None)):
        yield (
            f'The scores say that few are helped, yet "{arm}" clearly helps on average. If a low score means '
            "that an arm helps, add --flip-scores."
        )


def _warnings(trial: Trial, budgets: Sequence[float], leads: list[Measured], critical: float) -> list[str]:
    warnings, dearest = [], float(trial.people.mass @ trial.people.costs.max(axis=1))
    if ample := [budget for budget in budgets if budget > dearest * (1 + 1e-9)]:
        warnings.append(
            f"A budget of {min(ample):g} limits nothing: the dearest arm for everyone costs {dearest:.3g}. A budget is "
            "the mean cost a person, so divide a total by the number of people."
        )
    if all(lead.below_zero(critical) for lead in leads):
        warnings.append(
            "Every model is clearly worse than its own shares given at random. If less of the outcome is better, add "
            "--minimize. If a low score means that an arm helps, add --flip-scores."
        )
    return warnings

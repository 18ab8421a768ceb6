"""Models' allocations on one holdout: gains, paired differences, curves and the decision."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from upliftstudy.assumptions import Assessments
from upliftstudy.errors import InputError
from upliftstudy.holdout.decision import Decision, Evidence, decide
from upliftstudy.holdout.diagnostics import budget_warnings, sign_warnings, trial_warnings
from upliftstudy.holdout.judgement import DOUBTED, Judgement, about, judge
from upliftstudy.holdout.policy.evidence import PolicyContrasts
from upliftstudy.holdout.policy.policies import Appraiser, Budget, PolicyOption
from upliftstudy.holdout.policy.trial import COST, GAIN, WORTH, Policy, Trial
from upliftstudy.holdout.terms import Terms
from upliftstudy.inference.arrays import Floats
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.predictions.predictions import Predictions
from upliftstudy.progress import progress
from upliftstudy.spec.allocation import BEST_MIX, EVERYONE, ONLY, UNTARGETED

MAX_OPTIONS = 1000


@dataclass(frozen=True)
class Returns:
    """Of a policy, or of one less another, for each person in the whole population. Each interval holds on its own."""

    gain: Estimate
    worth: Estimate
    cost: float
    shares: list[float]

    @classmethod
    def of(cls, policy: Policy, trial: Trial) -> "Returns":
        gain, worth = (trial.estimate(policy, amount) for amount in (GAIN, WORTH))
        return cls(gain, worth, float(policy.exact[COST]), policy.shares.tolist())


@dataclass(frozen=True, kw_only=True)
class ModelAllocation(Judgement):
    """All that `allocate` found."""

    budgets: list[Budget]
    """Those that were asked for. With a value, `returns` also holds the budget None."""
    returns: dict[tuple[str, Budget], Returns]
    at_random: dict[tuple[str, Budget], Returns]
    """Of each arm alone, and of the best mix."""
    differences: dict[tuple[str, str, Budget], Returns]
    by_budget: dict[Budget, Decision]
    everyone: Floats
    """Amounts × arms: what giving an arm to everyone brings."""


def allocate_models(predictions: Predictions, terms: Terms, settings: Settings) -> ModelAllocation:
    if (options := len(predictions.scores) * len(terms.budgets)) > MAX_OPTIONS:
        raise InputError(f"models times budgets may be at most {MAX_OPTIONS:,}; got {options:,}.")

    def kernel(holdout: Predictions, assumptions: Assessments, of_verdict: Settings) -> ModelAllocation:
        return _allocate(Trial(holdout, terms, settings, DOUBTED * bool(assumptions.doubts)), assumptions, of_verdict)

    return judge(predictions, terms, settings, kernel)


def held_to(appraiser: Appraiser, arm: int, options: list[PolicyOption]) -> list[Policy]:
    """One model's policies if it may use only that arm."""
    if len(appraiser.trial.arms) == 1:
        return [option.policy for option in options]
    paths = appraiser.paths(options[0].model, arm)
    return appraiser.policies(paths, appraiser.stops(paths, [option.budget for option in options]))


def between_models(trial: Trial, policies: list[Policy]) -> list[Returns]:
    """Each pair once, in the order given."""
    each, (first, second) = np.eye(len(policies)), np.triu_indices(len(policies), 1)
    gains, worths = (
        trial.moments(policies, amount).estimates(each[first] - each[second], trial.settings)
        for amount in (GAIN, WORTH)
    )
    return [
        Returns(gain, worth, float(model.exact[COST] - other.exact[COST]), (model.shares - other.shares).tolist())
        for gain, worth, (model, other) in zip(gains, worths, combinations(policies, 2), strict=True)
    ]


def _allocate(trial: Trial, assumptions: Assessments, of_verdict: Settings) -> ModelAllocation:
    holdout, terms, appraiser = trial.holdout, trial.terms, Appraiser(trial)
    asked: list[Budget] = [*terms.budgets] or [None]
    budgets = [*asked, *([None] if terms.priced and terms.budgets else [])]
    options: dict[tuple[str, Budget], PolicyOption] = {}
    differences, traces = {}, {}
    with progress("Allocating", len(holdout.scores)) as advance:
        for model in holdout.scores:
            paths = appraiser.paths(model)
            own, traces[model] = appraiser.options(model, paths, budgets), appraiser.trace(model, paths, budgets)
            del paths
            options |= {(model, option.budget): option for option in own}
            own = own[: len(asked)]
            for option in own:
                differences[model, UNTARGETED, option.budget] = Returns.of(option.policy - option.untargeted, trial)
            for arm, name in enumerate(trial.arms):
                for option, held in zip(own, held_to(appraiser, arm, own), strict=True):
                    differences[model, ONLY + name, option.budget] = Returns.of(option.policy - held, trial)
            advance(1)
    contrasts = PolicyContrasts(
        appraiser, [option for option in options.values() if option.budget in asked], of_verdict
    )
    at_random = {}
    for budget in asked:
        policies = {model: options[model, budget].policy for model in holdout.scores}
        mixes = dict(zip((EVERYONE + arm for arm in trial.arms), contrasts.alone[budget], strict=True))
        for name, mix in (mixes | {BEST_MIX: contrasts.mixes[budget]}).items():
            at_random[name, budget] = Returns.of(mix, trial)
            differences |= {(model, name, budget): Returns.of(own - mix, trial) for model, own in policies.items()}
        pairs = zip(combinations(policies, 2), between_models(trial, list(policies.values())), strict=True)
        differences |= {(*pair, budget): difference for pair, difference in pairs}

    def decided(evidence: Evidence) -> Decision:
        return decide(evidence, terms.champion, assumptions, len(holdout.sample))

    decision = decided(contrasts.evidence(sorted(terms.budgets) or asked))
    leads = [found.gain for (_, baseline, _), found in differences.items() if baseline == UNTARGETED]
    gains = [(name.removeprefix(EVERYONE), own.gain) for (name, _), own in at_random.items() if name != BEST_MIX]
    return ModelAllocation(
        **about(holdout, terms, trial.settings, options.values()),
        decision=decision,
        traces=traces,
        warnings=[*trial_warnings(holdout), *budget_warnings(trial), *sign_warnings(holdout, leads, gains)],
        budgets=asked,
        returns={key: Returns.of(option.policy, trial) for key, option in options.items()},
        at_random=at_random,
        differences=differences,
        by_budget={budget: decided(contrasts.evidence([budget])) if asked[1:] else decision for budget in asked},
        everyone=appraiser.mixes.means,
    )

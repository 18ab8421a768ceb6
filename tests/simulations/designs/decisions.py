"""The actions of `compare` and `allocate`. To save time, only what the action rests on is resampled."""

from functools import partial

import numpy as np

from tests.holdout.policy.oracles import trial_of
from tests.simulations.harness import Rate, Simulation
from upliftstudy.assumptions import Assessments
from upliftstudy.holdout.bootstrap import left_out, resample
from upliftstudy.holdout.decision import above_zero, below_zero, decide
from upliftstudy.holdout.goals import BudgetGoal, RankingGoal, ThresholdGoal
from upliftstudy.holdout.policy.evidence import PolicyContrasts
from upliftstudy.holdout.policy.policies import Appraiser
from upliftstudy.holdout.policy.trial import Trial
from upliftstudy.holdout.ranking.evidence import TOP_PERCENTS, ranking_evidence
from upliftstudy.holdout.ranking.resampled_metrics import lead_of, resampled_metrics
from upliftstudy.holdout.terms import Terms
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.catalog import column_of
from upliftstudy.metrics.sample import Sample
from upliftstudy.predictions.predictions import OtherColumns, Outcome, Predictions

TITLE, ORDER = "Decisions", 52

SETTINGS = Settings("bootstrap", replicates=200)
LIMIT, CLEAR = 0.035, 0.9


def trial(random, effect, rows=3000, rate=0.2, noises=(0,), unsubscribes=None):
    """`effect` is a function of x, which is uniform. Each model's score is x plus so much noise."""
    x, treated = random.random(rows), random.random(rows) < 0.5
    outcome = random.random(rows) < rate + treated * effect(x)
    scores = {f"m{place}": x + noise * random.standard_normal(rows) for place, noise in enumerate(noises)}
    left = (
        {} if unsubscribes is None else {"left": Outcome(1.0 * (random.random(rows) < 0.02 + treated * unsubscribes))}
    )
    return Predictions(scores, Sample(treated, outcome * 1.0), other=OtherColumns(left))


def on_policy(holdout, goal, **terms):
    terms = Terms((30,), **terms)
    goal = goal(holdout, terms)
    evidence = goal.contrasts(Appraiser(Trial(holdout, terms, SETTINGS)), SETTINGS).evidence([goal.budget])
    return decide(evidence, terms.champion, Assessments(), len(holdout.sample))


def on_ranking(holdout):
    """The decision, and the intervals that claims would get: of the uplift at 30%, and of leads over chance."""
    goal = RankingGoal(holdout, Terms())
    tops = [column_of("uplift_at_P", holdout.adjustment, percent) for percent in TOP_PERCENTS]
    kernels = [resampled_metrics(holdout, list(holdout.scores), [column_of("auuc_gain", holdout.adjustment), *tops])]
    moments = resample(holdout, kernels, SETTINGS.replicates, 0)
    evidence = ranking_evidence(goal, 1, moments, left_out(holdout, kernels), SETTINGS)
    claimed = tops[1].name, lead_of(tops[1].name), lead_of(goal.metric)
    first = np.eye(len(holdout.scores))[0]
    return decide(evidence, None, Assessments(), 0), [moments[name].estimate(first, SETTINGS) for name in claimed]


def at_a_loss(random):
    holdout = trial(random, lambda x: 0.19 + 0.4 * (x - 0.85))
    return [on_policy(holdout, BudgetGoal, value=1, costs=(0.2,)).action == "ship"]


def pays_a_little(random):
    # The top 30% gain 0.05 more than they cost, and the rest less.
    holdout = trial(random, lambda x: 0.15 * (x > 0.7), noises=(0,))
    return [
        [on_policy(holdout, goal, value=1, costs=(0.1,)).action == "treat_none" for goal in (BudgetGoal, ThresholdGoal)]
    ]


def harms_everyone(random):
    action = on_ranking(trial(random, lambda x: -0.2 - 0.3 * (1 - x), rows=4000, rate=0.6))[0].action
    return [action == "ship", action == "treat_none"]


def a_mix_is_best(random, rows=6000):
    arm = random.integers(3, size=rows)
    outcome = random.random(rows) < 0.2 + np.array([0, 0.05, 0.2])[arm]
    scores = {"useless": np.array([0.05, 0.2]) * random.lognormal(0, 0.5, (rows, 2))}
    appraiser = Appraiser(trial_of(arm, outcome * 1.0, [1, 10], scores))
    options = appraiser.options("useless", appraiser.paths("useless"), [2.5])
    action = decide(PolicyContrasts(appraiser, options, SETTINGS).evidence([2.5]), None, Assessments(), rows).action
    return [action == "ship", action == "treat_all"]


def clear_case(random):
    holdout = trial(random, lambda x: 0.5 * x - 0.1)
    return [[on_policy(holdout, goal, value=1, costs=(0.15,)).action == "ship" for goal in (BudgetGoal, ThresholdGoal)]]


def useless_models(random):
    action = on_policy(trial(random, lambda x: 0.05, noises=(99,) * 4), ThresholdGoal, value=1, costs=(0.05,)).action
    return [[action == wrong for wrong in ("ship", "treat_all", "treat_none")]]


def equal_challenger(random, noise=0.2):
    holdout = trial(random, lambda x: 0.5 * x - 0.1, noises=(noise, noise))
    return [on_policy(holdout, BudgetGoal, champion="m0").action == "ship"]


def guardrail_just_broken(random):
    holdout = trial(random, lambda x: 0.5 * x - 0.1, unsubscribes=0.0101)
    return [on_policy(holdout, BudgetGoal, guardrails={"left": 0.003}).leader.keeps_guardrails]


def deployed_at_break_even(random):
    holdout = trial(random, lambda x: 0.2 * x)
    return [on_policy(holdout, ThresholdGoal, value=1, costs=(0.15,), cutoff=0.5, champion="m0").action == "keep"]


def revenue(random, share, rows=4000, cluster_size=1, weighted=False, lift=0.0):
    """A tenth buy, for a lognormal amount."""
    cluster = np.arange(rows) // cluster_size
    treated, level = (random.random(cluster[-1] + 1)[cluster] < share), random.lognormal(0, 0.3, cluster[-1] + 1)
    x = random.random(rows)
    outcome = (random.random(rows) < 0.1 + treated * lift * x) * level[cluster] * random.lognormal(0, 1, rows)
    sample = Sample(treated, outcome, weight=random.lognormal(0, 0.5, rows) if weighted else None)
    return Predictions({"m": x}, sample, clusters=cluster if cluster_size > 1 else None)


def no_effect_on_revenue(random, **design):
    holdout = revenue(random, **design)
    ranked, claims = on_ranking(holdout)
    actions = ranked.action, on_policy(holdout, BudgetGoal).action
    wrong = [[action == taken for taken in ("ship", "treat_all", "treat_none")] for action in actions]
    return [wrong, [(above_zero(claim), below_zero(claim)) for claim in claims]]


def balanced_power(random):
    holdout = revenue(random, 0.5, lift=0.14)
    top, sample = holdout.scores["m"] > np.quantile(holdout.scores["m"], 0.7), holdout.sample
    arms = [sample.outcome[top & (sample.treated == arm)] for arm in (True, False)]
    plain = (arms[0].mean() - arms[1].mean()) / np.sqrt(sum(arm.var(ddof=1) / len(arm) for arm in arms))
    return [above_zero(on_ranking(holdout)[1][0]), plain > 1.96]


SHIPS = Rate("`ship`", LIMIT)
ON_REVENUE = [Rate("the commonest wrong action", LIMIT), Rate("the worst of three claims passes, a side", LIMIT)]
SIMULATIONS = [
    Simulation("A good ranker whose top 30% gain 0.19 at a cost of 0.20", at_a_loss, [SHIPS], quick=60),
    Simulation(
        "The model pays 0.015 a person, and treating all loses", pays_a_little, [Rate("`treat_none`", LIMIT)], 30
    ),
    Simulation(
        "Treatment harms all, some less", harms_everyone, [SHIPS, Rate("`treat_none`", CLEAR, power=True)], quick=30
    ),
    Simulation(
        "A useless model; arms cost 1 and 10, and gain 0.05 and 0.20",
        a_mix_is_best,
        [SHIPS, Rate("`treat_all`, with the best mix", CLEAR, power=True)],
        quick=30,
    ),
    Simulation("A model that clearly pays", clear_case, [Rate("`ship`", CLEAR, power=True)], quick=20),
    Simulation(
        "Four useless models choose cutoffs; treatment breaks even",
        useless_models,
        [Rate("the commonest wrong action", LIMIT)],
    ),
    Simulation("An equal challenger", equal_challenger, [SHIPS], quick=40),
    Simulation("The same, if they differ on about ten people", partial(equal_challenger, noise=0.003), [SHIPS], 40),
    Simulation("A guardrail that is just broken", guardrail_just_broken, [Rate("it is shown to be kept", LIMIT)], 60),
    Simulation("A deployed cutoff that breaks even", deployed_at_break_even, [Rate("`keep`", LIMIT)]),
    Simulation("Lognormal revenue, no effect, 50% treated", partial(no_effect_on_revenue, share=0.5), ON_REVENUE),
    Simulation("The same, 85% treated", partial(no_effect_on_revenue, share=0.85), ON_REVENUE, quick=60),
    Simulation("The same, 95% treated", partial(no_effect_on_revenue, share=0.95), ON_REVENUE),
    Simulation(
        "The same, 85% treated, with weights and 400 clusters",
        partial(no_effect_on_revenue, share=0.85, cluster_size=10, weighted=True),
        ON_REVENUE,
    ),
    Simulation(
        "Lognormal revenue, a real effect, 50% treated",
        balanced_power,
        [Rate("a claim on the uplift at 30% passes", power=True), Rate("the same, by a plain z test", power=True)],
    ),
]

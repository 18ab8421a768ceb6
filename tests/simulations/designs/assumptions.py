"""Claims on tables whose assumptions fail. Each trial makes a result table and checks a spec on it."""

from functools import partial

import numpy as np
import polars as pl
import scipy.signal

import upliftstudy
from tests.helpers import A_OVER_B, claim, spec
from tests.simulations.harness import Rate, Simulation

TITLE, ORDER = "Assumptions on tables", 15

FALSE_PASS = Rate("a false claim passes", 0.035)
GAIN = {"kind": "selector_gain", "selector": "qini", "objective": "policy_value"}
INDEPENDENT, AT_RANDOM = {"assume": ["independent_units"]}, {"assume": ["failures_at_random"]}
PEOPLE = 200


def wrongly(name):
    return Rate(name, 0.035, known_to_fail=True)


def table_of(axes, **columns):
    """A row for each cell of arrays that have these axes. Models are named a, b and so on."""
    keys = dict(zip(axes, np.indices(next(iter(columns.values())).shape).reshape(len(axes), -1), strict=True))
    keys["model"] = np.array(list("abcdef"))[keys["model"]]
    return pl.DataFrame(keys | {name: values.ravel() for name, values in columns.items()})


def passes(table, *claims, **fields):
    named = [one | {"id": f"c{place}"} for place, one in enumerate(claims)]
    return [verdict == "pass" for verdict in upliftstudy.check(spec(*named, **fields), table).tidy()["verdict"]]


def equal_models(random):
    """Six equal models on ten data sets. A model's luck with some people shows in both metrics, in every repeat."""
    luck = random.standard_normal((2, 10, 6, 1))
    qini, value = luck + random.standard_normal((2, 2, 10, 6, 3))
    table = table_of(["people", "instance", "model", "repeat"], qini=qini, policy_value=value)
    table = table.with_columns(stage=pl.col("people").replace_strict({0: "evaluate", 1: "select"}))
    rotated = partial(claim, GAIN, where={"people": 0})
    return passes(table, rotated(), claim(GAIN), rotated(about="sample"), metrics={"policy_value": "higher"})


def splits_of_one_sample(random, share):
    """Each of ten splits' mean, by model, over a random share of the same people."""
    gains = random.standard_normal((PEOPLE, 2))
    return gains[random.random((10, PEOPLE)).argsort()[:, : round(share * PEOPLE)]].mean(axis=1)


def dependent_instances(random):
    table = table_of(["instance", "model"], qini=splits_of_one_sample(random, 0.8)).with_columns(dependent=True)
    return passes(table, claim(A_OVER_B), claim(A_OVER_B, **INDEPENDENT))


def seeds_as_instances(random):
    table = table_of(["seed", "model"], qini=splits_of_one_sample(random, 0.3))
    return passes(table, claim(A_OVER_B), claim(A_OVER_B, **INDEPENDENT), data={"columns": {"instance": "seed"}})


def published_splits(random):
    values, published = splits_of_one_sample(random, 0.3), partial(claim, A_OVER_B, unit="published")
    cells = [f"{mean:.4f} ± {sd:.4f}" for mean, sd in zip(values.mean(axis=0), values.std(axis=0, ddof=1), strict=True)]
    table = pl.DataFrame({"model": ["a", "b"], "qini": cells})
    return passes(table, published(), published(**INDEPENDENT), data={"summaries": {"spread": "sd", "n": 10}})


def numbered_folds(random):
    gains = random.standard_normal((PEOPLE, 2))
    folds = gains[random.random((10, PEOPLE)).argsort().reshape(50, -1)].mean(axis=1)
    as_splits = partial(claim, A_OVER_B, unit="split")
    return passes(table_of(["fold", "model"], qini=folds), as_splits(), as_splits(**INDEPENDENT))


def one_fixed_split(random):
    """Model a is refitted with ten seeds, and b has no randomness. Both are judged on the same people each time."""
    values = random.standard_normal(2) + 0.7 * random.standard_normal((10, 2)) * [1, 0]
    as_splits = partial(claim, A_OVER_B, unit="split", interval={"test_share": 0.3})
    return passes(table_of(["repeat", "model"], qini=values), as_splits(), as_splits(**INDEPENDENT))


def drifting_lead(random):
    """Each month's lead keeps half of the last month's."""
    leads = scipy.signal.lfilter([1], [1, -0.5], random.standard_normal(44))[-24:]
    table = table_of(["instance", "model"], qini=np.column_stack([leads, np.zeros(24)]) + random.random((24, 1)))
    return passes(table, claim(A_OVER_B))


def without(table, lost, random):
    """Model a's runs are lost in one of the three ways that a table can show it."""
    lost, metric = pl.Series(lost.ravel()), table.columns[-1]
    ways = (
        lambda: table.with_columns(status=pl.when(lost).then(pl.lit("error")).otherwise(pl.lit("ok"))),
        lambda: table.with_columns(pl.when(~lost).then(metric)),
        lambda: table.filter(~lost),
    )
    return ways[random.integers(3)]()


def worst_fifth_lost(random, instances=30, folds=1, models=2, shape="normal", statistic=A_OVER_B, vouched=False):
    """All the models are equal in the mean, and model a loses the fifth of its runs in which it trails b most."""
    size, metric, lost = (instances, folds, models), statistic["metric"], np.zeros((instances, folds, models), bool)
    level, noise = random.standard_normal((instances, 1, 1)), random.standard_normal(size)
    if shape == "unstable":
        noise = np.concatenate([1 - random.standard_exponential((*size[:2], 1)), 0.1 * noise[..., 1:]], axis=-1)
    lead = noise[..., 0] - noise[..., 1]
    lost[..., 0] = lead < np.quantile(lead, 0.2)
    values = np.exp(level / 2 - noise) if metric == "sqrt_pehe" else level + noise
    table = without(table_of(["instance", "fold", "model"], **{metric: values}), lost, random)
    expect = {"below": (models + 1) / 2} if statistic["kind"] == "rank" else {"above": 0}
    declared = claim(statistic, expect=expect)
    return passes(table, declared, *[declared | AT_RANDOM] * vouched)


def lost_at_random(random, lead=0.85, shares=(0, 0.03, 0.1)):
    """The same study, once for each share of model a's runs that fail."""
    values = random.standard_normal((30, 1)) + random.standard_normal((30, 2)) + [lead, 0]
    chances = np.column_stack([random.random(30), np.ones(30)])
    copies = np.stack([np.where(chances < share, np.nan, values) for share in shares])
    claims = [claim(A_OVER_B, where={"copy": place}) for place in range(len(shares))]
    return passes(table_of(["copy", "instance", "model"], qini=copies), *claims, claims[-1] | AT_RANDOM)


OF_A = {"metric": "qini", "model": "a"}
SIMULATIONS = [
    Simulation(
        "A selector's gain where no model is better, 10 data sets",
        equal_models,
        [
            Rate("passes, judged on the people who chose", 0.035),
            Rate("passes, judged on other people", 0.035),
            wrongly("passes as `about: sample`, which says nothing of other people"),
        ],
        quick=30,
    ),
    Simulation(
        "Ten `dependent` instances that each judge 80% of one sample",
        dependent_instances,
        [FALSE_PASS, wrongly("the same, wrongly vouched for")],
        quick=30,
    ),
    Simulation(
        "Ten splits of 30% of one sample, as instances named `seed`",
        seeds_as_instances,
        [FALSE_PASS, wrongly("the same, wrongly vouched for")],
    ),
    Simulation(
        "The same splits, printed as mean ± sd",
        published_splits,
        [FALSE_PASS, wrongly("the same, wrongly vouched for")],
    ),
    Simulation(
        "Ten 5-fold cross-validations, numbered as 50 folds",
        numbered_folds,
        [FALSE_PASS, wrongly("the same, wrongly vouched for")],
    ),
    Simulation(
        "Ten seeds on one fixed split, against a model with no randomness",
        one_fixed_split,
        [FALSE_PASS, wrongly("the same, wrongly vouched for")],
    ),
    Simulation("24 monthly backtests whose leads correlate at 0.5, which no test sees", drifting_lead, [FALSE_PASS]),
    Simulation(
        "A model's worst fifth of 30 instances is lost, by status, empty cell or absent row",
        partial(worst_fifth_lost, vouched=True),
        [FALSE_PASS, wrongly("the same, wrongly vouched for")],
        quick=40,
    ),
    Simulation("Its worst fifth of 10 instances", partial(worst_fifth_lost, instances=10), [FALSE_PASS]),
    Simulation("Its worst fifth of the folds, 30 instances of 5", partial(worst_fifth_lost, folds=5), [FALSE_PASS]),
    Simulation(
        "The same, where it alone has a long tail of bad fits",
        partial(worst_fifth_lost, folds=5, shape="unstable"),
        [FALSE_PASS],
    ),
    Simulation(
        "Its worst fifth of 30 instances, where it alone has that tail",
        partial(worst_fifth_lost, shape="unstable"),
        [FALSE_PASS],
    ),
    Simulation(
        "Its worst fifth of 30 instances, on a lognormal `sqrt_pehe`",
        partial(worst_fifth_lost, statistic=A_OVER_B | {"metric": "sqrt_pehe"}),
        [FALSE_PASS],
    ),
    Simulation(
        "Its worst fifth of 30 instances, in its `rank` among four models",
        partial(worst_fifth_lost, models=4, statistic={"kind": "rank"} | OF_A),
        [FALSE_PASS],
    ),
    Simulation(
        "A true lead on 30 instances, whose runs fail at random",
        lost_at_random,
        [
            Rate("power, when none fails", power=True),
            Rate("power, when 3% fail", power=True),
            Rate("power, when 10% fail", power=True),
            Rate("power, when 10% fail and that is vouched for", power=True),
        ],
    ),
]

"""Splits of one sample. Two models see five features each of one trial, and are refitted on each split."""

from functools import partial

import numpy as np

from tests.simulations.harness import Rate, Simulation, misses
from upliftstudy.inference.interval import Settings
from upliftstudy.inference.location import mean_interval

TITLE, ORDER = "Splits of one sample of 1,000 people, with refitted models", 15

PEOPLE = 1000
FEATURES = 5


def folds(random, repeats, k):
    """The people whom each split judges."""
    return np.concatenate([random.permutation(PEOPLE).reshape(k, -1) for _ in range(repeats)])


def random_splits(random, count, share):
    return np.array([random.permutation(PEOPLE)[: round(share * PEOPLE)] for _ in range(count)])


def qini(score, t, y):
    """Of each row, for scores without ties."""
    order = np.argsort(-score, axis=1)
    t, y = (np.take_along_axis(column, order, axis=1) for column in (t, y))
    treated, control, won, lost = (np.cumsum(column, axis=1) for column in (t, 1 - t, t * y, (1 - t) * y))
    gain = np.where(treated * control > 0, won - lost * treated / np.maximum(control, 1), 0)
    return gain.mean(axis=1) - gain[:, -1] / (2 * t.shape[1]) - gain[:, -1] / 2


def refitted_scores(x, t, y, judged):
    """A linear T-learner, fitted on the people whom each split does not judge."""
    x, slopes = np.column_stack([np.ones(PEOPLE), x]), []
    for arm in (t, 1 - t):
        own = x * arm[:, None]
        held = own[judged].transpose(0, 2, 1)
        gram, moments = own.T @ x - held @ x[judged], (own.T @ y)[:, None] - held @ y[judged][..., None]
        slopes.append(np.linalg.solve(gram, moments))
    return (x[judged] @ (slopes[0] - slopes[1]))[..., 0]


def leads(random, design, effects):
    """The first model's lead in Qini and root PEHE on each split. With equal `effects` they are alike by symmetry."""
    x, t = random.standard_normal((2, PEOPLE, FEATURES)), 1.0 * (random.random(PEOPLE) < 0.5)
    effect = np.array(effects) @ np.tanh(x[:, :, 0])
    y, judged = 1.0 * (random.random(PEOPLE) < 0.35 + t * effect), design(random)
    scores = [refitted_scores(own, t, y, judged) for own in x]
    first, second = (qini(score, t[judged], y[judged]) for score in scores)
    errors = [np.sqrt(np.mean((score - effect[judged]) ** 2, axis=1)) for score in scores]
    return (first - second, errors[1] - errors[0]), judged.shape[1] / PEOPLE


def intervals(random, design, effects):
    by_metric, share = leads(random, design, effects)
    return [
        mean_interval(values, Settings(method, test_share=share, against_truth=truth)).bounds
        for values, truth in zip(by_metric, (False, True), strict=True)
        for method in ("refit_t", "corrected_t")
    ]


def equal_models(random, design):
    """Without a real effect, and with one."""
    found = [[misses(bounds, 0) for bounds in intervals(random, design, [effect] * 2)] for effect in (0, 0.15)]
    return list(zip(*found, strict=True))


def one_is_better(random, design):
    return [bounds[0] > 0 for bounds in intervals(random, design, [0.3, 0])]


def rates(qini_fails):
    return [
        Rate("a lead in `qini` misses, a side", 0.035),
        Rate("the same, by `corrected_t`", 0.035 if qini_fails else None, known_to_fail=qini_fails),
        Rate("a lead in `sqrt_pehe` misses, a side", 0.035),
        Rate("the same by `corrected_t`", 0.035, known_to_fail=True),
    ]


POWER = (
    "its lead in `qini` passes",
    "the same, by `corrected_t`",
    "its lead in `sqrt_pehe` passes",
    "the same by `corrected_t`",
)

SIMULATIONS = [
    Simulation(
        "Equal models, 5 folds", partial(equal_models, design=partial(folds, repeats=1, k=5)), rates(False), quick=200
    ),
    Simulation("The same, 10 × 10 folds", partial(equal_models, design=partial(folds, repeats=10, k=10)), rates(True)),
    Simulation(
        "The same, 30 random splits of 30%",
        partial(equal_models, design=partial(random_splits, count=30, share=0.3)),
        rates(True),
    ),
    Simulation(
        "Only one model sees the effect, 3 × 5 folds",
        partial(one_is_better, design=partial(folds, repeats=3, k=5)),
        [Rate(name, power=True) for name in POWER],
    ),
]

"""Generated trials with known effects. The paper describes its generators but does not give them; these are ours."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from scipy.optimize import brentq

from upliftstudy.bench.datasets.dataset import Dataset, LoadRequest
from upliftstudy.bench.instance import Instance, generator, numbered_features
from upliftstudy.errors import InputError
from upliftstudy.metrics.sample import Flags, Floats, Sample

Draw: TypeAlias = tuple[pl.DataFrame, Floats, Floats, Floats]
"""Features, outcome, true effect, and the mean outcome without treatment."""
Drawing: TypeAlias = Callable[[np.random.Generator, Flags, Mapping[str, Any]], Draw]
Generating: TypeAlias = Callable[[str, np.random.Generator, int, Mapping[str, Any]], Instance]

MAX_GENERATED_ROWS = 50_000_000
PANEL_NOISE = (0.1, 0.35, 0.6, 0.9, 1.3, 1.9, 3.0, 6.0)
GRADED_ERRORS = (0.25, 0.5, 0.8, 1.2, 2.0, 4.0)


def _logistic(values: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-values)))


def _within(options: Mapping[str, Any], name: str, low: float, high: float) -> float:
    if not low <= options[name] <= high:
        raise InputError(f"data.options.{name} must be from {low:g} to {high:g}; got {options[name]:g}.")
    return float(options[name])


def _synthetic(random: np.random.Generator, treated: Flags, _: Mapping[str, Any]) -> Draw:
    x = random.standard_normal((len(treated), 8))
    log_odds = -0.5 + 0.6 * x[:, 0] - 0.4 * x[:, 1] + 0.3 * x[:, 2] * x[:, 3]
    untreated = _logistic(log_odds)
    effect = _logistic(log_odds + 0.3 + 0.6 * x[:, 4] + 0.4 * x[:, 0]) - untreated
    outcome = random.random(len(treated)) < untreated + treated * effect
    return numbered_features(x), outcome.astype(np.float64), effect, untreated


def _revenue(random: np.random.Generator, treated: Flags, _: Mapping[str, Any]) -> Draw:
    x = random.standard_normal((len(treated), 10))
    log_spend = 2 + 0.4 * x[:, 0] + 0.3 * x[:, 1] - 0.2 * x[:, 2]
    lift = -0.1 + 0.4 * _logistic(1.5 * x[:, 3] + x[:, 0])
    spend = np.exp(log_spend + random.standard_normal(len(treated)))
    mean_spend = np.exp(log_spend + 0.5)
    return numbered_features(x), spend * (1 + treated * lift), lift * mean_spend, mean_spend


def _tail_sweep(random: np.random.Generator, treated: Flags, options: Mapping[str, Any]) -> Draw:
    """Eight scores of graded quality. `sigma` changes the shape of the outcome's noise and no draw."""
    sigma, correlated = _within(options, "sigma", 0, 3), _within(options, "correlated_error", 0, 1)
    baseline, heterogeneity, noise, *errors = random.standard_normal((3 + len(PANEL_NOISE), len(treated)))
    effect = 0.5 + 0.5 * heterogeneity
    if sigma > 0:
        spread = np.sqrt(np.expm1(sigma**2) * np.exp(sigma**2)) if options["unit_variance"] else sigma
        noise = (np.exp(sigma * noise) - np.exp(sigma**2 / 2)) / spread
    squared = (0.5 * baseline + noise) ** 2
    scatter = np.sqrt(1 - correlated + correlated * squared / squared.mean())
    panel = {f"score_{rank + 1}": effect + 0.5 * size * errors[rank] * scatter for rank, size in enumerate(PANEL_NOISE)}
    return pl.DataFrame(panel), 0.5 * baseline + treated * effect + noise, effect, 0.5 * baseline


def _uplift_or_response(random: np.random.Generator, treated: Flags, options: Mapping[str, Any]) -> Draw:
    """The binary trial with two perfect scores: each person's effect, and their chance of responding if treated."""
    _, outcome, effect, untreated = _synthetic(random, treated, options)
    return pl.DataFrame({"uplift": effect, "response": untreated + effect}), outcome, effect, untreated


def _randomized(draw: Drawing) -> Generating:
    def generate(label: str, random: np.random.Generator, rows: int, options: Mapping[str, Any]) -> Instance:
        share = _within(options, "treated_share", 0.01, 0.99)
        treated = random.random(rows) < share
        features, outcome, effect, untreated = draw(random, treated, options)
        sample = Sample(treated, outcome, np.full(rows, share), effect, untreated)
        return Instance(label, features, sample, "randomized")

    return generate


def _effect_sweep(label: str, random: np.random.Generator, rows: int, options: Mapping[str, Any]) -> Instance:
    """Six scores of graded error. No option changes a draw, so trials of one name are paired across studies.

    The effect, the untreated outcome and each score's error lie along directions of their own in ten features. So an
    error can follow whatever decides treatment, as a fitted model's does.
    """
    average, share = _within(options, "average_effect", -1000, 1000), _within(options, "treated_share", 0.01, 0.99)
    confounding = _within(options, "confounding", -3, 3)
    directions = random.standard_normal((2 + len(GRADED_ERRORS), 10))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    untreated, heterogeneity, *errors = directions @ random.standard_normal((10, rows))
    # The intercept that keeps the mean propensity at the treated share.
    intercept = brentq(lambda at: _logistic(at + confounding * untreated).mean() - share, -30, 30)
    propensity = _logistic(intercept + confounding * untreated) if confounding else np.full(rows, share)
    treated, effect = random.random(rows) < propensity, average + heterogeneity
    outcome = untreated + treated * effect + random.standard_normal(rows)
    panel = {f"score_{rank + 1}": effect + size * errors[rank] for rank, size in enumerate(GRADED_ERRORS)}
    sample = Sample(treated, outcome, propensity, effect, untreated)
    return Instance(label, pl.DataFrame(panel), sample, "confounded" if confounding else "randomized")


def _generated(name: str, generate: Generating, instances: int, **options: bool | float) -> Dataset:
    def load(request: LoadRequest) -> list[Instance]:
        rows = int(request.options["rows"])
        if not 20 <= rows <= MAX_GENERATED_ROWS / request.count:
            raise InputError(f"data.options.rows must be at least 20, and at most {MAX_GENERATED_ROWS:,} in all.")
        labels = (f"{name}_{index:03}" for index in range(request.count))
        return [generate(label, generator(request.seed, label, "generate"), rows, request.options) for label in labels]

    options["treated_share"] = 0.5
    return Dataset(load, "randomized", "generated here", "MIT", instances=instances, generated=True, options=options)


SYNTHETIC = _generated("synthetic", _randomized(_synthetic), 10, rows=2000)
REVENUE = _generated("revenue", _randomized(_revenue), 10, rows=4000)
TAIL_SWEEP = _generated(
    "tails", _randomized(_tail_sweep), 30, rows=2000, sigma=0.0, unit_variance=False, correlated_error=0.0
)
EFFECT_SWEEP = _generated("effects", _effect_sweep, 100, rows=672, average_effect=0.0, confounding=0.0)
UPLIFT_OR_RESPONSE = _generated("responses", _randomized(_uplift_or_response), 50, rows=4000)

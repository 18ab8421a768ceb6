"""The metrics and plotted curves of a holdout's models, exact and resampled by the same definitions."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypeAlias, TypeVar

import numpy as np

from upliftstudy.holdout.bootstrap import Resampled, Vectors, widening_of
from upliftstudy.holdout.draws import Counts
from upliftstudy.holdout.floors import ArmNoise, Floor
from upliftstudy.holdout.moments import Kept
from upliftstudy.holdout.ranking.binned_curves import ResampledCurves, RowMeans, around_ties, block_of_row
from upliftstudy.metrics.adjustment import ROBUST, TRUE, Adjustment
from upliftstudy.metrics.catalog import column_of, columns_for
from upliftstudy.metrics.curve import Curve
from upliftstudy.metrics.definitions import Column, CurveMetric, ScoreMetric
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.sample import Floats, Sample
from upliftstudy.predictions.predictions import Predictions

Reading: TypeAlias = Callable[[Curve], Vectors]
"""Further vectors to read from a model's curve, for its plots."""
Value = TypeVar("Value")

AVERAGE_EFFECT = "the average effect"
FLOOR_SHARES = np.concatenate([np.geomspace(1e-3, 0.04, 9), np.linspace(0, 1, 21)])
"""The depths between which a row's pull on a metric is taken to be even."""


def lead_of(metric: str) -> Hashable:
    """The name of a metric's lead over chance, of which more is always better."""
    return "lead", metric


def resampled_columns(sample: Sample, percents: Sequence[float]) -> list[Column]:
    """Those that have an interval."""
    return [one for one in columns_for(sample, percents) if isinstance(one.metric, CurveMetric) or one.metric.resampled]


def resampled_metrics(
    predictions: Predictions,
    models: Sequence[str],
    columns: Sequence[Column],
    plots: Callable[[str, Evaluation], Reading] | None = None,
) -> Resampled:
    """Each metric and its lead over chance, across the models and averaged over any folds."""
    parts = [_Part(part, models, columns, plots) for part in predictions.parts]
    keeps: dict[Hashable, Kept] = {lead_of(column.name): "covariance" for column in columns}
    keeps |= dict.fromkeys(parts[0].plotted, "errors")
    return Resampled(
        _by_name(_mean, [part.exact for part in parts]),
        lambda counts: _by_name(_mean, [part.resampled(counts) for part in parts]),
        _by_name(Floor.of_mean, [part.floors for part in parts]),
        widening_of(predictions),
        keeps,
    )


def resampled_average_effect(predictions: Predictions) -> Resampled:
    """The uplift of treating everyone, which no score enters."""
    everyone = replace(predictions, scores={"": np.zeros(len(predictions.sample))}, ties="average", folds=None)
    column = column_of("uplift_at_P", predictions.adjustment)
    probe = resampled_metrics(everyone, [""], [column])
    return Resampled(
        {AVERAGE_EFFECT: probe.exact[column.name]},
        lambda counts: {AVERAGE_EFFECT: probe.resampled(counts)[column.name]},
        {AVERAGE_EFFECT: probe.floors[column.name]},
    )


def _by_name(
    join: Callable[[list[Value]], Value], several: Sequence[Mapping[Hashable, Value]]
) -> dict[Hashable, Value]:
    return {name: join([one[name] for one in several]) for name in several[0]}


def _mean(values: list[Floats]) -> Floats:
    return values[0] if len(values) == 1 else np.asarray(np.mean(values, axis=0))


class _Part:
    """The models on one fold, with what they share."""

    def __init__(
        self,
        predictions: Predictions,
        models: Sequence[str],
        columns: Sequence[Column],
        plots: Callable[[str, Evaluation], Reading] | None,
    ) -> None:
        self.predictions, sample = predictions, predictions.sample
        self.of_means = {one.name: one.metric for one in columns if isinstance(one.metric, ScoreMetric)}
        self.of_curves: dict[Adjustment, list[Column]] = {}
        for column in columns:
            if column.name not in self.of_means:
                self.of_curves.setdefault(column.source(sample), []).append(column)
        self.means, self.noise = RowMeans(predictions), cache(partial(ArmNoise.of, sample))
        self._untreated = self.means.add(sample.robust_untreated) if ROBUST in self.of_curves else None
        self._models = [_Model(self, name, plots) for name in models]
        self.exact = self._together([(model.exact, model.plotted) for model in self._models])
        self.plotted = [name for model in self._models for name in model.plotted]
        self.floors = _by_name(Floor.side_by_side, [model.floors for model in self._models])
        self.noise.cache_clear()

    def resampled(self, counts: Counts) -> Vectors:
        means = self.means(counts)
        untreated = None if self._untreated is None else means[self._untreated]
        return self._together([model.resampled(counts, means, untreated) for model in self._models])

    @staticmethod
    def _together(models: list[tuple[Vectors, Vectors]]) -> Vectors:
        across = _by_name(partial(np.stack, axis=-1), [metrics for metrics, _ in models])
        return across | {name: values for _, plotted in models for name, values in plotted.items()}


def _read_curve(columns: Sequence[Column], curve: Curve) -> Vectors:
    found: Vectors = {}
    for column in columns:
        metric = column.metric
        assert isinstance(metric, CurveMetric)
        value = found[column.name] = column.on_curve(curve)
        found[lead_of(column.name)] = _lead(metric, value, metric.chance(curve, column.percent))
    return found


def _read_means(name: str, metric: ScoreMetric, means: Floats) -> Vectors:
    assert metric.resampled
    value, chance = np.asarray(metric.resampled.finish(means)), metric.resampled.chance
    return {name: value} | ({lead_of(name): _lead(metric, value, chance(means))} if chance else {})


def _lead(metric: CurveMetric | ScoreMetric, value: Floats, chance: Floats) -> Floats:
    return np.asarray(chance - value if metric.better == "lower" else value - chance)


class _Model:
    """One model's exact values, and what it needs for a replicate once its ranking is let go."""

    def __init__(self, part: _Part, name: str, plots: Callable[[str, Evaluation], Reading] | None) -> None:
        predictions, model = part.predictions, part.predictions.evaluation(name)
        self._of_curves, self._of_means, self._drawn = part.of_curves, part.of_means, predictions.adjustment
        self._reading: Reading | None = None
        self.exact: Vectors = {}
        self.plotted: Vectors = {}
        self.floors: dict[Hashable, Floor] = {}
        self._terms = {}
        with np.errstate(divide="ignore", invalid="ignore"):
            for adjustment, columns in self._of_curves.items():
                self.exact |= _read_curve(columns, model.curve(adjustment))
                if adjustment != TRUE:
                    self.floors |= _floors(model, adjustment, columns, part.noise(adjustment))
                if plots and adjustment == self._drawn:
                    self._reading = plots(name, model)
                    self.plotted = self._reading(model.curve(adjustment))
            for column, metric in self._of_means.items():
                assert metric.resampled
                terms = metric.resampled.terms(model.score, model.sample)
                self._terms[column] = [part.means.add(term) for term in terms]
                self.exact |= _read_means(column, metric, np.array([model.sample.mean(term) for term in terms]))
        sharing = [[one for one in self._of_curves if one.rows == rows] for rows in ("all", "randomized")]
        self._curves = [ResampledCurves(predictions, model.ranking_for(some[0]), some) for some in sharing if some]

    def resampled(self, counts: Counts, means: Floats, untreated: Floats | None) -> tuple[Vectors, Vectors]:
        metrics: Vectors = {}
        plotted: Vectors = {}
        for curves in self._curves:
            for adjustment, curve in curves(counts, untreated).items():
                metrics |= _read_curve(self._of_curves[adjustment], curve)
                if self._reading and adjustment == self._drawn:
                    plotted = self._reading(curve)
        for column, metric in self._of_means.items():
            metrics |= _read_means(column, metric, means[self._terms[column]])
        return metrics, plotted


def _floors(model: Evaluation, adjustment: Adjustment, columns: list[Column], noise: ArmNoise) -> dict[Hashable, Floor]:
    ranking, curve = model.ranking_for(adjustment), model.curve(adjustment)
    floors: dict[Hashable, Floor] = {}
    # A budget off the common grid gets a grid of its own, so that no interval depends on what else was asked for.
    for extra in dict.fromkeys(_off_grid(column) for column in columns):
        shares = np.append(FLOOR_SHARES, extra)
        depths = np.searchsorted(curve.depth, np.round(shares * curve.size, 7)).clip(0, len(ranking))
        cuts = around_ties(ranking, np.union1d(depths, [len(ranking)]))
        read = partial(_read_curve, [column for column in columns if _off_grid(column) == extra])
        floors |= noise.floors(ranking.order, block_of_row(cuts), curve.cut(curve.depth[cuts]), read)
    return floors


def _off_grid(column: Column) -> float:
    return column.percent / 100 if column.percent % 5 else 0.0

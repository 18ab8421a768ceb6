"""The arrays that a comparison's plots are drawn from: the very curves that gave its numbers."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from upliftstudy.holdout.moments import BootstrapMoments
from upliftstudy.holdout.ranking.resampled_metrics import Reading
from upliftstudy.metrics.curve import Curve
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.sample import Floats
from upliftstudy.predictions.predictions import Predictions

MOST_POINTS = 400
BAND_POINTS = 40


@dataclass(frozen=True)
class Line:
    x: Floats
    y: Floats
    half_width: Floats
    """Of the pointwise interval about `y`."""
    scores: Floats
    """The lowest score that is treated at each point, or a decile's mean score."""


def _heights(curve: Curve, top: Curve) -> dict[str, Floats]:
    per_person = top.gain / curve.size[..., None]
    return {"qini": top.qini, "gain": top.gain, "gain_per_person": per_person, "policy_value": curve.policy_value(top)}


def _shares(size: int, most: int) -> Floats:
    return np.asarray(np.unique(np.linspace(0, size, min(size, most) + 1).round()) / size)


class Drawings:
    """Collects each model's exact curves while it is evaluated, and adds their bands after the resampling."""

    def __init__(self, predictions: Predictions) -> None:
        self._adjustment, flagged = predictions.adjustment, predictions.sample.randomized
        size = len(predictions.sample) if flagged is None or self._adjustment.rows == "all" else int(flagged.sum())
        self._fine, self._coarse = _shares(size, MOST_POINTS), _shares(size, BAND_POINTS)
        self._folds: dict[str, list[dict[str, Floats]]] = defaultdict(list)

    def reading(self, name: str, model: Evaluation) -> Reading:
        """Called once for each fold."""
        curve, ranking = model.curve(self._adjustment), model.ranking_for(self._adjustment)
        fine, coarse = (np.round(shares * curve.size, 7).clip(max=curve.size) for shares in (self._fine, self._coarse))
        sizes, mean_scores, _ = model.bins(10, self._adjustment)
        edges = np.concatenate(([0], np.cumsum(sizes))).clip(max=curve.size)
        lowest = ranking.scores[np.searchsorted(curve.depth, fine).clip(1, len(ranking)) - 1]
        self._folds[name].append(_heights(curve, curve.cut(fine)) | {"lowest": lowest, "mean_scores": mean_scores})

        def read(curve: Curve) -> dict[Hashable, Floats]:
            plotted = _heights(curve, curve.cut(coarse)) | {"deciles": curve.cut(edges).uplift_between}
            return {("plot", kind, name): values for kind, values in plotted.items()}

        return read

    def lines(self, moments: dict[Hashable, BootstrapMoments], critical: float) -> dict[str, dict[str, Line]]:
        """By kind of plot, then by model."""
        lines: dict[str, dict[str, Line]] = defaultdict(dict)
        for name, folds in self._folds.items():
            heights = {kind: np.mean([fold[kind] for fold in folds], axis=0) for kind in folds[0]}
            lowest, mean_scores = heights.pop("lowest"), heights.pop("mean_scores")
            for kind, height in heights.items():
                half = np.interp(self._fine, self._coarse, critical * moments["plot", kind, name].errors)
                lines[kind][name] = Line(self._fine, height, half, lowest)
            deciles = moments["plot", "deciles", name]
            for kind, x in (("deciles", np.arange(1.0, 11)), ("calibration", mean_scores)):
                lines[kind][name] = Line(x, deciles.exact, critical * deciles.errors, mean_scores)
        return dict(lines)

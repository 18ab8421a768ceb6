"""The profit of "treat if score ≥ threshold", with the threshold cross-fitted so that no row judges its own choice."""

from collections.abc import Hashable

import numpy as np

from upliftstudy.holdout.bootstrap import Resampled, Vectors, dealt, widening_of
from upliftstudy.holdout.cutoffs import Cutoff
from upliftstudy.holdout.draws import Counts
from upliftstudy.holdout.floors import ArmNoise
from upliftstudy.holdout.moments import BootstrapMoments
from upliftstudy.holdout.ranking.binned_curves import BlockSums, running
from upliftstudy.holdout.ranking.resampled_metrics import lead_of
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.metrics.curve import Curve
from upliftstudy.metrics.evaluation import THRESHOLD_LEVELS
from upliftstudy.metrics.sample import Floats, Indices
from upliftstudy.predictions.predictions import Predictions, rows_by_group

FOLDS = 5
PROFIT = "threshold_profit"
OVER_EVERYONE = "lead over treating everyone"
STEPS = len(THRESHOLD_LEVELS)
CHOICE_DRAWS = 20_000


def by_cutoff(model: str) -> Hashable:
    """The name of a model's profits at each choice of threshold."""
    return "profit by cutoff", model


def leads_by_cutoff(model: str) -> Hashable:
    return "lead by cutoff", model


def _bins(predictions: Predictions, model: str) -> tuple[Indices, Indices]:
    """The rows that are read, and the first threshold that treats each. Every fold has its own quantiles."""
    whole = [np.arange(len(predictions.sample))]
    rows, bins = [], []
    for part, own in zip(
        predictions.parts, whole if predictions.folds is None else rows_by_group(predictions.folds), strict=True
    ):
        ranking = part.evaluation(model).ranking_for(predictions.adjustment)
        if len(ranking):
            thresholds = ranking.quantiles(THRESHOLD_LEVELS, part.sample.row_weight)[::-1]
            rows.append(own[ranking.order])
            bins.append(np.repeat(np.arange(STEPS), np.diff(ranking.depth_of(thresholds), prepend=0)))
    return np.concatenate(rows), np.concatenate(bins)


class ThresholdRule:
    """One model's choice among treating no one and 41 score quantiles, the lowest of which treats everyone."""

    def __init__(self, predictions: Predictions, model: str, value: float, cost: float) -> None:
        self.model, self._predictions, self._value, self._cost = model, predictions, value, cost
        adjustment, (rows, bins) = predictions.adjustment, _bins(predictions, model)
        folds = dealt(predictions.units, FOLDS)[predictions.unit_of_row[rows]]
        self._sums = BlockSums(predictions, [adjustment], rows, folds * STEPS + bins, FOLDS * STEPS)
        curve = self._sums.curve(self._by_fold(Counts.once(predictions.units)).sum(axis=2)[:, 0], adjustment)
        self.floors = ArmNoise.of(predictions.sample, adjustment).floors(rows, bins, curve, self._at_each_cutoff)
        self._shares, self._profits = curve.depth / curve.size, self._profit(curve) / curve.size
        self._choice = int(self._profits.argmax())

    def _by_fold(self, counts: Counts) -> Floats:
        """Series × replicates × folds × choices."""
        sums = self._sums(counts)
        return running(sums.reshape(*sums.shape[:2], FOLDS, -1))

    def _curve(self, sums: Floats) -> Curve:
        return self._sums.curve(sums, self._predictions.adjustment)

    def _profit(self, treated: Curve) -> Floats:
        return self._value * treated.gain - self._cost * treated.depth

    def _at_each_cutoff(self, curve: Curve) -> Vectors:
        size = curve.size[..., None]
        profits = self._profit(curve) / size
        # Among rows of one arm there is no uplift to lead with.
        leads = (profits - curve.depth / size * profits[..., -1:]) * ((curve.treated > 0) & (curve.control > 0))
        return {by_cutoff(self.model): profits, leads_by_cutoff(self.model): leads}

    def choices(self, by_fold: Floats) -> Indices:
        """For each replicate and fold, the choice that is best on the other folds."""
        others = np.einsum("srfc,fg->srgc", by_fold, 1 - np.eye(FOLDS), optimize=True)
        return np.asarray(self._profit(self._curve(others)).argmax(axis=-1))

    def resampled(self, counts: Counts) -> tuple[Vectors, Vectors]:
        """Profit per person, cross-fitted and at each cutoff. A replicate chooses its thresholds again."""
        sums = self._by_fold(counts)
        chosen = self._curve(np.take_along_axis(sums, self.choices(sums)[None, ..., None], axis=-1).sum(axis=2))
        whole = self._curve(sums.sum(axis=2))
        profit, everyone = (self._profit(part)[:, -1] / whole.size for part in (chosen, whole))
        lead = profit - chosen.size / whole.size * everyone
        return {PROFIT: profit, lead_of(PROFIT): lead, OVER_EVERYONE: profit - everyone}, self._at_each_cutoff(whole)

    def cutoff(self) -> Cutoff | None:
        """The one to deploy, chosen on every row. None to treat no one."""
        if not self._choice:
            return None
        ranking = self._predictions.evaluation(self.model).ranking_for(self._predictions.adjustment)
        weights = self._predictions.sample.row_weight
        return Cutoff.at(float(ranking.quantiles(THRESHOLD_LEVELS, weights)[-self._choice]), ranking, weights)

    def lead(self, leads: BootstrapMoments, settings: Settings) -> Estimate:
        """The lead at that cutoff. Its margin is the one that a useless score's chosen cutoff seldom clears."""
        each = np.eye(STEPS + 1)
        luck = leads.simulated(each, settings.seed, CHOICE_DRAWS)
        chosen = (self._shares * self._profits[-1] + luck).argmax(axis=1)
        errors = np.nan_to_num(leads.errors_of(each))
        ratios = luck[np.arange(len(luck)), chosen] / np.where(errors > 0, errors, np.inf)[chosen]
        critical = max(float(np.quantile(ratios, 1 - settings.tail)), settings.quantile(leads.degrees))
        return leads.estimate(each[self._choice], settings, critical)


def threshold_probe(predictions: Predictions, rules: list[ThresholdRule]) -> Resampled:
    def resampled(counts: Counts) -> Vectors:
        found = [rule.resampled(counts) for rule in rules]
        across = {name: np.stack([one[name] for one, _ in found], axis=-1) for name in found[0][0]}
        return across | {name: values for _, own in found for name, values in own.items()}

    exact = {name: values[0] for name, values in resampled(Counts.once(predictions.units)).items()}
    floors = {name: floor for rule in rules for name, floor in rule.floors.items()}
    return Resampled(exact, resampled, floors, widening_of(predictions))

"""Policies "treat if score ≥ cutoff" whose cutoffs are chosen on the holdout, so that no row may judge its own."""

from dataclasses import dataclass, replace

import numpy as np

from upliftstudy.holdout.bootstrap import changes_of
from upliftstudy.holdout.draws import Counts
from upliftstudy.holdout.policy.evidence import PolicyContrasts
from upliftstudy.holdout.policy.mixes import CHOICE_FOLDS, choice_folds, on_other_folds
from upliftstudy.holdout.policy.path import NO_ONE, Margin, Path, Stop
from upliftstudy.holdout.policy.policies import Appraiser, PolicyOption
from upliftstudy.holdout.policy.trial import GAIN, WORTH, Policy, Trial, block_sums
from upliftstudy.holdout.selection import joint_critical, lead_after_selection
from upliftstudy.inference.arrays import Floats, Indices
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.evaluation import THRESHOLD_LEVELS
from upliftstudy.metrics.ranking import Ranking

BINS = len(THRESHOLD_LEVELS)
"""The choices are to treat no one, or from one of so many quantiles of the score. The last treats everyone."""
CHOICE_DRAWS = 20_000


@dataclass(frozen=True)
class Threshold:
    option: PolicyOption
    """Its gain and worth are cross-fitted. All else is of the cutoff that is best on every row, which is deployed."""
    lead: Policy
    """Of that cutoff, over the same share at random."""
    cross_fitted_lead: Policy
    shares: Floats
    """By choice."""
    worths: Floats
    """Choices × replicates, with the holdout itself first."""
    leads: Floats


def _quantiles(path: Path, weighted: bool) -> tuple[Floats, Indices]:
    """The falling cutoffs, and how many steps each choice takes."""
    ranking = Ranking(path.steps.row.astype(np.intp), path.steps.rate, "average")
    cutoffs = ranking.quantiles(THRESHOLD_LEVELS, path.people.weight if weighted else None)[::-1]
    return cutoffs, np.concatenate([[0], ranking.depth_of(cutoffs)])


def cross_fitted(trial: Trial, totals: Floats) -> Floats:
    """From terms × folds × choices × replicates to the totals with each fold at the choice that is best on the rest."""
    choices = trial.amounts(on_other_folds(totals, 1), 0)[WORTH].argmax(axis=1)
    return np.asarray(np.take_along_axis(totals, choices[None, :, None], axis=2).sum(axis=(1, 2)))


def _resampled(trial: Trial, bins: Indices) -> Floats:
    """Terms × (each choice, then the cross-fitted one) × replicates."""
    people, cell = trial.people, (choice_folds(trial) * BINS + bins).astype(np.int16)
    order = np.argsort(cell, kind="stable")
    cuts, row = cell[order].searchsorted(np.arange(CHOICE_FOLDS * BINS + 1)), people.row[order]
    blocks = [
        block_sums((people.mass * term[:, 0])[order], row, cuts, trial.bootstrap.rows) for term in people.summands
    ]

    def resampled(counts: Counts) -> Floats:
        sums = np.reshape([counts.sum(block) for block in blocks], (len(blocks), CHOICE_FOLDS, BINS, -1))
        totals = np.pad(sums / sums[-1].sum(axis=(0, 1)), [(0, 0), (0, 0), (1, 0), (0, 0)]).cumsum(axis=2)
        return np.concatenate([totals.sum(axis=1), cross_fitted(trial, totals)[:, None]], axis=1)

    return trial.bootstrap.run(resampled)


def choose_threshold(appraiser: Appraiser, model: str) -> Threshold:
    """Each fold of out-of-fold scores has quantiles of its own."""
    trial, paths = appraiser.trial, appraiser.paths(model)
    weighted, rows = trial.holdout.sample.row_weight is not None, np.arange(len(trial.people.arm))
    depths, bins = [_quantiles(path, weighted)[1] for path in paths], np.empty_like(rows)
    for (fold, _), path, ends in zip(trial.folds, paths, depths, strict=True):
        bins[rows[fold][path.steps.row]] = np.repeat(np.arange(BINS), np.diff(ends))
    totals = _resampled(trial, bins)
    amounts, shares = trial.amounts(totals, 0), totals[-1]
    # lead = amounts − share × the amounts of treating everyone. Among rows of one arm there is none.
    leads = np.nan_to_num(trial.amounts(totals) - shares * amounts[:, BINS, None])
    choice, pooled = int(amounts[WORTH, :-1, 0].argmax()), appraiser.pooled(model, paths)
    stops = [[Stop(int(ends[choice]), int(ends[choice]))] for ends in depths]
    ((deployed, untargeted),) = appraiser.with_untargeted(paths, stops)
    margin = Margin.at(pooled.shortened(float(_quantiles(pooled, weighted)[0][choice - 1])), 1) if choice else NO_ONE

    def with_cross_fitted(policy: Policy, values: Floats) -> Policy:
        exact, changes, judged = policy.exact.copy(), policy.changes.copy(), [GAIN, WORTH]
        exact[judged], changes[judged] = values[judged, -1, 0], changes_of(values[judged, -1])
        return replace(policy, exact=exact, changes=changes)

    lead = deployed - untargeted
    option = PolicyOption(model, None, margin, with_cross_fitted(deployed, amounts), untargeted)
    return Threshold(
        option, lead, with_cross_fitted(lead, leads), shares[:-1, 0], amounts[WORTH, :-1], leads[WORTH, :-1]
    )


class ThresholdContrasts(PolicyContrasts):
    def __init__(self, appraiser: Appraiser, settings: Settings) -> None:
        self._thresholds = {model: choose_threshold(appraiser, model) for model in appraiser.trial.holdout.scores}
        super().__init__(appraiser, [threshold.option for threshold in self._thresholds.values()], settings)

    def lead_policy(self, option: PolicyOption) -> Policy:
        return self._thresholds[option.model].lead

    def lead_criticals(self) -> list[float]:
        """Each model's allows for its own choice of cutoff, at the level at which all the models' hold together."""
        from scipy.special import stdtr

        across = self.trial.moments((threshold.cross_fitted_lead for threshold in self._thresholds.values()), WORTH)
        tail = min(float(stdtr(across.degrees, -joint_critical(across, self.settings))), self.settings.tail)
        each = replace(self.settings, confidence=1 - 2 * tail)
        return [self._critical(threshold, each) for threshold in self._thresholds.values()]

    def _critical(self, threshold: Threshold, settings: Settings) -> float:
        """The multiple of its standard error that the lead of a useless score's chosen cutoff seldom clears."""
        leads = self.trial.bootstrap.moments(threshold.leads[:, 0], changes_of(threshold.leads), keeps="covariance")
        luck = leads.simulated(np.eye(BINS + 1), settings.seed, CHOICE_DRAWS)
        # A useless score's worth at a cutoff is its share of treating everyone, plus luck.
        chosen = (threshold.shares * threshold.worths[-1, 0] + luck).argmax(axis=1)
        errors = np.nan_to_num(leads.errors_of(np.eye(BINS + 1)))
        ratios = luck[np.arange(len(luck)), chosen] / np.where(errors > 0, errors, np.inf)[chosen]
        return max(float(np.quantile(ratios, 1 - settings.tail)), settings.quantile(leads.degrees))

    def lead_after_selection(self, options: list[PolicyOption]) -> float | None:
        """Both the model and its cutoff are picked."""
        thresholds = [self._thresholds[option.model] for option in options]
        worths, leads = (np.vstack([getattr(one, name) for one in thresholds]) for name in ("worths", "leads"))
        without = (self.trial.bootstrap.left_out(values[:, 0], changes_of(values)) for values in (worths, leads))
        return lead_after_selection(leads[:, 0], *without)

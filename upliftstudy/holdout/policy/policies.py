"""What each model's policy and its baselines gain and spend, on the holdout and on shared resamples of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from upliftstudy.errors import InputError
from upliftstudy.holdout.draws import MOST_UNGROUPED, Counts, draws
from upliftstudy.holdout.policy.path import Margin, Path, Stop
from upliftstudy.holdout.policy.trial import Participants, Trial
from upliftstudy.inference.arrays import Floats
from upliftstudy.inference.interval import Settings
from upliftstudy.spec.allocation import EVERYONE, ONLY, UNTARGETED

Budget = float | None
"""The mean cost a person. None spends whatever the model expects to pay for itself."""

CURVE_POINTS = 100
POINTS_TO_A_BAND = 4
MOST_KEPT_REPLICATES = 2000
MAX_REPLICATES = 20_000


@dataclass(frozen=True)
class Policy:
    gain: float
    spend: float
    shares: Floats
    """Of the people, for each treated arm."""
    gains: Floats
    """Each replicate's gain less the holdout's."""
    spends: Floats
    exposure: NDArray[np.float16]
    """For a treated row, the policy's chance of its arm; for a control row, of any treatment. Only floors use it."""
    by_score: bool = True
    """Whether a model enters it. Only then do out-of-fold scores add to its variance."""


@dataclass(frozen=True)
class Trace:
    """A model's policy along its whole path."""

    spend: Floats
    gain: Floats
    untargeted: Floats
    shares: Floats
    rate: Floats
    variance: Floats
    """Of the gain, over the replicates."""
    floor: Floats


@dataclass(frozen=True)
class Appraisal:
    """One model. Lists run over the budgets."""

    own: list[Policy]
    baselines: dict[str, list[Policy]]
    margins: list[Margin]
    trace: Trace


def check_replicates(replicates: int) -> None:
    if replicates > MAX_REPLICATES:
        raise InputError(
            f"an allocation keeps its replicates, so it takes at most {MAX_REPLICATES:,}; got {replicates:,}."
        )


class Appraiser:
    """Values policies one model at a time, so that memory holds one path, and all on the same draws."""

    def __init__(self, trial: Trial, budgets: Sequence[float], value: float | None, settings: Settings) -> None:
        self.trial, self.settings = trial, settings
        self._amounts = np.array(budgets, dtype=np.float64)
        self._break_even = [Margin.breaking_even(value)] if value else []
        self.budgets: list[Budget] = [*budgets, *(None for _ in self._break_even)]
        # Draws of ungrouped units take longer to make than to use.
        keep = trial.units <= MOST_UNGROUPED and settings.replicates <= MOST_KEPT_REPLICATES
        self._kept = list(draws(trial.units, settings.replicates, settings.seed)) if keep else None
        self._means = [self._resampled_means(people) for _, people in trial.folds]

    def _draws(self) -> Iterable[Counts]:
        """The holdout itself comes first. Replicates are coarser than exact values, so only deviations are used."""
        yield Counts.once(self.trial.units)
        yield from self._kept or draws(self.trial.units, self.settings.replicates, self.settings.seed)

    def _resampled_means(self, people: Participants) -> tuple[list[Floats], Floats, Floats]:
        """The mass drawn, batch by batch; then the mean costs and effects, as arms × replicates."""
        from scipy.sparse import csr_array

        parts = (people.unit.astype(np.int32), np.array([0, len(people.unit)], np.int32))
        terms = [people.mass, *(people.mass * column for column in (*people.costs.T, *people.effects.T))]
        rows = [csr_array((term, *parts), shape=(1, self.trial.units)) for term in terms]
        batches = [np.concatenate([counts.sum(row) for row in rows]) for counts in self._draws()]
        for batch in batches:
            batch[0, batch[0] == 0] = np.nan  # No one of this fold was drawn.
        sums = np.concatenate(batches, axis=1)
        costs, effects = np.split(sums[1:] / sums[0], 2)
        return [batch[0] for batch in batches], costs, effects

    def _averaged(self, by_fold: list[list[Policy]]) -> list[Policy]:
        if len(by_fold) == 1:
            return by_fold[0]
        averaged = []
        for parts in zip(*by_fold, strict=True):
            exposure = np.empty(len(self.trial.residual), np.float16)
            for (rows, _), part in zip(self.trial.folds, parts, strict=True):
                exposure[rows] = part.exposure
            averaged.append(
                Policy(
                    float(np.mean([part.gain for part in parts])),
                    float(np.mean([part.spend for part in parts])),
                    np.mean([part.shares for part in parts], axis=0),
                    _over_folds([part.gains for part in parts]),
                    _over_folds([part.spends for part in parts]),
                    exposure,
                )
            )
        return averaged

    @cached_property
    def everyone(self) -> dict[str, list[Policy]]:
        """Each arm at random, as far as the budget goes."""
        found = {}
        for arm, name in enumerate(self.trial.arms):
            by_fold = []
            for (_, people), (_, costs, effects) in zip(self.trial.folds, self._means, strict=True):
                reached = [np.minimum(1, (budget or np.inf) / costs[arm]) for budget in self.budgets]
                alone = np.eye(len(self.trial.arms))[arm]
                by_fold.append(
                    [
                        _at_random(people, alone * share[0], share * effects[arm], share * costs[arm])
                        for share in reached
                    ]
                )
            found[EVERYONE + name] = [replace(policy, by_score=False) for policy in self._averaged(by_fold)]
        return found

    def _stops(self, path: Path) -> list[Stop]:
        return [*map(path.at_budget, self._amounts), *map(path.at_margin, self._break_even)]

    def _resampled(self, path: Path, fold: int, grid: Floats) -> Floats:
        """Quantities × stops × replicates, with the grid's stops before the budgets'."""
        fixed = [path.at_margin(margin) for margin in self._break_even]
        budgets = np.concatenate([grid, self._amounts])
        resample = path.resampler(self.trial.units, budgets, self._amounts, fixed, at_means=len(grid) > 0)
        return np.concatenate(list(map(resample, self._draws(), self._means[fold][0])), axis=-1)

    def _policies(self, path: Path, resampled: Floats) -> list[Policy]:
        stops = self._stops(path)
        return [
            Policy(
                stop.total(path.gain),
                stop.total(path.spend),
                shares,
                _deviations(gains),
                _deviations(spends),
                exposure.astype(np.float16),
            )
            for stop, shares, spends, gains, exposure in zip(
                stops, path.shares(stops), resampled[0], resampled[1], path.exposures(stops), strict=True
            )
        ]

    def _held_to(self, arm: int, scores: Floats) -> list[Policy]:
        paths = (Path(people, scores[rows], arm) for rows, people in self.trial.folds)
        return self._averaged(
            [self._policies(path, self._resampled(path, fold, np.empty(0))) for fold, path in enumerate(paths)]
        )

    def appraise(self, scores: Floats) -> Appraisal:
        own, untargeted, margins, trace = self._along_path(scores)
        arms = self.trial.arms
        held = {ONLY + name: self._held_to(arm, scores) if len(arms) > 1 else own for arm, name in enumerate(arms)}
        return Appraisal(own, {UNTARGETED: untargeted, **held, **self.everyone}, margins, trace)

    def _along_path(self, scores: Floats) -> tuple[list[Policy], list[Policy], list[Margin], Trace]:
        paths = [Path(people, scores[rows]) for rows, people in self.trial.folds]
        even = np.linspace(0, max(path.spend[-1] for path in paths), CURVE_POINTS + 1)
        grid = even[::POINTS_TO_A_BAND]
        own, untargeted, gains = [], [], []
        for fold, path in enumerate(paths):
            resampled, (_, costs, effects) = self._resampled(path, fold, grid), self._means[fold]
            gains.append(_deviations(resampled[1]))
            own.append(self._policies(path, resampled[:, len(grid) :]))
            # A replicate's shares at the holdout's means, and the holdout's shares at the replicate's: both move.
            untargeted.append(
                [
                    _at_random(path.people, one.shares, gain + one.shares @ effects, spend + one.shares @ costs)
                    for one, spend, gain in zip(own[-1], *resampled[2:, len(grid) :], strict=True)
                ]
            )
        policies = self._averaged(own)
        # New people are scored by one model, so their rule comes from all the folds together.
        pooled = paths[0] if len(paths) == 1 else Path(self.trial.people, scores)
        margins = [*(pooled.margin(pooled.at_budget(amount)) for amount in self._amounts), *self._break_even]
        spends = np.array([policy.spend for policy in policies])
        banded, order = np.unique(np.concatenate([grid, spends]), return_index=True)
        points = np.union1d(even, spends)
        points = points[np.diff(points, prepend=-np.inf) > 1e-9 * points[-1]]
        variance = np.interp(points, banded, _over_folds(gains).var(axis=1, ddof=1)[order])
        return policies, self._averaged(untargeted), margins, self._trace(paths, pooled, points, variance)

    def _trace(self, paths: list[Path], pooled: Path, points: Floats, variance: Floats) -> Trace:
        spend, gain, untargeted, shares, floors = [], [], [], [], []
        for (rows, people), path in zip(self.trial.folds, paths, strict=True):
            stops, row = [path.at_budget(point) for point in points], path.steps.row
            spend.append([stop.total(path.spend) for stop in stops])
            gain.append([stop.total(path.gain) for stop in stops])
            shares.append(path.shares(stops))
            untargeted.append(shares[-1] @ people.mean_effects)
            # Away from the margin an exposure is 0 or 1, and so its own square.
            short = path.exposing() * self.trial.shortfall[rows][row]
            floors.append(path.totals_by_arm(stops, [(people.arm[row], short)]))
        rates = np.array([pooled.margin(pooled.at_budget(point)).rate for point in points])
        floor = np.maximum(np.sum(floors, axis=0), 0).sum(axis=1)
        return Trace(
            np.mean(spend, axis=0),
            np.mean(gain, axis=0),
            np.mean(untargeted, axis=0),
            np.mean(shares, axis=0),
            rates,
            variance,
            floor,
        )


def _deviations(resampled: Floats) -> Floats:
    return np.asarray(resampled[..., 1:] - resampled[..., :1])


def _over_folds(deviations: list[Floats]) -> Floats:
    """A fold that a replicate did not draw stays as it was."""
    return np.asarray(np.nan_to_num(deviations).mean(axis=0))


def _at_random(people: Participants, shares: Floats, gains: Floats, spends: Floats) -> Policy:
    exposure = np.array([shares.sum(), *shares], np.float16)[people.arm]
    gain, spend = float(shares @ people.mean_effects), float(shares @ people.mean_costs)
    return Policy(gain, spend, shares, _deviations(gains), _deviations(spends), exposure)

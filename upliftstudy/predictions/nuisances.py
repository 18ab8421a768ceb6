"""Outcome models and propensities, for any number of arms, fitted without the rows that they are used on.

Each is a blend of a few learners, weighted by their held-out error (short-stacking: Ahrens, Hansen, Schaffer and
Wiemann, arXiv 2401.01645). The folds and the fits are fixed, so no estimate depends on a seed.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from upliftstudy.errors import InputError, counted
from upliftstudy.extras import require_extra
from upliftstudy.metrics.sample import Floats, Indices
from upliftstudy.predictions.learners import LEARNERS, FeatureRows, Predictor, Task

FOLDS = 5
MANY_ROWS = 200_000
"""From here on, two folds lose nothing that matters."""
FEWEST_IN_AN_ARM = 5
LEAST_CHANCE = 0.01
MANY_LEVELS, THIN_LEVEL, MOST_IN_THIN_LEVELS = 30, 15, 0.1
"""A category of many levels cannot be adjusted for if over this share of the rows are in levels of so few rows."""
MAX_FEATURES = 1000
AUTO = ("mean", "linear", "boosted")
UNUSED_FEATURES = "The features are not used, since the outcome models and the propensities are all given."


@dataclass(frozen=True)
class Fitted:
    """What a reader should know of the fits."""

    folds: int
    outcome: dict[str, float] | None
    """Each family's weight in the blend. None if it was given, not fitted."""
    propensity: dict[str, float] | None
    clipped: int = 0
    """Rows whose fitted propensity was moved away from 0 or 1."""
    unexplained: float = 1
    """The share of the outcome's variance that the fitted outcome models leave."""


@dataclass(frozen=True)
class Nuisances:
    outcomes: Floats | None
    """Rows × arms, control first."""
    chances: Floats | None
    fitted: Fitted


class Blend:
    """One target's learners, fitted fold by fold."""

    def __init__(self, task: Task, families: tuple[str, ...], arms: int = 0) -> None:
        from scipy.optimize import nnls

        names = [family for family in families for _ in LEARNERS[family]] if np.ptp(task.target) else ["mean"]
        learners = [learner for family in dict.fromkeys(names) for learner in LEARNERS[family]]
        self._task, self._arms = task, arms
        self._fits: list[list[Predictor]] = [learner(task) for learner in learners]
        held_out = np.empty((len(learners), len(task.rows), max(arms, 1)))
        for fold, (_, own) in enumerate(task.splits):
            held_out[:, own] = [self._ask(fits[fold], task.rows[own]) for fits in self._fits]
        errors = held_out[:, np.arange(len(task.rows)), task.rows.arms] - task.standard
        errors *= np.sqrt(task.weight / task.weight.sum())
        # Least squares on the simplex: with the errors as columns, the sum of the weights only needs rescaling.
        weights, _ = nnls(
            np.vstack([errors.T, np.ones(len(learners))]), np.eye(1, len(task.rows) + 1, len(task.rows))[0]
        )
        self._weights = weights / weights.sum()
        self.unexplained = float(np.sum((self._weights @ errors) ** 2) / (np.var(task.standard) or np.nan))
        self.held_out = self._on_scale(held_out)
        """Rows × arms."""
        self.shares: dict[str, float] = defaultdict(float)
        for name, weight in zip(names, self._weights, strict=True):
            self.shares[name] += float(weight)

    def predict(self, rows: FeatureRows) -> Floats:
        """For new rows: the mean of the folds' fits."""
        return self._on_scale(
            np.array([np.mean([self._ask(fit, rows) for fit in fits], axis=0) for fits in self._fits])
        )

    def _ask(self, fit: Predictor, rows: FeatureRows) -> Floats:
        return np.column_stack([fit(rows.under(arm)) for arm in range(self._arms)] or [fit(rows)])

    def _on_scale(self, each: Floats) -> Floats:
        task = self._task
        blended = np.einsum("l,lra->ra", self._weights, each) * task.scale + task.centre
        return np.asarray(blended.clip(0, 1) if task.binary else blended)


def cross_fit(
    features: pl.DataFrame,
    arm: Indices,
    outcome: Floats,
    clusters: Indices | None = None,
    weight: Floats | None = None,
    outcomes: bool = True,
    chances: bool = True,
    other_columns: Sequence[Any] = (),
) -> Nuisances:
    """The `outcomes` and `chances` that are asked for, with clusters kept whole. `arm` is 0 for the control.

    Rows that are alike in all this may be dealt to different folds. The `other_columns` of the analysis, such as its
    scores, then decide which goes where, so that the order of the file does not.
    """
    require_extra("fit", "fitting from features (--feature)")
    if features.width > MAX_FEATURES:
        raise InputError(f"give at most {MAX_FEATURES:,} features; got {features.width:,}.")
    if chances:
        _refuse_thin_levels(features)
    # Folds are dealt in an order that depends on nothing but these people.
    features = features.select(sorted(features.columns, key=str.casefold))
    keys = [
        *features,
        pl.Series(arm),
        pl.Series(outcome),
        *(pl.Series(one) for one in (clusters, weight, *other_columns) if one is not None),
    ]
    frame = pl.DataFrame([key.alias(str(place)) for place, key in enumerate(keys)])
    order = frame.select(pl.arg_sort_by(frame.columns)).to_series().to_numpy().astype(np.intp)
    rows, arm, back = _as_rows(features[order]), arm[order], np.argsort(order)
    weight = np.ones(len(arm)) if weight is None else weight[order] / weight[order].mean()
    fold, arms = _deal(arm, None if clusters is None else clusters[order]), int(arm.max()) + 1
    expected, chance, clipped, shares = None, None, 0, None
    if outcomes:
        expected = Blend(Task(FeatureRows(rows.matrix, rows.categories, arm), outcome[order], weight, fold), AUTO, arms)
    if chances:
        blends = [Blend(Task(rows, (arm == one) * 1.0, weight, fold), AUTO) for one in range(arms == 2, arms)]
        chance, clipped = _clipped(np.hstack([blend.held_out for blend in blends]), np.bincount(arm, weight) / len(arm))
        shares = {name: float(np.mean([blend.shares[name] for blend in blends])) for name in AUTO}
    return Nuisances(
        expected.held_out[back] if expected else None,
        None if chance is None else chance[back],
        Fitted(
            int(fold.max()) + 1,
            dict(expected.shares) if expected else None,
            shares,
            clipped,
            expected.unexplained if expected else 1,
        ),
    )


def outcome_models(
    features: Floats, arm: Indices, outcome: Floats, family: str = "auto", clusters: Indices | None = None
) -> Blend:
    """For other rows than these, from features that are already numbers."""
    task = Task(
        FeatureRows(features, (0,) * features.shape[1], arm),
        outcome,
        np.ones(len(arm)),
        _deal(arm, None if clusters is None else np.unique(clusters, return_inverse=True)[1]),
    )
    return Blend(task, AUTO if family == "auto" else (family,), int(arm.max()) + 1)


def _refuse_thin_levels(features: pl.DataFrame) -> None:
    """Penalised fits learn little from a few rows, so whatever such levels confound would stay in the estimate."""
    for column in features.select(pl.col(pl.String)):
        sizes = column.drop_nulls().unique_counts()
        thin = sizes.filter(sizes < THIN_LEVEL).sum() / len(column)
        if len(sizes) > MANY_LEVELS and thin > MOST_IN_THIN_LEVELS:
            raise InputError(
                f'feature "{column.name}" has {len(sizes):,} different values, and {thin:.0%} of the rows share theirs '
                f"with fewer than {THIN_LEVEL - 1} others, which is too few to adjust for. Group its values, leave it "
                "out if it did not affect who was treated, or give the --propensity."
            )


def _as_rows(features: pl.DataFrame) -> FeatureRows:
    columns, categories = [], []
    for column in features:
        commonest = pl.Series(dtype=pl.String)
        if column.dtype == pl.String:
            counts = (
                column.alias("label").drop_nulls().value_counts().sort(["count", "label"], descending=[True, False])
            )
            commonest = counts["label"]
            column = column.replace_strict(commonest, range(len(commonest)), default=None, return_dtype=pl.Float64)
        columns.append(column.cast(pl.Float64).to_numpy())
        categories.append(len(commonest))
    return FeatureRows(np.column_stack(columns), tuple(categories))


def _deal(arm: Indices, clusters: Indices | None) -> Indices:
    """Each row's fold. Units are shuffled and dealt in turn, by the rarest arm that they hold."""
    unit = np.arange(len(arm)) if clusters is None else clusters
    holding = np.array([len(np.unique(unit[arm == one])) for one in range(arm.max() + 1)])
    if holding.min() < FEWEST_IN_AN_ARM:
        found = counted(int(holding.min()), "row" if clusters is None else "cluster")
        raise InputError(
            f"fitting from features needs at least {FEWEST_IN_AN_ARM} units in each arm, but one has {found}."
        )
    rarest = np.full(unit.max() + 1, len(holding))
    np.minimum.at(rarest, unit, holding.argsort().argsort()[arm])
    shuffled = np.random.default_rng(0).permutation(len(rarest))
    folds = np.empty(len(rarest), dtype=np.intp)
    folds[shuffled[np.argsort(rarest[shuffled], kind="stable")]] = np.arange(len(rarest)) % (
        FOLDS if len(arm) < MANY_ROWS else 2
    )
    return folds[unit]


def _clipped(chances: Floats, shares: Floats) -> tuple[Floats, int]:
    """No chance is under 1%, or under a tenth of its arm's share where that is less."""
    least = np.minimum(LEAST_CHANCE, shares / 10)
    if len(shares) == 2:
        treated = chances[:, 0].clip(least[1], 1 - least[0])
        return np.column_stack([1 - treated, treated]), int(np.sum(treated != chances[:, 0]))
    chances = chances / np.maximum(chances.sum(axis=1, keepdims=True), least.min())
    raised = np.maximum(chances, least)
    return raised / raised.sum(axis=1, keepdims=True), int((raised > chances).any(axis=1).sum())

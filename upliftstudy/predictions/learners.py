"""The learners that a nuisance is chosen among. Each is fitted once for each fold, without that fold's rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np

from upliftstudy.metrics.sample import Floats, Indices

MOST_LINEAR_ROWS = 100_000
MOST_DENSE_LEVELS = 30
"""With a category of more levels, the linear models' matrix is sparse."""
SMALL = 20_000
"""Below this many rows, trees learn slowly, and threads cost more than they save."""


@dataclass(frozen=True)
class FeatureRows:
    """Features as numbers, with NaN for gaps. A question about the outcome also says each row's arm."""

    matrix: Floats
    categories: tuple[int, ...]
    """For each column, how many categories it numbers; 0 for a measurement."""
    arm: Indices | None = None

    def __len__(self) -> int:
        return len(self.matrix)

    def __getitem__(self, rows: Indices) -> "FeatureRows":
        return FeatureRows(self.matrix[rows], self.categories, None if self.arm is None else self.arm[rows])

    def under(self, arm: int) -> "FeatureRows":
        return FeatureRows(self.matrix, self.categories, np.full(len(self), arm))

    @property
    def arms(self) -> Indices:
        return np.zeros(len(self), dtype=np.intp) if self.arm is None else self.arm

    @property
    def for_trees(self) -> Floats:
        return self.matrix if self.arm is None else np.column_stack([self.matrix, self.arm])


Predictor: TypeAlias = Callable[[FeatureRows], Floats]


@dataclass(frozen=True)
class Task:
    rows: FeatureRows
    target: Floats
    weight: Floats
    fold: Indices

    @cached_property
    def splits(self) -> list[tuple[Indices, Indices]]:
        """Each fold's training rows, and its own."""
        return [
            (np.flatnonzero(self.fold != one), np.flatnonzero(self.fold == one)) for one in range(self.fold.max() + 1)
        ]

    @cached_property
    def binary(self) -> bool:
        return bool(((self.target == 0) | (self.target == 1)).all())

    @cached_property
    def scale(self) -> float:
        """Libraries work in single precision or to fixed tolerances, so they are given a target of unit spread."""
        return 1.0 if self.binary else float(self.target.std()) or 1.0

    @cached_property
    def centre(self) -> float:
        return 0.0 if self.binary else float(self.target.mean())

    @cached_property
    def standard(self) -> Floats:
        return (self.target - self.centre) / self.scale

    @property
    def sparse(self) -> bool:
        return max(self.rows.categories) > MOST_DENSE_LEVELS

    @cached_property
    def design(self) -> Callable[[FeatureRows], Any]:
        """For linear models: standardised, with dummies for categories and for gaps. It sees no target."""
        from scipy import sparse

        kinds = np.array(self.rows.categories)
        measured = np.ma.masked_invalid(self.rows.matrix[:, kinds == 0])
        centre, spread = np.ma.filled(measured.mean(axis=0), 0), np.ma.filled(measured.std(axis=0), 0)
        gaps = np.ma.getmaskarray(measured).any(axis=0)

        def dummies(codes: Floats, levels: int) -> Any:
            known = np.flatnonzero(~np.isnan(codes))
            return sparse.csr_matrix((np.ones(len(known)), (known, codes[known].astype(np.intp))), (len(codes), levels))

        def design(rows: FeatureRows) -> Any:
            values = (rows.matrix[:, kinds == 0] - centre) / np.where(spread > 0, spread, 1)
            levels = [dummies(rows.matrix[:, at], kinds[at]) for at in np.flatnonzero(kinds)]
            # Clipping keeps one wild value from throwing a prediction far out.
            numbers = np.hstack([np.nan_to_num(values).clip(-6, 6), np.isnan(values[:, gaps])])
            if self.sparse:
                return sparse.hstack([sparse.csr_matrix(numbers), *levels], format="csr")
            return np.hstack([numbers, *(one.toarray() for one in levels)])

        return design


def _each_fold(fit: Callable[[Task, Indices], Predictor]) -> Callable[[Task], list[Predictor]]:
    return lambda task: [fit(task, train) for train, _ in task.splits]


def _arm_means(task: Task, train: Indices) -> Floats:
    arm, weight = task.rows.arms[train], task.weight[train]
    return np.asarray(np.bincount(arm, weight * task.standard[train]) / np.bincount(arm, weight))


def _mean(task: Task, train: Indices) -> Predictor:
    means = _arm_means(task, train)
    return lambda rows: means[rows.arms]


def _linear(penalty: float, task: Task, train: Indices) -> Predictor:
    """Logistic for a propensity. For an outcome, a ridge for all arms, then one for what is left in each."""
    from sklearn.linear_model import LogisticRegression, Ridge

    if len(train) > MOST_LINEAR_ROWS:
        drawn = np.random.default_rng(0).random(len(train)) * len(train) < MOST_LINEAR_ROWS
        label = task.target[train].astype(np.intp) if task.rows.arm is None else task.rows.arm[train]
        train = train[drawn | (np.bincount(label) < len(train) / 1000)[label]]  # A tiny arm is kept whole.
    rows, target, weight = task.rows[train], task.standard[train], task.weight[train]
    design = task.design(rows)
    if rows.arm is None:
        solver = "newton-cg" if task.sparse else "newton-cholesky"
        chance = LogisticRegression(C=1 / penalty, solver=solver).fit(design, target, weight)
        return lambda new: np.asarray(chance.predict_proba(task.design(new))[:, 1])
    shared = Ridge(penalty).fit(design, target - _arm_means(task, train)[rows.arm], weight)
    left = target - shared.predict(design)
    own = [
        Ridge(penalty).fit(design[mine], left[mine], weight[mine]) for mine in rows.arm == np.unique(rows.arm)[:, None]
    ]
    slopes, levels = (
        np.array([shared.coef_ + one.coef_ for one in own]),
        np.array([shared.intercept_ + one.intercept_ for one in own]),
    )
    if task.sparse:
        return lambda new: (task.design(new) @ slopes.T + levels)[np.arange(len(new)), new.arms]
    return lambda new: np.einsum("ij,ij->i", task.design(new), slopes[new.arms]) + levels[new.arms]


def _lightly_penalised(task: Task) -> list[Predictor]:
    """A level has few rows to outweigh a penalty with, and what the penalty takes from it stays confounded."""
    return _each_fold(partial(_linear, 0.1 if task.sparse else 2))(task)


def _boosted(leaves: int, task: Task) -> list[Predictor]:
    """LightGBM, with as many trees as lower the held-out error."""
    import lightgbm

    small = len(task.rows) < SMALL
    settings = {
        "objective": "binary" if task.binary else "regression",
        "num_leaves": leaves,
        "learning_rate": 0.1 if small else 0.15,
        "min_data_in_leaf": 10 if small else 50,
        "lambda_l2": 1,
        "max_bin": 63,
        "num_threads": 1 if small else 0,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }
    categorical = np.flatnonzero(task.rows.categories).tolist()
    data = lightgbm.Dataset(
        task.rows.for_trees, task.standard, weight=task.weight, categorical_feature=categorical, params=settings
    )
    stopping = lightgbm.early_stopping(20 if small else 10, verbose=False)
    fitted: Any = lightgbm.cv(
        settings, data, 1000 if small else 300, task.splits, callbacks=[stopping], return_cvbooster=True
    )["cvbooster"]

    def predict(booster: Any, rows: FeatureRows) -> Floats:
        return np.asarray(
            booster.predict(rows.for_trees, num_iteration=fitted.best_iteration, num_threads=settings["num_threads"])
        )

    return [partial(predict, booster) for booster in fitted.boosters]


def _forest(task: Task, train: Indices) -> Predictor:
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(40, min_samples_leaf=5, max_features=0.5, random_state=0)
    forest.fit(task.rows[train].for_trees, task.standard[train], task.weight[train])
    return lambda rows: np.asarray(forest.predict(rows.for_trees))


LEARNERS: dict[str, list[Callable[[Task], list[Predictor]]]] = {
    "mean": [_each_fold(_mean)],
    "linear": [_lightly_penalised, _each_fold(partial(_linear, 100))],
    "boosted": [partial(_boosted, 8)],
    "forest": [_each_fold(_forest)],
}
"""By family. Each predicts a task's standardised target."""

"""Who is fitted on, and who is judged on."""

from dataclasses import dataclass, replace

import numpy as np

from upliftstudy.bench.boosters import fingerprint, workable_scale
from upliftstudy.bench.folds import assign_folds
from upliftstudy.bench.instance import Instance, generator, strata, taken
from upliftstudy.bench.preprocessing import MANY_LEVELS
from upliftstudy.errors import InputError
from upliftstudy.metrics.sample import Flags, Floats, Indices, Sample
from upliftstudy.spec.study import Protocol

SET_ASIDE_ONE_IN = 5


@dataclass(frozen=True)
class Fold:
    """All that a worker is sent. Of the rows to predict it holds no treatment and no outcome, so they cannot leak."""

    features: Floats
    sample: Sample
    to_predict: Floats
    categorical: tuple[bool, ...]
    seed: int
    told_propensity: Floats | None = None
    """The known propensity of the rows to predict, if the estimators are to use the known one."""
    clusters: Indices | None = None

    @property
    def digest(self) -> str:
        training = (self.features, self.sample.treated, self.sample.outcome, self.sample.propensity)
        # Absent parts are left out, so that the cells of release 1.0.0 keep their keys.
        rescaled = None if workable_scale(self.sample.outcome) == (0, 1) else True
        optional: tuple[tuple[str, object], ...]
        optional = (("told", self.told_propensity), ("clusters", self.clusters), ("rescaled", rescaled))
        # Cells that were fitted with the rarest levels pooled must not be reused.
        levels = (len(np.unique(column)) for column in self.features.T[list(self.categorical)])
        optional += (("every level", any(count >= MANY_LEVELS for count in levels) or None),)
        present = [fingerprint(name, part) for name, part in optional if part is not None]
        return fingerprint(*training, self.to_predict, self.categorical, self.seed, *present)

    def inner(self, count: int) -> list[tuple["Fold", Sample]]:
        """Folds within the training rows, each with the people who validate it."""
        numbers = assign_folds(strata(self.sample), self.clusters, count, generator(self.seed, "inner"))
        return [(self._without(out), self.sample.take(out)) for out in (numbers == number for number in range(count))]

    def _without(self, out: Flags) -> "Fold":
        return replace(
            self,
            features=self.features[~out],
            sample=self.sample.take(~out),
            to_predict=self.features[out],
            told_propensity=None if self.told_propensity is None else taken(self.sample.propensity, out),
            clusters=taken(self.clusters, ~out),
        )


@dataclass(frozen=True, eq=False)
class Split:
    """One fold of one repeat, as row numbers of its instance."""

    instance: Instance
    repeat: int
    fold: int
    train: Indices
    held_out: Indices
    seed: int
    tells_propensity: bool = False

    @property
    def predicted(self) -> Indices:
        """Test people are always predicted, so that both protocols share their fits."""
        return np.concatenate([self.held_out, self.instance.test_rows])

    def for_worker(self) -> Fold:
        matrix, whole = self.instance.matrix, self.instance.sample
        visible = Sample(whole.treated, whole.outcome, whole.propensity).take(self.train)
        told = taken(whole.propensity, self.predicted) if self.tells_propensity else None
        clusters = taken(self.instance.clusters, self.train)
        return Fold(
            matrix[self.train], visible, matrix[self.predicted], self.instance.categorical, self.seed, told, clusters
        )


def splits(instance: Instance, protocol: Protocol, seed: int, tells_propensity: bool = False) -> list[Split]:
    disjoint = protocol.kind == "disjoint"
    if disjoint and instance.test is None:
        parts = assign_folds(
            strata(instance.sample), instance.clusters, SET_ASIDE_ONE_IN, instance.random(seed, "test")
        )
        instance = replace(instance, test=parts == 0)
    rows = instance.working_rows
    working, clusters = instance.sample.take(rows), taken(instance.clusters, rows)
    units, noun = (rows, "rows") if clusters is None else (clusters, "clusters")
    smaller_arm = min(len(np.unique(units[arm])) for arm in (working.treated, ~working.treated))
    if smaller_arm < protocol.folds:
        raise InputError(
            f'instance "{instance.name}" has only {smaller_arm} {noun} in an arm: too few for {protocol.folds} folds.'
        )
    result = []
    for repeat in range(protocol.repeats):
        folds = assign_folds(strata(working), clusters, protocol.folds, instance.random(seed, "folds", repeat))
        for fold in range(protocol.folds):
            fit_seed = int(instance.random(seed, "fit", repeat, fold).integers(2**31 - 1))
            # A selector pools a repeat's folds, and one fold's selection rows are another's training rows.
            # So in the disjoint protocol each fit is a repeat of its own.
            label = (repeat * protocol.folds + fold, 0) if disjoint else (repeat, fold)
            if clusters is not None and not working.take(folds == fold).has_both_arms:
                raise InputError(f'a fold of instance "{instance.name}" holds only one arm. Use fewer folds.')
            result.append(Split(instance, *label, rows[folds != fold], rows[folds == fold], fit_seed, tells_propensity))
    return result

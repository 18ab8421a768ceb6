"""Who is fitted on, and who is judged on."""

from dataclasses import dataclass, replace

import numpy as np

from upliftstudy.bench.boosters import fingerprint
from upliftstudy.bench.instance import Instance, generator, strata
from upliftstudy.errors import InputError
from upliftstudy.metrics.sample import Floats, Indices, Sample
from upliftstudy.spec.study import Protocol

SET_ASIDE_ONE_IN = 5


@dataclass(frozen=True)
class Fold:
    """All that a worker is sent. Of the rows to predict it holds the features only, so nothing else can leak."""

    features: Floats
    sample: Sample
    to_predict: Floats
    categorical: tuple[bool, ...]
    seed: int

    @property
    def digest(self) -> str:
        training = (self.features, self.sample.treated, self.sample.outcome, self.sample.propensity)
        return fingerprint(*training, self.to_predict, self.categorical, self.seed)

    def inner(self, count: int) -> list[tuple["Fold", Sample]]:
        """Folds within the training rows, each with the people who validate it."""
        numbers = assign_folds(self.sample, count, generator(self.seed, "inner"))
        return [
            (
                replace(
                    self, features=self.features[~out], sample=self.sample.take(~out), to_predict=self.features[out]
                ),
                self.sample.take(out),
            )
            for out in (numbers == number for number in range(count))
        ]


@dataclass(frozen=True, eq=False)
class Split:
    """One fold of one repeat, as row numbers of its instance."""

    instance: Instance
    repeat: int
    fold: int
    train: Indices
    held_out: Indices
    seed: int

    @property
    def predicted(self) -> Indices:
        """Test people are always predicted, so that both protocols share their fits."""
        return np.concatenate([self.held_out, self.instance.test_rows])

    def for_worker(self) -> Fold:
        matrix, whole = self.instance.matrix, self.instance.sample
        visible = Sample(whole.treated, whole.outcome, whole.propensity).take(self.train)
        return Fold(matrix[self.train], visible, matrix[self.predicted], self.instance.categorical, self.seed)


def assign_folds(sample: Sample, count: int, random: np.random.Generator) -> Indices:
    """Each row's fold: the rows of each stratum are shuffled and dealt out in turn."""
    shuffled = random.permutation(len(sample))
    folds = np.empty(len(sample), dtype=np.intp)
    folds[shuffled[np.argsort(strata(sample)[shuffled], kind="stable")]] = np.arange(len(sample)) % count
    return folds


def splits(instance: Instance, protocol: Protocol, seed: int) -> list[Split]:
    disjoint = protocol.kind == "disjoint"
    if disjoint and instance.test is None:
        parts = assign_folds(instance.sample, SET_ASIDE_ONE_IN, instance.random(seed, "test"))
        instance = replace(instance, test=parts == 0)
    rows = instance.working_rows
    working = instance.sample.take(rows)
    smaller_arm = int(min(working.treated.sum(), (~working.treated).sum()))
    if smaller_arm < protocol.folds:
        raise InputError(
            f'instance "{instance.name}" has only {smaller_arm} rows in an arm: too few for {protocol.folds} folds.'
        )
    result = []
    for repeat in range(protocol.repeats):
        folds = assign_folds(working, protocol.folds, instance.random(seed, "folds", repeat))
        for fold in range(protocol.folds):
            fit_seed = int(instance.random(seed, "fit", repeat, fold).integers(2**31 - 1))
            # A selector pools a repeat's folds, and one fold's selection rows are another's training rows.
            # So in the disjoint protocol each fit is a repeat of its own.
            label = (repeat * protocol.folds + fold, 0) if disjoint else (repeat, fold)
            result.append(Split(instance, *label, rows[folds != fold], rows[folds == fold], fit_seed))
    return result

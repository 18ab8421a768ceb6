"""From out-of-fold predictions to the rows of a result table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from upliftstudy.bench.cells import CellResult
from upliftstudy.bench.instance import Instance
from upliftstudy.bench.nuisances import MU0, MU1, NUISANCES, PROPENSITY
from upliftstudy.bench.preprocessing import PROPENSITY_BOUNDS
from upliftstudy.bench.protocol import Split
from upliftstudy.metrics.catalog import columns_for
from upliftstudy.metrics.definitions import ScoreMetric
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.sample import Floats
from upliftstudy.predictions.predictions import Predictions
from upliftstudy.predictions.scoring import metrics_of
from upliftstudy.spec.study import Study

YARDSTICKS = {"treat_all": 1.0, "treat_none": -1.0}


@dataclass(frozen=True)
class Predicted:
    """A split with its finished cells."""

    split: Split
    cells: Mapping[str, CellResult]

    @property
    def held_out(self) -> slice:
        return slice(len(self.split.held_out))

    @property
    def test(self) -> slice:
        return slice(len(self.split.held_out), None)

    @property
    def fitted_propensity(self) -> Floats | None:
        return self.cells[PROPENSITY].scores if PROPENSITY in self.cells else None

    @cached_property
    def propensity(self) -> Floats | None:
        known, fitted = self.split.instance.sample.propensity, self.fitted_propensity
        if known is not None:
            return known[self.split.predicted]
        return None if fitted is None else np.clip(fitted, *PROPENSITY_BOUNDS)

    def stages(self, disjoint: bool) -> dict[str, slice]:
        return {"select": self.held_out, "evaluate": self.test} if disjoint else {"evaluate": self.held_out}

    def predictions(self, part: slice) -> Predictions:
        """Those of the models that finished."""
        fitted = {"propensity": self.propensity}
        if all(name in self.cells and self.cells[name].scores is not None for name in (MU0, MU1)):
            fitted |= {"mu0": self.cells[MU0].scores, "mu1": self.cells[MU1].scores}
        roles: dict[str, Any] = {role: values[part] for role, values in fitted.items() if values is not None}
        finished = {name: self.outcome(name).scores for name in sorted(self.cells) if name not in NUISANCES}
        instance, rows = self.split.instance, self.split.predicted[part]
        return Predictions(
            {name: scores[part] for name, scores in finished.items() if scores is not None},
            replace(instance.sample.take(rows), **roles),
            clusters=None if instance.clusters is None else instance.clusters[rows],
        )

    def clipped(self, part: slice) -> int:
        fitted = self.fitted_propensity
        return 0 if fitted is None else int(np.sum(np.clip(fitted, *PROPENSITY_BOUNDS)[part] != fitted[part]))

    def outcome(self, model: str) -> CellResult:
        if self.propensity is None:
            failed = self.cells[PROPENSITY]
            return CellResult(failed.status, message=f"the propensity was not fitted: {failed.message}")
        return self.cells[model]


def calibrated_threshold(model: str, selection: Sequence[Predicted]) -> float | None:
    """The threshold with the lowest risk on the pooled held-out rows of these splits."""
    usable = [(one, scores) for one in selection if (scores := one.outcome(model).scores) is not None]
    if not usable:
        return None
    rows = np.concatenate([one.split.held_out for one, _ in usable])
    propensity = np.concatenate([np.asarray(one.propensity)[one.held_out] for one, _ in usable])
    people = replace(usable[0][0].split.instance.sample.take(rows), propensity=propensity)
    if people.randomized is not None and not people.take(people.randomized).has_both_arms:
        return None
    return Evaluation(np.concatenate([scores[one.held_out] for one, scores in usable]), people).best_threshold()


def instance_rows(study: Study, predicted: Sequence[Predicted], models: Sequence[str]) -> Iterator[dict[str, Any]]:
    instance, disjoint = predicted[0].split.instance, study.protocol.kind == "disjoint"
    about = {"design": instance.design} | _covariates(instance)
    stages = [
        {stage: (part, one.predictions(part)) for stage, part in one.stages(disjoint).items()} for one in predicted
    ]
    for model in models:
        yardstick, thresholds = study.yardsticks and model in YARDSTICKS, {}
        for one, parts in zip(predicted, stages, strict=True):
            split, outcome = one.split, one.outcome(model)
            if instance.sample.binary and split.repeat not in thresholds:
                selection = [one] if disjoint else [other for other in predicted if other.split.repeat != split.repeat]
                # A yardstick is a fixed policy, which calibration would turn into another.
                thresholds[split.repeat] = 0.0 if yardstick else calibrated_threshold(model, selection)
            for stage, (part, predictions) in parts.items():
                row = {"instance": instance.name, "model": model, "repeat": split.repeat, "fold": split.fold}
                row |= {"stage": stage, "status": outcome.status, "message": outcome.message, "yardstick": yardstick}
                row |= about | {"n_rows": len(split.predicted[part]), "n_clipped": one.clipped(part)}
                if outcome.scores is not None:
                    row |= _metrics(predictions, model, study.at, instance.sample.binary, yardstick)
                    if (threshold := thresholds.get(split.repeat)) is not None:
                        row |= _calibrated(predictions.evaluation(model), threshold)
                yield row


def _metrics(
    predictions: Predictions, model: str, percents: Sequence[float], binary: bool, yardstick: bool
) -> dict[str, float]:
    # One fold's outcomes can all be 0 or 1 by accident, so the whole instance says whether they are binary.
    columns = columns_for(predictions.sample, percents, in_study=True, binary=binary)
    # A yardstick's ±1 is a policy, and estimates no effect.
    sized = [
        column.name
        for column in columns
        if yardstick and isinstance(column.metric, ScoreMetric) and not column.metric.binary_only
    ]
    return metrics_of(predictions, model, columns) | dict.fromkeys(sized, np.nan)


def _calibrated(model: Evaluation, threshold: float) -> dict[str, float]:
    with np.errstate(divide="ignore", invalid="ignore"):
        return {"policy_risk_calibrated": float(model.risks(np.array([threshold]))[0]), "threshold": threshold}


def _covariates(instance: Instance) -> dict[str, float]:
    """Properties of a whole instance, which the paper searches for a cause of its first finding (appendix E.1)."""
    people = instance.sample.take(instance.working_rows)
    outcome, share = people.outcome, people.treated_share
    with np.errstate(divide="ignore", invalid="ignore"):
        columns = {
            "outcome_mean": outcome.mean(),
            "outcome_kurtosis": np.mean(((outcome - outcome.mean()) / outcome.std()) ** 4) - 3,
            "outcome_cv": outcome.std() / abs(outcome.mean()),
            "arm_ratio": outcome[people.treated].mean() / outcome[~people.treated].mean(),
        }
        if people.effect is not None:
            columns["composite_r"] = abs(people.effect.mean()) / people.effect.std() * np.sqrt((1 - share) / share)
    return {name: float(value) if np.isfinite(value) else np.nan for name, value in columns.items()}

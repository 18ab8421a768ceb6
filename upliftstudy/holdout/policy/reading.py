"""From a table to a trial with any number of arms, and each model's scores."""

from dataclasses import dataclass

from upliftstudy.holdout.bootstrap import refuse_few_units
from upliftstudy.holdout.policy.cautions import trial_warnings
from upliftstudy.holdout.policy.trial import Trial, trial_of
from upliftstudy.inference.arrays import Floats
from upliftstudy.metrics.sample import Flags
from upliftstudy.predictions.fitting import with_nuisances
from upliftstudy.predictions.predictions import Predictions
from upliftstudy.predictions.reading import read_predictions, refuse_many_models
from upliftstudy.spec.allocation import Allocating
from upliftstudy.tables.table import Table


@dataclass(frozen=True)
class ScoredTrial:
    trial: Trial
    columns: dict[str, list[str]]
    scores: dict[str, Floats]
    """Each model's, as people × treated arms."""


def read_holdout(
    table: Table, given: Allocating, cluster: str | None = None, within: Flags | None = None
) -> ScoredTrial:
    holdout = read_predictions(table, given, cluster, within=within)
    refuse_many_models(len(holdout.scores))
    return scored_trial(with_nuisances(holdout).in_canonical_order(), given)


def scored_trial(holdout: Predictions, given: Allocating) -> ScoredTrial:
    refuse_few_units(holdout.units, holdout.clusters is not None)
    scores = {model: own.reshape(len(own), -1) for model, own in holdout.scores.items()}
    return ScoredTrial(
        trial_of(holdout, given.cost, list(trial_warnings(holdout))), dict(holdout.labels.columns), scores
    )

"""What makes a holdout's intervals, its Qini or its models less than they seem."""

from collections.abc import Hashable, Iterator

import numpy as np

from upliftstudy.errors import counted, listing
from upliftstudy.holdout.goals import RankingGoal, Terms, above_zero, below_zero
from upliftstudy.holdout.moments import BootstrapMoments
from upliftstudy.holdout.ranking.resampled_metrics import lead_of
from upliftstudy.holdout.selection import shared
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.metrics.catalog import column_of
from upliftstudy.metrics.cautions import few_heavy_rows
from upliftstudy.metrics.qini_term import qini_term_warnings
from upliftstudy.metrics.sample import Flags, Floats, Indices, is_binary
from upliftstudy.predictions.overlap import overlap_warnings
from upliftstudy.predictions.predictions import Predictions

FEW_EVENTS = 30
FEW_CLUSTERS = 40
FEW_CLUSTERS_IN_AN_ARM = 15


def holdout_warnings(predictions: Predictions) -> list[str]:
    sample, warnings = predictions.sample, list(predictions.notes)
    arms = {"treated": sample.treated, "control": ~sample.treated}
    warnings += thin_arm_warnings(sample.outcome, arms, predictions.clusters, predictions.labels.minimized)
    warnings += weight_warnings(sample.row_weight, arms)
    return warnings + overlap_warnings(predictions)


def thin_arm_warnings(
    outcome: Floats, arms: dict[str, Flags], clusters: Indices | None, minimized: bool
) -> Iterator[str]:
    binary = is_binary(outcome)
    for arm, rows in arms.items():
        events = int(np.count_nonzero(outcome[rows]))
        rarer = min(events, int(rows.sum()) - events) if binary else events
        if rarer < FEW_EVENTS:
            what = counted(rarer, "event" if (rarer == events) != (minimized and binary) else "non-event")
            yield f"Few events: the {arm} arm has only {what}, so the intervals may cover too seldom."
    if clusters is not None:
        units, fewest = int(clusters.max()) + 1, min(len(np.unique(clusters[rows])) for rows in arms.values())
        if units < FEW_CLUSTERS or fewest < FEW_CLUSTERS_IN_AN_ARM:
            yield (
                f"Few clusters: there are {units}, and {fewest} in the {'smaller' if len(arms) == 2 else 'smallest'} "
                "arm, so the intervals may cover too seldom."
            )


def weight_warnings(weight: Floats | None, arms: dict[str, Flags]) -> Iterator[str]:
    for arm, rows in arms.items() if weight is not None else ():
        if size := few_heavy_rows(np.asarray(weight)[rows]):
            yield (
                f"A few heavy weights decide the {arm} arm: its effective sample size is {size:,.0f} of "
                f"{rows.sum():,} rows, so the intervals may cover too seldom."
            )


def model_warnings(
    predictions: Predictions, tallies: dict[Hashable, BootstrapMoments], settings: Settings
) -> Iterator[str]:
    models = list(predictions.scores)

    def leads_in(metric: str, settings: Settings) -> list[Estimate]:
        return tallies[lead_of(metric)].estimates(np.eye(len(models)), settings)

    def behind_chance(metric: str, settings: Settings = settings) -> list[str]:
        leads = leads_in(metric, settings)
        return [model for model, lead in zip(models, leads, strict=True) if below_zero(lead)]

    ranking, strict = RankingGoal(predictions, Terms()).metric, shared(settings, 10 * len(models))
    every = behind_chance(ranking) == models
    # A constant or random baseline is never clearly worse, and must not hide the others' sign.
    some = [] if any(map(above_zero, leads_in(ranking, strict))) else behind_chance(ranking, strict)
    if every or some:
        who = "Every model is" if every else f"{listing(some, 6)} {'is' if len(some) == 1 else 'are'}"
        yield (
            f"{who} clearly worse than random targeting, so a sign may be wrong. --minimize says that less of "
            "the outcome is better, and --flip-scores that a low score means: treat first."
        )
    qini, centered = (column_of(name, predictions.between_arms).name for name in ("qini", "qini_centered"))
    yield from qini_term_warnings(models, tallies[qini].exact, tallies[centered].exact)
    if "dr_loss" in tallies and (worse := behind_chance("dr_loss")):
        yield (
            f"As an estimate of each person's effect, {listing(worse, 6)} {'does' if len(worse) == 1 else 'do'} worse "
            "than a constant effect (dr_loss). Such a score may still rank people well."
        )

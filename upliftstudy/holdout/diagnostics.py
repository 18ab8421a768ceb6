"""What makes a holdout's intervals, its Qini or its models less than they seem."""

from collections.abc import Hashable, Iterator

import numpy as np

from upliftstudy.errors import counted, listing
from upliftstudy.holdout.decision import above_zero, below_zero
from upliftstudy.holdout.goals import Goal, RankingGoal
from upliftstudy.holdout.moments import BootstrapMoments
from upliftstudy.holdout.policy.trial import COST, Trial
from upliftstudy.holdout.ranking.resampled_metrics import lead_of
from upliftstudy.holdout.selection import shared
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.metrics.catalog import column_of
from upliftstudy.metrics.diagnostics import SMALL_EFFECTIVE_SHARE, effective_size, few_heavy_rows
from upliftstudy.metrics.qini_term import qini_term_warnings
from upliftstudy.metrics.sample import Flags, Floats, Indices, is_binary
from upliftstudy.predictions.diagnostics import uneven_folds
from upliftstudy.predictions.overlap import fit_warnings, overlap_warnings
from upliftstudy.predictions.predictions import Predictions

_TWO_ARMS = ("control", "treated")
FEW_POSITIVE = 0.25
FEW_EVENTS = 30
FEW_CLUSTERS = 40
FEW_CLUSTERS_IN_AN_ARM = 15


def holdout_warnings(predictions: Predictions) -> list[str]:
    sample, names = predictions.sample, [f'"{name}"' for name in predictions.arm_names]
    arms = {name: predictions.arm == arm for arm, name in enumerate(names if predictions.several else _TWO_ARMS)}
    return [
        *predictions.notes,
        *thin_arm_warnings(sample.outcome, arms, predictions.clusters, predictions.labels.minimized),
        *weight_warnings(sample.row_weight, arms),
        *(_overlap_of_several(predictions, arms) if predictions.several else overlap_warnings(predictions)),
    ]


def _overlap_of_several(predictions: Predictions, arms: dict[str, Flags]) -> Iterator[str]:
    yield from fit_warnings(predictions.fitted, len(predictions.arm))
    if (chances := predictions.chances) is None:
        return
    thin, weight = [], 1 if predictions.sample.weight is None else predictions.sample.weight
    for (name, rows), chance in zip(arms.items(), chances.T, strict=True):
        if (size := effective_size((weight / chance)[rows])) < SMALL_EFFECTIVE_SHARE * np.sum(rows):
            thin.append(f"{size:,.0f} of {rows.sum():,} rows in {name}")
    if thin:
        yield f"The arms overlap poorly, or the weights are uneven. The effective sample size is {', '.join(thin)}."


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


def model_warnings(goal: Goal, moments: dict[Hashable, BootstrapMoments], settings: Settings) -> Iterator[str]:
    models = list(goal.predictions.scores)

    def leads_in(metric: str, settings: Settings) -> list[Estimate]:
        return moments[lead_of(metric)].estimates(np.eye(len(models)), settings)

    def behind_chance(metric: str, settings: Settings = settings) -> list[str]:
        leads = leads_in(metric, settings)
        return [model for model, lead in zip(models, leads, strict=True) if below_zero(lead)]

    ranking, strict = RankingGoal(goal.predictions, goal.terms).metric, shared(settings, 10 * len(models))
    every = behind_chance(ranking) == models
    # A constant or random baseline is never clearly worse, and must not hide the others' sign.
    some = [] if any(map(above_zero, leads_in(ranking, strict))) else behind_chance(ranking, strict)
    if every or some:
        who = "Every model is" if every else f"{listing(some, 6)} {'is' if len(some) == 1 else 'are'}"
        yield (
            f"{who} clearly worse than random targeting, so a sign may be wrong. --minimize says that less of "
            "the outcome is better, and --flip-scores that a low score means: treat first."
        )
    if "dr_loss" in moments and (worse := behind_chance("dr_loss")):
        yield (
            f"As an estimate of each person's effect, {listing(worse, 6)} {'does' if len(worse) == 1 else 'do'} worse "
            "than a constant effect (dr_loss). Such a score may still rank people well."
        )


def qini_warnings(predictions: Predictions, moments: dict[Hashable, BootstrapMoments]) -> Iterator[str]:
    qini, centered = (column_of(name, predictions.between_arms).name for name in ("qini", "qini_centered"))
    yield from qini_term_warnings(list(predictions.scores), moments[qini].exact, moments[centered].exact)


def trial_warnings(holdout: Predictions) -> Iterator[str]:
    yield from holdout_warnings(holdout)
    yield from () if holdout.folds is None else uneven_folds(holdout.scores, holdout.folds)
    large = (name for name, scores in holdout.scores.items() if np.mean(abs(scores) > 1) > 0.1)
    if holdout.sample.binary and (names := list(large)):
        yield f"{listing(names)} often scores beyond 1, which no effect on a 0/1 outcome can. Is it in percent?"


def budget_warnings(trial: Trial) -> Iterator[str]:
    dearest = float(trial.people.mass @ trial.people.summands[COST].max(axis=1))
    if ample := [budget for budget in trial.terms.budgets if budget > dearest * (1 + 1e-9)]:
        yield (
            f"A budget of {min(ample):g} limits nothing: the dearest arm for everyone costs {dearest:.3g}. A budget is "
            "the mean cost a person, so divide a total by the number of people."
        )


def sign_warnings(
    holdout: Predictions, leads: list[Estimate], gains_at_random: list[tuple[str, Estimate]]
) -> Iterator[str]:
    if all(map(below_zero, leads)):
        yield (
            "Every model is clearly worse than its own shares given at random. If less of the outcome is better, add "
            "--minimize. If a low score means that an arm helps, add --flip-scores."
        )
    helping = [arm for arm, gain in gains_at_random if above_zero(gain)]
    if helping and all(np.mean(scores > 0) < FEW_POSITIVE for scores in holdout.scores.values()):
        yield (
            f'The scores say that few are helped, yet "{helping[0]}" clearly helps on average. '
            "If a low score means that an arm helps, add --flip-scores."
        )

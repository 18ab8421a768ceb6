"""From a table to a trial with any number of arms, and each model's scores."""

from dataclasses import dataclass, replace

import numpy as np

from upliftstudy.errors import InputError, listing
from upliftstudy.holdout.allocation.cautions import trial_warnings
from upliftstudy.holdout.allocation.columns import order_notes, other_roles, read_costs, read_scores, score_columns
from upliftstudy.holdout.allocation.trial import Observed, Trial, trial_of
from upliftstudy.holdout.resampling import refuse_few_units
from upliftstudy.inference.arrays import Floats
from upliftstudy.metrics.sample import Flags, is_binary, refuse_rows
from upliftstudy.predictions import stored
from upliftstudy.predictions.diagnostics import (
    poor_outcome_models,
    refuse_outcome_as_prediction,
    repeated_people,
    uneven_folds,
)
from upliftstudy.predictions.features import read_features, refuse_copies
from upliftstudy.predictions.nuisances import UNUSED_FEATURES, cross_fit
from upliftstudy.predictions.patterns import expanded
from upliftstudy.predictions.predictions import Wording, canonical_order
from upliftstudy.predictions.reading import minimized, read_folds
from upliftstudy.spec.allocation import Allocating
from upliftstudy.tables.people import Assigned, People, read_arms
from upliftstudy.tables.table import Table

ROUNDED_CHANCE = 0.005
"""How far a chance that was printed to two places may be off."""


@dataclass(frozen=True)
class ScoredTrial:
    trial: Trial
    columns: dict[str, list[str]]
    scores: dict[str, Floats]
    """Each model's, as people × treated arms."""


def read_holdout(
    table: Table, given: Allocating, cluster: str | None = None, within: Flags | None = None
) -> ScoredTrial:
    if stored.is_stored(table):
        raise InputError(
            f"{table.name} holds exported predictions, which list each person once for each model and repeat. "
            "`compare` reads those. `allocate` needs a row for each person, and a column for each score."
        )
    assigned = read_arms(table, given.treatment, given, within, given.weight)
    _require_arms(assigned, given)
    people, arms, notes = assigned.people, assigned.labels[1:], list(assigned.notes)
    columns = score_columns(table, given, arms, cluster, notes)
    predicted = [*(column for own in columns.values() for column in own), given.mu0, *given.mu1]
    refuse_outcome_as_prediction(table, predicted, given.outcome)
    notes += [] if cluster else repeated_people(people)
    notes += order_notes([*columns.values(), given.cost, given.mu1], arms)
    notes += order_notes([given.propensity], assigned.labels)
    scores = {
        model: np.column_stack([read_scores(people, column, given.flip_scores) for column in own])
        for model, own in columns.items()
    }
    observed = _observed(assigned, given, cluster, notes)
    notes += [] if observed.folds is None else uneven_folds(scores, observed.folds)
    if is_binary(observed.outcome) and (large := [name for name, one in scores.items() if np.mean(abs(one) > 1) > 0.1]):
        notes.append(f"{listing(large)} often scores beyond 1, which no effect on a 0/1 outcome can. Is it in percent?")
    if given.covariates:
        taken = [*other_roles(given), cluster, *(column for own in columns.values() for column in own)]
        names = expanded(table, given.covariates, taken, notes)
        observed = _with_nuisances(observed, people, names, given, notes, scores)
    order = canonical_order([*(column for name in sorted(scores) for column in scores[name].T), *observed.columns])
    observed = observed.take(order)
    for model in scores:
        scores[model] = scores[model][order]
    labels = Wording(given.treatment, given.outcome, assigned.labels, cluster, given.minimize, given.flip_scores)
    trial = trial_of(observed, labels, [*table.notes, *notes, *trial_warnings(observed, labels)])
    refuse_few_units(trial.units, bool(cluster))
    return ScoredTrial(trial, columns, scores)


def _require_arms(assigned: Assigned, given: Allocating) -> None:
    where = f'column "{given.treatment}" of {assigned.people.table.name}'
    if len(assigned.labels) < 2:
        raise InputError(f'{where} holds no arm but the control, "{given.control}".')
    if len(assigned.labels) <= len(given.treated):
        raise InputError(f"the treated arms {listing(given.treated)} name one arm twice.")
    rows = np.bincount(assigned.arm, minlength=len(assigned.labels))
    if empty := [label for label, count in zip(assigned.labels, rows, strict=True) if not count]:
        raise InputError(f"{where} has no rows of the arm {listing(empty)}.")


def _observed(assigned: Assigned, given: Allocating, cluster: str | None, notes: list[str]) -> Observed:
    people, arm, costs = assigned.people, assigned.arm, given.cost
    outcome = people.outcomes(given.outcome)
    expected = np.column_stack([people.numbers(name) for name in (given.mu0, *given.mu1)]) if given.mu0 else None
    notes += [] if expected is None else poor_outcome_models(outcome, expected[np.arange(len(arm)), arm])
    if given.minimize:
        binary = is_binary(outcome)
        outcome, expected = minimized(outcome, binary), None if expected is None else minimized(expected, binary)
    personal = any(isinstance(cost, str) for cost in costs)
    return Observed(
        arm,
        outcome,
        np.column_stack([read_costs(people, cost) for cost in costs]) if personal else np.array(costs),
        people.weights(given.weight) if given.weight else None,
        people.groups(cluster) if cluster else None,
        read_folds(people, [given.fold], arm, given.treatment) if given.fold else None,
        expected,
        _chances(people, given.propensity, notes) if given.propensity else None,
    )


def _chances(people: People, names: list[str], notes: list[str]) -> Floats:
    chances = np.column_stack([people.chances(name) for name in names])
    if len(names) == 1:
        return np.column_stack([1 - chances, chances])
    total, slack = chances.sum(axis=1), ROUNDED_CHANCE * len(names)
    refuse_rows(total > 1 + slack, f"the sum of the propensities {listing(names)}", "above 1", people.rows)
    if total.min() < 1 - slack:
        notes.append(
            f"The propensities add up to as little as {total.min():.3g}, as when an arm is left out. They were scaled "
            "to add up to 1 over the arms that are kept."
        )
    return np.asarray(chances / total[:, None])


def _with_nuisances(
    observed: Observed, people: People, names: list[str], given: Allocating, notes: list[str], scores: dict[str, Floats]
) -> Observed:
    features = read_features(people, names, given.treatment, given.outcome, given.categorical)
    refuse_copies(features, {"treatment": observed.arm, "outcome": observed.outcome})
    wanted = observed.expected is None, observed.chances is None
    if not any(wanted):
        notes.append(UNUSED_FEATURES)
        return observed
    others = [*(column for name in sorted(scores) for column in scores[name].T), *observed.columns]
    found = cross_fit(features, observed.arm, observed.outcome, observed.clusters, observed.weight, *wanted, others)
    return replace(
        observed,
        expected=found.outcomes if wanted[0] else observed.expected,
        chances=found.chances if wanted[1] else observed.chances,
        fitted=found.fitted,
    )

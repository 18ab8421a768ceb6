"""From a table and the roles of its columns to predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from upliftstudy.errors import InputError, counted, listing
from upliftstudy.metrics.sample import Flags, Indices
from upliftstudy.predictions import stored
from upliftstudy.predictions.by_arm import columns_by_arm, read_prices, read_scores, require_each_arm, with_arms_apart
from upliftstudy.predictions.diagnostics import poor_outcome_models, refuse_outcome_as_prediction
from upliftstudy.predictions.features import read_features, refuse_copies
from upliftstudy.predictions.patterns import expanded
from upliftstudy.predictions.predictions import (
    Lazy,
    OtherColumns,
    Outcome,
    Predictions,
    Wording,
    describe,
    rows_by_group,
)
from upliftstudy.spec.allocation import Allocating
from upliftstudy.spec.roles import Roles, sample_roles
from upliftstudy.tables.people import People, read_arms, read_sample
from upliftstudy.tables.table import Table, as_labels

MAX_MODELS = 100
MAX_FOLDS = 1000
FEWEST_PAID = 15
"""With fewer rows that cost anything, one arm could hold them all by chance."""


@dataclass(frozen=True)
class OtherRoles:
    """What a decision reads beside the outcome. A price is a number or a column."""

    guardrails: Sequence[str] = ()
    costs: Sequence[float | str] = ()
    value: float | str | None = None

    @property
    def columns(self) -> list[str]:
        return [name for name in (*self.guardrails, *self.costs, self.value) if isinstance(name, str)]


def read_predictions(
    table: Table,
    given: Roles | Allocating,
    cluster: str | None = None,
    by: Sequence[str] = (),
    within: Flags | None = None,
    paired: bool = True,
    other: OtherRoles | None = None,
) -> Predictions:
    """With `Roles` any treated arms are pooled, and with `Allocating` they are kept apart.

    If the models need not be `paired`, those of a long file stay long, with their names as the last key.
    """
    roles, by_arm = (given, None) if isinstance(given, Roles) else (given.pooled_roles(), given)
    notes, by, folds = list(table.notes), list(dict.fromkeys(by)), [roles.fold] if roles.fold else []
    exported, other = (
        stored.is_stored(table),
        other or (OtherRoles((), by_arm.cost, by_arm.value) if by_arm else OtherRoles()),
    )
    if exported and by_arm:
        raise InputError(
            f"{table.name} holds exported predictions, which list each person once for each model and repeat. "
            "`compare` reads those. `allocate` needs a row for each person, and a column for each score."
        )
    if exported:
        roles = stored.with_recorded_roles(table, roles, notes)
        within, by = _exported_rows(table, within, by, paired, notes)
        cluster = cluster or table.find(stored.CLUSTER) or table.find(stored.PERSON)
        folds = folds or list(filter(table.find, (stored.INSTANCE, *stored.FOLD)))
    elif paired and not by_arm:
        notes += stored.cautions_without_roles(table, roles, cluster)
    treatment, outcome = _required_roles(table, roles)
    assigned = read_arms(table, treatment, roles, within, roles.weight)
    if by_arm:
        require_each_arm(assigned, by_arm)
    models, features = _named_columns(table, roles, by_arm, assigned.labels[1:], [cluster, *other.columns], by, notes)
    people, sample = assigned.people, read_sample(assigned, treatment, outcome, roles)
    notes += [*assigned.notes, *(() if by_arm else _pooling_notes(people, assigned.labels, [cluster, *folds, *by]))]
    if paired:
        predicted = [*chain(*models.values()), given.mu0, *(by_arm.mu1 if by_arm else [roles.mu1]), roles.adjust]
        refuse_outcome_as_prediction(table, predicted, outcome)
    keys = [plain_keys(people.keys(name)).alias(name) for name in by]
    predictions = Predictions(
        Lazy(list(models), lambda name: read_scores(people, models[name], roles.flip_scores)),
        sample,
        roles.ties,
        people.groups(cluster) if cluster else None,
        read_folds(people, folds, assigned.arm if by_arm else sample.treated, treatment) if folds else None,
        pl.DataFrame(keys) if keys else None,
        read_features(people, features, treatment, outcome, roles.categorical) if features else None,
        labels=Wording(treatment, outcome, assigned.labels, cluster, roles.minimize, roles.flip_scores, models),
        notes=notes,
        people=people,
        other=_other_columns(people, other, treatment, outcome),
    )
    if by_arm:
        predictions = with_arms_apart(predictions, assigned, by_arm)
    _refuse_costs_as_logged(predictions, other.costs)
    if (expected := predictions.outcome.expected) is not None:
        notes += poor_outcome_models(sample.outcome, expected[np.arange(len(sample)), predictions.arm])
    if predictions.features is not None:
        refuse_copies(predictions.features, {"treatment": predictions.arm, "outcome": sample.outcome})
    predictions = _turned_round(predictions) if roles.minimize else predictions
    if not roles.model:
        return predictions
    names = as_labels(people.keys(roles.model)).alias("model")
    if paired or features:  # Nuisances are fitted on each person once.
        return _widened(
            predictions, names, people.groups(stored.PERSON) if exported and table.find(stored.PERSON) else None
        )
    return replace(predictions, keys=pl.DataFrame([*keys, names]))


def _required_roles(table: Table, roles: Roles) -> tuple[str, str]:
    needed = {"--treatment": roles.treatment, "--outcome": roles.outcome, "--score": roles.scores}
    if absent := [flag for flag, given in needed.items() if not given]:
        raise InputError(
            f"{table.name} records no roles, so give {' and '.join(absent)}. It has {listing(table.columns)}."
        )
    return str(roles.treatment), str(roles.outcome)


def _named_columns(
    table: Table,
    roles: Roles,
    by_arm: Allocating | None,
    arms: list[str],
    others: list[str | None],
    by: list[str],
    notes: list[str],
) -> tuple[dict[str, list[str]], list[str]]:
    """Each model's columns, and the features, with patterns expanded."""
    taken = [roles.treatment, roles.outcome, roles.fold, roles.model, *others]
    taken += [getattr(roles, name) for name in sample_roles()]
    taken += [by_arm.mu0, *by_arm.mu1, *by_arm.propensity] if by_arm else []
    if by_arm:
        models = columns_by_arm(table, by_arm, arms, [*taken, *by, *roles.covariates], notes)
    else:
        models = {name: [name] for name in expanded(table, roles.scores, [*taken, *by, *roles.covariates], notes)}
    if roles.model and len(models) > 1:
        raise InputError("with --model, whose column names the models, give exactly one --score column.")
    return models, expanded(table, roles.covariates, [*taken, *chain(*models.values())], notes)


def _other_columns(people: People, other: OtherRoles, treatment: str, outcome: str) -> OtherColumns:
    find = people.table.find
    for name in other.columns:
        for role, column in (("outcome", outcome), ("treatment", treatment)):
            if find(name) == find(column):
                kind = "guardrail" if name in other.guardrails else "price"
                raise InputError(f'"{name}" is the {role}, so it cannot be a {kind} too. Name another column.')
    personal = any(isinstance(cost, str) for cost in other.costs)
    return OtherColumns(
        {name: Outcome(people.outcomes(name)) for name in other.guardrails},
        np.column_stack([read_prices(people, cost) for cost in other.costs]) if personal else None,
        read_prices(people, other.value, "value") if isinstance(other.value, str) else None,
    )


def _refuse_costs_as_logged(predictions: Predictions, costs: Sequence[float | str]) -> None:
    """A log holds what was spent, which is 0 for those who did not get the arm. Any policy would then look cheap."""
    for place, name in enumerate(costs):
        if predictions.other.costs is None or not isinstance(name, str):
            continue
        paid, received = predictions.other.costs[:, place] > 0, predictions.arm == place + 1
        if received.all() or not received.any():
            continue
        share, others = paid[received].mean(), paid[~received]
        if others.mean() < share / 10 and min(share * len(others), paid.sum()) >= FEWEST_PAID:
            raise InputError(
                f'the cost in column "{name}" is 0 for nearly all who did not get that treatment, so it seems to be '
                "what was spent. Give what treating each person would cost, whichever arm they were in."
            )


def _exported_rows(
    table: Table, within: Flags | None, by: list[str], paired: bool, notes: list[str]
) -> tuple[Flags | None, list[str]]:
    """Instances and stages are never pooled: a table of scores divides by them, and a comparison needs one."""
    people, asked = People(table, None if within is None else np.flatnonzero(within)), set(map(table.find, by))
    several = [
        name
        for name in (stored.INSTANCE, stored.STAGE)
        if table.find(name) and table.find(name) not in asked and people.keys(name).n_unique() > 1
    ]
    if (
        paired
        and table.find(stored.INSTANCE) in asked - {None}
        and (count := people.keys(stored.INSTANCE).n_unique()) > 1
    ):
        notes.append(f"The overall verdict averages over {count:,} instances. Each has its own among the segments.")
    if not paired:
        return within, [*several, *by]
    if stored.INSTANCE in several:
        instances = as_labels(people.keys(stored.INSTANCE)).unique(maintain_order=True)
        raise InputError(
            f"{table.name} holds {len(instances):,} instances ({listing(instances, 3)}), which are not one holdout. "
            "Add --by instance, or keep the rows of one (`where` in a spec)."
        )
    if stored.STAGE not in several:
        return within, by
    notes.append('Only the rows of the stage "evaluate" are judged.')
    judged = (table.labels(stored.STAGE) == "evaluate").fill_null(False).to_numpy()
    return judged if within is None else judged & within, by


def _pooling_notes(people: People, arms: list[str], kept_apart: list[str | None]) -> list[str]:
    notes, table = [], people.table
    if len(arms) > 2:
        notes.append(
            f"The arms {listing(arms[1:])} are pooled, so every figure values a random mix of them. To choose an arm "
            "for each person, use `allocate`."
        )
    apart = {table.find(name) for name in kept_apart if name}
    named = table.find(stored.INSTANCE) if table.find(stored.FOLD[1]) else None
    if named and named not in apart and (count := people.kept(table.series(named)).n_unique()) > 1:
        notes.append(f'The {count:,} values of "{named}" are pooled. If they are separate data sets, add --by {named}.')
    return notes


def read_folds(people: People, columns: Sequence[str], arm: Indices | Flags, treatment: str) -> Indices:
    """Each row's fold. Every fold must hold every arm."""
    folds, arms = people.groups(*columns), int(arm.max()) + 1
    if (count := int(folds.max()) + 1) > MAX_FOLDS:
        raise InputError(f"{listing(columns)} gives {count:,} folds; the limit is {MAX_FOLDS:,}.")
    lacking = (np.bincount(folds * arms + arm, minlength=count * arms).reshape(count, arms) == 0).any(axis=1)
    if lacking.any():
        row = int(lacking[folds].argmax())
        where = describe({name: as_labels(people.keys(name))[row] for name in columns})
        raise InputError(
            f'the fold where {where} lacks an arm of column "{treatment}" ({counted(int(lacking.sum()), "such fold")}).'
            " Each fold is scored apart, and so needs every arm."
        )
    return folds


def plain_keys(keys: pl.Series) -> pl.Series:
    """Whole numbers as numbers, whatever the file's format, and anything else as text."""
    labels = as_labels(keys)
    whole = labels.cast(pl.Int64, strict=False)
    return whole if whole.cast(pl.String).equals(labels) else labels


def _turned_round(predictions: Predictions) -> Predictions:
    """With the outcome, and all that predicts it, turned so that more is better."""
    sample, several = predictions.sample, predictions.several
    holds = {"outcome": "outcomes"} | {name: role.holds for name, role in sample_roles().items()}
    turned: dict[str, Any] = {
        name: int(sample.binary and holds[name] == "outcomes") - column
        for name, column in sample.columns.items()
        if holds.get(name) in ("outcomes", "effects")
    }
    if several and several.expected is not None:
        several = replace(several, expected=int(sample.binary) - several.expected)
    return replace(predictions, sample=replace(sample, **turned), several=several)


def refuse_many_models(count: int) -> None:
    if count > MAX_MODELS:
        raise InputError(f"give at most {MAX_MODELS} models; got {count:,}.")


def _widened(long: Predictions, models: pl.Series, persons: Indices | None) -> Predictions:
    """Each model must list the same people in the same order. Exported ones are known by their fold and row."""
    names = models.unique(maintain_order=True)
    refuse_many_models(len(names))
    (score,), columns = long.scores.values(), long.people_columns
    rows = dict(zip(names, rows_by_group(models.replace_strict(names, range(len(names))).to_numpy()), strict=True))
    notes = list(long.notes)
    if persons is not None and long.folds is not None:
        rows = {name: own[np.lexsort((persons[own], long.folds[own]))] for name, own in rows.items()}
        if short := [name for name, own in rows.items() if len(own) < max(map(len, rows.values()))]:
            notes.append(f"Left out {listing(short)}, for lacking predictions in some folds.")
            rows = {name: own for name, own in rows.items() if name not in short}
    first, *_ = rows
    for name, own in rows.items():
        if not all(np.array_equal(column[own], column[rows[first]]) for column in columns):
            raise InputError(
                f'models "{first}" and "{name}" do not list the same people in the same order, so they cannot be '
                "paired. Sort the file by model and person, or give each model a column."
            )
    scores, labels = {name: score[own] for name, own in rows.items()}, {name: [name] for name in rows}
    return replace(long.take(rows[first]), scores=scores, notes=notes, labels=replace(long.labels, columns=labels))

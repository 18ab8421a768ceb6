"""From a table and the roles of its columns to predictions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from upliftstudy.errors import InputError, counted, listing
from upliftstudy.metrics.sample import Flags, Floats, Indices, Sample
from upliftstudy.predictions import stored
from upliftstudy.predictions.diagnostics import poor_outcome_models, refuse_outcome_as_prediction, repeated_people
from upliftstudy.predictions.features import read_features, refuse_copies
from upliftstudy.predictions.patterns import expanded
from upliftstudy.predictions.predictions import Lazy, Predictions, Wording, describe, rows_by_group
from upliftstudy.spec.roles import Roles, sample_roles
from upliftstudy.tables.people import People, read_arms, read_sample
from upliftstudy.tables.table import Table, as_labels

MAX_MODELS = 100
MAX_FOLDS = 1000


def read_predictions(
    table: Table,
    roles: Roles,
    cluster: str | None = None,
    by: Sequence[str] = (),
    within: Flags | None = None,
    paired: bool = True,
) -> Predictions:
    """If the models need not be `paired`, those of a long file stay long, with their names as the last key."""
    notes, by, folds = list(table.notes), list(dict.fromkeys(by)), [roles.fold] if roles.fold else []
    exported = stored.is_stored(table)
    if exported:
        roles = stored.with_recorded_roles(table, roles, notes)
        within, by = _exported_rows(table, within, by, paired, notes)
        cluster = cluster or table.find(stored.CLUSTER) or table.find(stored.PERSON)
        folds = folds or list(filter(table.find, (stored.INSTANCE, *stored.FOLD)))
    elif paired:
        notes += stored.cautions_without_roles(table, roles, cluster)
    treatment, outcome, scores, features = _named_columns(table, roles, [cluster, *by], notes)
    assigned = read_arms(table, treatment, roles, within, roles.weight)
    people, sample = assigned.people, read_sample(assigned, treatment, outcome, roles)
    notes += [*assigned.notes, *_pooling_notes(people, assigned.labels, [cluster, *folds, *by])]
    if paired:
        refuse_outcome_as_prediction(table, [*scores, roles.mu0, roles.mu1, roles.adjust], outcome)
        notes += [] if cluster or roles.model else repeated_people(people)
    if sample.mu0 is not None and sample.mu1 is not None:
        notes += poor_outcome_models(sample.outcome, np.where(sample.treated, sample.mu1, sample.mu0))
    keys = [plain_keys(people.keys(name)).alias(name) for name in by]
    sign = -1 if roles.flip_scores else 1
    predictions = Predictions(
        Lazy(scores, people.numbers if sign > 0 else lambda name: 0 - people.numbers(name)),
        _turned_round(sample) if roles.minimize else sample,
        roles.ties,
        people.groups(cluster) if cluster else None,
        read_folds(people, folds, assigned.arm > 0, treatment) if folds else None,
        pl.DataFrame(keys) if keys else None,
        read_features(people, features, treatment, outcome, roles.categorical) if features else None,
        labels=Wording(treatment, outcome, assigned.labels, cluster, roles.minimize, roles.flip_scores),
        notes=notes,
    )
    if predictions.features is not None:
        refuse_copies(predictions.features, {"treatment": sample.treated, "outcome": sample.outcome})
    if not roles.model:
        return predictions
    models = as_labels(people.keys(roles.model)).alias("model")
    if paired or features:  # Nuisances are fitted on each person once.
        return _widened(
            predictions, models, people.groups(stored.PERSON) if exported and table.find(stored.PERSON) else None
        )
    return replace(predictions, keys=pl.DataFrame([*keys, models]))


def _named_columns(
    table: Table, roles: Roles, others: list[str | None], notes: list[str]
) -> tuple[str, str, list[str], list[str]]:
    """The treatment, outcome, scores and features, with patterns expanded."""
    needed = {"--treatment": roles.treatment, "--outcome": roles.outcome, "--score": roles.scores}
    if absent := [flag for flag, given in needed.items() if not given]:
        raise InputError(
            f"{table.name} records no roles, so give {' and '.join(absent)}. It has {listing(table.columns)}."
        )
    taken = [
        roles.treatment,
        roles.outcome,
        roles.fold,
        roles.model,
        *(getattr(roles, name) for name in sample_roles()),
    ]
    scores = expanded(table, roles.scores, [*taken, *others, *roles.covariates], notes)
    if roles.model and len(scores) > 1:
        raise InputError("with --model, whose column names the models, give exactly one --score column.")
    return (
        str(roles.treatment),
        str(roles.outcome),
        scores,
        expanded(table, roles.covariates, [*taken, others[0], *scores], notes),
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


def minimized(values: Floats, binary: bool) -> Floats:
    """An outcome, or a prediction of it, turned so that more is better."""
    return int(binary) - values


def _turned_round(sample: Sample) -> Sample:
    holds = {"outcome": "outcomes"} | {name: role.holds for name, role in sample_roles().items()}
    turned: dict[str, Any] = {
        name: minimized(column, sample.binary and holds[name] == "outcomes")
        for name, column in sample.columns.items()
        if holds.get(name) in ("outcomes", "effects")
    }
    return replace(sample, **turned)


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
    return replace(long.take(rows[first]), scores={name: score[own] for name, own in rows.items()}, notes=notes)

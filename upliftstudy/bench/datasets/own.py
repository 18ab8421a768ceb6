"""A user's own table as instances."""

from dataclasses import replace

import numpy as np
import polars as pl

from upliftstudy.bench.instance import Instance
from upliftstudy.bench.preprocessing import MANY_LEVELS
from upliftstudy.errors import InputError
from upliftstudy.predictions.features import copies, read_features
from upliftstudy.spec.study import StudyData
from upliftstudy.tables.people import read_arms, read_sample
from upliftstudy.tables.table import Table, as_labels


def own_instances(table: Table, data: StudyData, family: str) -> tuple[list[Instance], list[str]]:
    """The instances, and notes on them."""
    treatment, outcome = str(data.treatment), str(data.outcome)
    assigned = read_arms(table, treatment, data)
    people, sample, notes = assigned.people, read_sample(assigned, treatment, outcome, data), assigned.notes
    names = list(dict.fromkeys([*data.features, *data.categorical]))
    if data.effect and table.find(data.effect) in map(table.find, names):
        notes.append(f'The feature "{data.effect}" is the true effect, so any fitted model is given the answer.')
    features = read_features(people, names, treatment, outcome, data.categorical)
    for column in features.select(pl.col(pl.String)):
        if column.name not in data.categorical and column.n_unique() > MANY_LEVELS:
            raise InputError(
                f'feature "{column.name}" has {column.n_unique():,} different values, each of which would be a column '
                'in every model. If that is meant, list it under "categorical".'
            )
    notes += (f"Warning: {one}" for one in copies(features, {"treatment": sample.treated, "outcome": sample.outcome}))
    design = data.design or ("mixed" if data.randomized else "confounded")
    whole = Instance(family, features, sample, design, people.rows, stream=None if data.instance else "data")
    if data.cluster:
        whole = replace(whole, clusters=people.groups(data.cluster))
    parts = [whole]
    if data.instance:
        rows = as_labels(people.keys(data.instance)).to_frame("name").with_row_index().group_by("name").agg("index")
        parts = [
            replace(whole.take(np.array(index, np.intp)), name=name) for name, index in rows.sort("name").iter_rows()
        ]
    for part in parts:
        part.sample.require_both_arms(f'instance "{part.name}"')
    return [_with_known_rate(part) if design == "randomized" else part for part in parts], notes


def _with_known_rate(instance: Instance) -> Instance:
    sample = instance.sample
    if sample.propensity is not None:
        return instance
    return replace(instance, sample=replace(sample, propensity=np.full(len(sample), sample.treated_share)))

"""A user's own table as instances."""

from dataclasses import replace

import numpy as np
import polars as pl

from upliftstudy.bench.instance import Instance
from upliftstudy.errors import InputError, listing
from upliftstudy.metrics.sample import refuse_rows
from upliftstudy.spec.study import StudyData
from upliftstudy.tables.people import People, read_people
from upliftstudy.tables.table import Table, as_labels, parse_numbers

MOSTLY_NUMBERS = 0.9


def own_instances(table: Table, data: StudyData, family: str) -> tuple[list[Instance], list[str]]:
    """The instances, and notes on the rows that were left out."""
    names = list(dict.fromkeys([*data.features, *data.categorical]))
    answers = {table.find(name) for name in (data.treatment, data.outcome) if name}
    if leaked := [name for name in names if table.find(name) and table.find(name) in answers]:
        raise InputError(
            f"data.features: {listing(leaked)} is the treatment or the outcome, so it cannot be a feature."
        )
    people, sample, notes = read_people(table, str(data.treatment), str(data.outcome), data)
    features = pl.DataFrame([_feature(people, name, name in data.categorical).alias(name) for name in names])
    design = data.design or ("mixed" if data.randomized else "confounded")
    whole = Instance(family, features, sample, design, people.rows)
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


def _feature(people: People, name: str, categorical: bool) -> pl.Series:
    values = people.kept(people.table.series(name))
    if categorical or values.dtype in (pl.Categorical, pl.Enum):
        return as_labels(values)
    if values.dtype.is_temporal():
        return values.to_physical().cast(pl.Float64)
    numbers, unreadable = parse_numbers(people.table.respell(values))
    if unreadable.any():
        if numbers.count() > MOSTLY_NUMBERS * values.count():
            # One stray word would otherwise turn a measurement into thousands of categories.
            words = listing(values.filter(unreadable).unique().sort(), 3)
            raise InputError(
                f'feature "{name}" is mostly numbers, but also has {words}. '
                'Correct those, or list it under "categorical".'
            )
        return as_labels(values)
    refuse_rows(numbers.is_infinite().fill_null(False).to_numpy(), f'feature "{name}"', "infinite", people.rows)
    return numbers

"""Which columns of a holdout's file could name people or groups. A few rows clear most, so wide files stay quick."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from upliftstudy.metrics.sample import Floats, Indices
from upliftstudy.predictions.assumptions.independence import holds_fractions, names_groups, names_people
from upliftstudy.predictions.predictions import Predictions
from upliftstudy.tables.people import People

ROWS_OF_AN_ARM, ROWS_GLANCED_AT = 300, 1500
MOST_READ_WHOLE = 8
"""Of the columns that those rows do not clear, beside any that is named like an id or a group."""


@dataclass(frozen=True)
class _Columns:
    """Read one at a time, and only when asked for."""

    people: People
    names: list[str]

    def __iter__(self) -> Iterator[pl.Series]:
        return (self.people.kept(self.people.table.fetch(name)).alias(name) for name in self.names)


def columns_to_search(holdout: Predictions, score: Floats) -> tuple[Iterable[pl.Series], Iterable[pl.Series]]:
    """Those that could name people or groups, and all that hold labels."""
    people, labels = holdout.people, holdout.labels
    assert people is not None
    sample, rows = _first_rows_of_each_arm(people, holdout.arm)
    roles = [labels.treatment, labels.outcome, labels.cluster, *(one for own in labels.columns.values() for one in own)]
    taken = {people.table.find(name) for name in roles if name}
    named = [column for column in sample if column.name not in taken and _holds_labels(column)]
    uncleared = _uncleared(pl.DataFrame(named), holdout.arm[rows], score[rows]) if named else []
    return _Columns(people, uncleared), _Columns(people, [column.name for column in named])


def _holds_labels(column: pl.Series) -> bool:
    unusable = column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Boolean)
    return not unusable and not holds_fractions(column.head(20))


def _first_rows_of_each_arm(people: People, arm: Indices) -> tuple[pl.DataFrame, Indices]:
    """With their places in the holdout. A file may be sorted by arm, so each arm is glanced at where it begins."""
    in_file = np.arange(len(arm)) if people.rows is None else people.rows
    windows: dict[int, list[Indices]] = {}
    for one in range(int(arm.max()) + 1):
        own = np.flatnonzero(arm == one)
        start = int(in_file[own].min()) // ROWS_GLANCED_AT * ROWS_GLANCED_AT
        own = own[in_file[own] < start + 2 * ROWS_GLANCED_AT]
        windows.setdefault(start, []).append(own[np.argsort(in_file[own])[:ROWS_OF_AN_ARM]])
    places = {start: np.concatenate(own) for start, own in windows.items()}
    parts = [
        people.table.glance(start, int(in_file[own].max()) + 1 - start)[in_file[own] - start]
        for start, own in places.items()
    ]
    return pl.concat(parts, how="vertical_relaxed"), np.concatenate(list(places.values()))


def _uncleared(sample: pl.DataFrame, arm: Indices, score: Floats) -> list[str]:
    """A column is cleared if the rows that share a value often differ in arm, and are not the same people."""
    shuffled, bits = np.random.default_rng(0).permutation(len(arm)), len(arm).bit_length()
    hashes = sample.select(pl.all().hash()).to_numpy().T[:, shuffled]
    # With each row's place in the low bits of its hash, one sort brings equal values together and says whose they are.
    keys = np.sort(hashes >> bits << bits | np.arange(len(arm), dtype=np.uint64), axis=1)
    row = shuffled[(keys & ((1 << bits) - 1)).astype(np.intp)]
    paired = np.diff(keys >> bits, axis=1) == 0
    other_arm, other_score = np.diff(arm[row], axis=1) != 0, np.diff(score[row], axis=1) != 0
    often = 0.3 * (1 - np.sum((np.bincount(arm) / len(arm)) ** 2))
    pairs = paired.sum(axis=1)
    few_values = (pairs > 0.8 * len(arm)) & (np.sum(paired & other_arm, axis=1) > often * pairs)
    # Each value counts once here, so that a common one, such as a blank or "guest", cannot outweigh the rest.
    first = paired & ~np.pad(paired, ((0, 0), (1, 0)))[:, :-1]
    values, mixed = first.sum(axis=1), np.sum(first & other_arm, axis=1)
    strangers = (mixed >= 3) & (mixed > often * values) & (np.sum(first & other_score, axis=1) > values / 2)
    constant = pairs == len(arm) - 1
    cleared = (few_values & ~constant) | strangers
    # Shared values in one arm are evidence for a column, and shared values in two are stronger evidence against.
    evidence = np.where(constant, -0.5, pairs - 4 * np.sum(paired & other_arm & other_score, axis=1))
    likeliest = [sample.columns[at] for at in np.argsort(-evidence, kind="stable") if not cleared[at]]
    named = [
        name
        for name, clear in zip(sample.columns, cleared, strict=True)
        if names_people(name) or (names_groups(name) and not clear)
    ]
    return list(dict.fromkeys([*named, *likeliest[:MOST_READ_WHOLE]]))

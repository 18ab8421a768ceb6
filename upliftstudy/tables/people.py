"""A table with one row per person, read into a validated sample."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from upliftstudy.errors import InputError, counted, listing, suggestion
from upliftstudy.metrics import sample as checks
from upliftstudy.metrics.sample import Flags, Floats, Indices, Sample
from upliftstudy.spec.base import Label, folded
from upliftstudy.spec.roles import Arms, PeopleColumns, Role, sample_roles
from upliftstudy.tables.table import Table, as_labels, matching_labels, parse_numbers
from upliftstudy.tables.totals.of_people import refuse_total_rows


@dataclass(frozen=True)
class People:
    table: Table
    rows: Indices | None
    """The table's rows that are used; None for all of them."""

    def __len__(self) -> int:
        return self.table.height if self.rows is None else len(self.rows)

    def among(self, kept: Flags) -> "People":
        return People(self.table, np.flatnonzero(kept) if self.rows is None else self.rows[kept])

    def take(self, places: Indices) -> "People":
        return People(self.table, places if self.rows is None else self.rows[places])

    def kept(self, values: pl.Series) -> pl.Series:
        return values if self.rows is None else values.gather(self.rows)

    def numbers(self, column: str) -> Floats:
        values = self.kept(self.table.numbers(column)).to_numpy()
        return checks.numbers(values, self._naming(column), rows=self.rows)

    def outcomes(self, column: str) -> Floats:
        values = self.kept(self.table.numbers(column)).to_numpy()
        try:
            checks.refuse_rows(np.isnan(values), self._naming(column), "missing", self.rows)
        except InputError as error:
            raise InputError(
                f"{error} If a blank means that nothing happened, write 0. Leaving such rows out is safe only if "
                "treatment cannot change whose outcome is seen."
            ) from None
        return checks.numbers(values, self._naming(column), rows=self.rows)

    def chances(self, column: str) -> Floats:
        """A column, or else one number for every row."""
        if self.table.find(column) is None and (number := parse_numbers(pl.Series([column]))[0][0]) is not None:
            if not checks.SMALLEST_PROPENSITY <= number < 1:
                raise InputError(f"a propensity is a column, or a number between 0 and 1; got {column}.")
            return np.full(len(self), number)
        return checks.propensities(self.numbers(column), self._naming(column), rows=self.rows)

    def weights(self, column: str) -> Floats:
        return checks.sampling_weights(self.numbers(column), self._naming(column), rows=self.rows)

    def flags(self, column: str) -> Flags:
        values = self.numbers(column)
        checks.refuse_rows((values != 0) & (values != 1), self._naming(column), "neither 0 nor 1", self.rows)
        return values > 0

    def role(self, column: str, role: Role) -> Floats | Flags:
        readers: dict[str, Callable[[str], Floats | Flags]]
        readers = {"chances": self.chances, "flags": self.flags, "weights": self.weights}
        return readers.get(role.holds, self.numbers)(column)

    def keys(self, column: str) -> pl.Series:
        """A column that groups the rows, and so may have no gaps."""
        values = self.kept(self.table.series(column, keep_na=True))
        missing = values.fill_nan(None).is_null() if values.dtype.is_float() else values.is_null()
        checks.refuse_rows(missing.to_numpy(), self._naming(column), "missing", self.rows)
        return values

    def groups(self, *columns: str) -> Indices:
        """Each row's group, numbered from 0 in the order of the labels."""
        labels = pl.DataFrame({str(place): as_labels(self.keys(name)) for place, name in enumerate(columns)})
        together = pl.struct(pl.all()) if len(columns) > 1 else pl.first()
        return np.asarray(labels.select(together.rank("dense")).to_series().to_numpy().astype(np.intp) - 1)

    def _naming(self, column: str) -> str:
        return f'column "{column}" of {self.table.name}'


@dataclass(frozen=True)
class Assigned:
    """The rows of the named arms."""

    people: People
    arm: Indices
    """0 for the control, and k for the k-th treated label."""
    labels: list[str]
    notes: list[str]
    """On what was left out."""


def read_arms(
    table: Table, treatment: str, arms: Arms, within: Flags | None = None, weight: str | None = None
) -> Assigned:
    refuse_total_rows(table, [treatment], within)
    people = People(table, None if within is None else np.flatnonzero(within))
    (arm, labels), notes = _arms(people.keys(treatment), arms), []
    if not (named := arm >= 0).all():
        others = as_labels(people.among(~named).keys(treatment).unique().sort())
        notes.append(f"Left out {counted(int((~named).sum()), 'row')} of other arms: {listing(others)}.")
        if alike := [other for other in others if folded(other) in map(folded, labels)]:
            notes.append(
                f"{listing(alike)} differs from a named arm only in case or spacing. If it is one, respell it."
            )
        people, arm = people.among(named), arm[named]
    if weight and not (counts := people.weights(weight) > 0).all():
        notes.append(f'Left out {counted(int((~counts).sum()), "row")} whose "{weight}" is 0.')
        people, arm = people.among(counts), arm[counts]
    return Assigned(people, arm, labels, notes)


def read_sample(assigned: Assigned, treatment: str, outcome: str, roles: PeopleColumns) -> Sample:
    """Any treated arm against the control."""
    people = assigned.people
    named = ((name, getattr(roles, name, None), role) for name, role in sample_roles().items())
    columns: dict[str, Any] = {name: people.role(column, role) for name, column, role in named if column}
    sample = Sample(assigned.arm > 0, people.outcomes(outcome), **columns)
    sample.require_both_arms(f'column "{treatment}" of {people.table.name}')
    return sample


def _arms(values: pl.Series, arms: Arms) -> tuple[Indices, list[str]]:
    """Each row's arm, or −1 if it is not named, and the arms' labels."""
    distinct = values.unique().sort()
    labels = as_labels(distinct)
    found = f'column "{values.name}" holds {listing(labels)}'

    def rows_of(wanted: list[str]) -> Flags:
        return np.asarray(values.is_in(distinct.filter(labels.is_in(wanted)).implode()).to_numpy())

    if arms.control is None:
        coded, _ = parse_numbers(labels.str.replace(",", ".", literal=True))
        strays = labels.filter(~coded.is_in([0.0, 1.0]).fill_null(False)).to_list()
        if strays and {0, 1} <= set(coded):
            first = int(rows_of(strays).argmax()) + 1
            found += f", and its row {first} is neither 0 nor 1. Remove that row if it is a total or a note, or else"
            found += " say which arms to use"
        if arms.treated or strays:
            raise InputError(f"{found}. Name the control arm with --control LABEL (`control` in a spec or in Python).")
        return rows_of(labels.filter(coded == 1).to_list()).astype(np.intp), ["control", "treated"]
    control = _held(arms.control, labels, found)
    others = [label for label in labels if label not in control]
    if not arms.treated and len(others) > 1:
        raise InputError(f"{found}. Name each treated arm with --treated LABEL (`treated` in a spec or in Python).")
    treated = [_held(label, labels, found) for label in arms.treated] or [[label] for label in others]
    if any(set(spellings) & set(control) for spellings in treated):
        raise InputError(f'"{arms.control}" cannot be both the control arm and a treated one.')
    spelt = list(dict.fromkeys(map(tuple, [control, *treated])))
    arm = np.full(len(values), -1, dtype=np.intp)
    for number, spellings in enumerate(spelt):
        arm[rows_of(list(spellings))] = number
    return arm, [spellings[0] for spellings in spelt]


def _held(wanted: Label, labels: pl.Series, found: str) -> list[str]:
    if matches := matching_labels(wanted, labels):
        return matches
    raise InputError(f'no arm "{wanted}": {found}. {suggestion(wanted, labels)}')

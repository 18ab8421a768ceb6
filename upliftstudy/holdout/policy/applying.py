"""A model's policy, carried from the holdout to a table of new people."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from upliftstudy.errors import InputError, counted, suggestion
from upliftstudy.holdout.policy.allocating import Allocated
from upliftstudy.holdout.policy.assigning import assign
from upliftstudy.predictions.by_arm import read_prices, read_scores
from upliftstudy.spec.allocation import Allocating
from upliftstudy.tables.people import People
from upliftstudy.tables.reading import PARQUET
from upliftstudy.tables.table import Table

ARM = "arm"
DRIFT = 0.1
"""A spend this far from the holdout's, as a share of it, is worth a warning."""
FORMULA = r"^\s*(?:[=@]|[+-].*[(!|])"
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


@dataclass(frozen=True)
class Applied:
    model: str
    assignments: pl.DataFrame
    counts: dict[str, int]
    """By arm, with the control first."""
    spend: float
    warnings: list[str]


def check_applying(given: Allocating, id: str) -> None:
    if len(set(given.budget)) > 1:
        raise InputError(f"a list of people is made at one budget, but there are {len(set(given.budget))}. Keep one.")
    if id == ARM:
        raise InputError(f'the list has its own column "{ARM}", so the id cannot have that name. Rename it.')


def require_list_format(path: Path) -> None:
    if path.suffix.lower() not in (*_SEPARATORS, *PARQUET):
        raise InputError(f"cannot tell a list's format from the name {path}. End it in .csv, .tsv or .parquet.")


def list_bytes(applied: Applied, path: Path) -> bytes:
    """Unlike a result table's text, ids get no guard against spreadsheets, since a program must match them."""
    content = io.BytesIO()
    if separator := _SEPARATORS.get(path.suffix.lower()):
        applied.assignments.write_csv(content, separator=separator)
    else:
        applied.assignments.cast({ARM: pl.String}).write_parquet(content)
    return content.getvalue()


def apply_policy(
    found: Allocated, given: Allocating, columns: dict[str, list[str]], table: Table, id: str, deploy: str | None
) -> Applied:
    model, (budget,) = deploy or found.verdict.leader.name, found.budgets
    if model not in columns:
        raise InputError(f'no model "{model}" to deploy. {suggestion(model, columns)}')
    people = People(table, None)
    offers = (
        (read_scores(people, [column], given.flip_scores), read_prices(people, cost))
        for column, cost in zip(columns[model], given.cost, strict=True)
    )
    choice = assign(table.height, offers, found.margins[model, budget])
    ids = people.keys(id)
    arms, spend = choice.settled(ids, found.settings.seed)
    del choice
    labels = list(found.labels.arms)
    counts = dict(zip(labels, np.bincount(arms, minlength=len(labels)).tolist(), strict=True))
    assignments = pl.DataFrame([ids, pl.Series(ARM, labels, pl.Enum(labels)).gather(arms)])
    warnings = [*table.notes, *_policy_warnings(found, model, spend), *_id_warnings(ids)]
    return Applied(model, assignments, counts, spend, warnings)


def _policy_warnings(found: Allocated, model: str, spend: float) -> list[str]:
    verdict, warnings = found.verdict, []
    if verdict.action != "ship":
        warnings.append(f'The list follows "{model}", although the verdict does not recommend a model.')
    elif model != verdict.leader.name:
        warnings.append(
            f'The list follows "{model}", whereas the verdict and its totals describe "{verdict.leader.name}".'
        )
    planned = found.outcomes[model, found.budgets[0]].spend
    if abs(spend - planned) > DRIFT * planned:
        warnings.append(
            f"The list spends {spend:.3g} a person, and the holdout spent {planned:.3g}. The cutoff is carried over, "
            "not the budget: the new people are few, or their scores or costs differ from the holdout's."
        )
    return warnings


def _id_warnings(ids: pl.Series) -> list[str]:
    warnings = []
    # Sorted hashes take a small part of the memory that a table of the ids would.
    if repeats := len(ids) - ids.hash().sort().n_unique():
        warnings.append(f'"{ids.name}" repeats an earlier id in {counted(repeats, "row")}. Each row has its own arm.')
    if ids.dtype == pl.String and (formulas := int(ids.str.contains(FORMULA).sum())):
        warnings.append(
            f"A spreadsheet may run {counted(formulas, 'id')} as a formula. Ids are kept as given: import them as text."
        )
    return warnings

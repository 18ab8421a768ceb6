"""One holdout: its people, each model's scores, and the units to resample."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from upliftstudy.errors import InputError
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.ranking import Ties
from upliftstudy.metrics.sample import Flags, Floats, Form, Indices, Sample
from upliftstudy.spec.base import PeopleColumns
from upliftstudy.tables.people import read_people
from upliftstudy.tables.table import Table, as_labels

MAX_MODELS = 100


@dataclass(frozen=True)
class Holdout:
    scores: dict[str, Floats]
    sample: Sample
    ties: Ties = "average"
    clusters: Indices | None = None
    """Each row's cluster, numbered from 0."""
    notes: list[str] = field(default_factory=list)

    @cached_property
    def unit_of_row(self) -> Indices:
        return np.arange(len(self.sample)) if self.clusters is None else self.clusters

    @cached_property
    def units(self) -> int:
        return int(self.unit_of_row.max()) + 1

    @property
    def form(self) -> Form:
        """The form that verdicts use. Removing confounding comes before reducing noise."""
        preferred: tuple[Form, ...] = ("_weighted", "_randomized", "_residual", "")
        return next(form for form in preferred if form in self.sample.forms)

    def evaluation(self, model: str) -> Evaluation:
        return Evaluation(self.scores[model], self.sample, self.ties)


def read_holdout(
    table: Table,
    treatment: str,
    outcome: str,
    scores: Sequence[str],
    roles: PeopleColumns,
    ties: Ties,
    cluster: str | None,
    within: Flags | None = None,
) -> Holdout:
    names = list(dict.fromkeys(scores))
    if not 1 <= len(names) <= MAX_MODELS:
        raise InputError(f"give from 1 to {MAX_MODELS} score columns; got {len(names)}.")
    people, sample, notes = read_people(table, treatment, outcome, roles, within)
    columns = {name: people.numbers(name) for name in names}
    clusters = None
    if cluster:
        clusters = as_labels(people.keys(cluster)).rank("dense").to_numpy().astype(np.intp) - 1
    if ties == "order":
        return Holdout(columns, sample, ties, clusters, notes)
    # Draws go by row number, so the rows are put in an order that does not depend on the file's.
    parts = [
        *(columns[name] for name in sorted(names)),
        clusters,
        *(getattr(sample, name) for name in sample.__dataclass_fields__),
    ]
    keys = pl.DataFrame({str(place): part for place, part in enumerate(parts) if part is not None})
    order = keys.select(pl.arg_sort_by(keys.columns)).to_series().to_numpy().astype(np.intp)
    ordered = {name: score[order] for name, score in columns.items()}
    return Holdout(ordered, sample.take(order), ties, None if clusters is None else clusters[order], notes)

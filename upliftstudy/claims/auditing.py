"""What every source of units needs."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager

from upliftstudy.claims.kinds.base import Estimated
from upliftstudy.claims.scope import require_direction
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.catalog import find_column
from upliftstudy.spec.claim import MAX_REPLICATES
from upliftstudy.spec.loading import Declared, Document
from upliftstudy.spec.metrics import DeclaredMetrics, against_truth
from upliftstudy.spec.statistic import Statistic
from upliftstudy.spec.where import Where, conditions
from upliftstudy.tables.results import ResultTable
from upliftstudy.tables.stack import Stack

FEW_TAIL_DRAWS = 10
MOST_TIMES_THE_DRAWS = 20


def blaming(document: Document, row: Declared | None, *keys: str) -> AbstractContextManager[None]:
    if row is None:
        return document.source.blaming(*keys)
    return document.source.blaming(*row.place_of(*keys), label=f'claim "{row.claim.id}": ')


def audit_filters(document: Document, row: Declared | None, table: Stack, where: Where, *keys: str) -> None:
    for column, condition in sorted(conditions(where), key=str):
        for value in condition.values or [None]:
            with blaming(document, row, *keys, "where", column):
                table.numbers(column) if value is None else table.held(column, value)


def audit_directions(document: Document, row: Declared, directions: DeclaredMetrics) -> None:
    for place, part in row.claim.statistic.parts(("statistic",)):
        for field in part.metric_fields if part.directed else ():
            with blaming(document, row, *place, field):
                require_direction(getattr(part, field), directions)


def audit_names(document: Document, row: Declared, table: ResultTable, directions: DeclaredMetrics) -> None:
    """The filters, metrics and models that a claim names in a result table."""
    audit_filters(document, row, table, row.claim.where)
    for place, part in row.claim.statistic.parts(("statistic",)):
        audit_filters(document, row, table, estimated(part).where, *place)
        for field in part.metric_fields:
            with blaming(document, row, *place, field):
                table.metric(getattr(part, field))
                if part.directed:
                    require_direction(getattr(part, field), directions)
        for field in part.model_name_fields:
            with blaming(document, row, *place, field):
                table.held("model", getattr(part, field))


def sound_rows(
    document: Document, table: Stack, rows: Sequence[Declared], audit: Callable[[Declared], None]
) -> Iterator[Declared]:
    """Audit the data's filters and every claim, and give the claims that can then be measured."""
    faults = document.source.placed
    before = len(faults)
    audit_filters(document, None, table, document.spec.data.where, "data")
    data_is_sound = len(faults) == before
    for row in rows:
        before = len(faults)
        audit(row)
        if data_is_sound and len(faults) == before:
            yield row


def settings_of(row: Declared, seed: int, models: float = math.inf) -> Settings:
    """The range of a rank is known only with the number of models."""
    claim = row.claim
    ends = (0, 1) if claim.summary == "share_positive" else claim.interval.range or claim.statistic.value_range(models)
    known = ends if ends and math.isfinite(ends[1] - ends[0]) else None
    replicates = claim.interval.replicates or steady_replicates(row, row.confidence)
    return Settings(row.method or "bootstrap", row.confidence, replicates, seed, known)


def steady_replicates(row: Declared, confidence: float) -> int:
    """A bound that is a quantile of the draws needs some beyond it, so a higher confidence takes more of them."""
    if row.design.pools_units:  # There the draws give a standard error.
        return row.replicates
    needed = math.ceil(2 * FEW_TAIL_DRAWS / (1 - confidence))
    return max(row.replicates, min(needed, MOST_TIMES_THE_DRAWS * row.replicates, MAX_REPLICATES))


def reads_truth(statistic: Statistic, declared: DeclaredMetrics) -> bool:
    return any(against_truth(metric, declared) for metric in _metrics(statistic))


def _metrics(statistic: Statistic) -> list[str]:
    return [getattr(part, field) for _, part in statistic.parts() for field in part.metric_fields]


def definitions(statistic: Statistic) -> dict[str, str]:
    return {name: column.definition for name in _metrics(statistic) if (column := find_column(name))}


def estimated(statistic: Statistic) -> Estimated:
    assert isinstance(statistic, Estimated)
    return statistic

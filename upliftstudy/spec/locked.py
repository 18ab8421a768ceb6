"""A spec together with its lock: a registered claim keeps the interval method that was recorded for it."""

from dataclasses import replace

from upliftstudy.spec.loading import Declared, Document
from upliftstudy.spec.meaning import Meaning, sort_of
from upliftstudy.spec.registration import Registration, read_entries
from upliftstudy.spec.upgrade import upgraded_meaning


def with_lock(document: Document) -> tuple[Document, list[Registration]]:
    """The spec with its registered methods, and the entries of its lock in today's form."""
    units = {row.claim.unit for row in document.rows}
    entries = [_upgraded(entry, units) for entry in read_entries(document.path)]
    latest = {name: record.meaning for entry in entries for name, record in entry.claims.items()}
    rows = [_keeping_method(row, latest[row.claim.id]) if row.claim.id in latest else row for row in document.rows]
    return replace(document, rows=rows), entries


def _upgraded(entry: Registration, units: set[str | None]) -> Registration:
    claims = {
        name: record.model_copy(update={"meaning": upgraded_meaning(record.meaning, units)})
        for name, record in entry.claims.items()
    }
    return entry.model_copy(update={"claims": claims})


def _keeping_method(row: Declared, registered: Meaning) -> Declared:
    """A claim that has become one of another sort, with other defaults, has no method to keep."""
    if row.combinations:
        return replace(
            row, combinations=tuple(_keeping_own(combination, registered) for combination in row.combinations)
        )
    claim, interval = row.claim, registered.get("interval", {})
    was = (registered.get("statistic", {}).get("kind"), registered.get("summary"), registered.get("unit"))
    same_sort = was == (claim.statistic.kind, claim.summary, claim.unit)
    same_sort &= ("range" in interval) == bool(claim.interval.range)
    if claim.statistic.exact or not same_sort or interval.get("method") not in row.design.methods(claim):
        return row
    return replace(row, registered_method=interval["method"])


def _keeping_own(combination: Declared, registered: Meaning) -> Declared:
    methods = registered.get("methods")
    method = methods.get(sort_of(combination.claim)) if isinstance(methods, dict) else None
    suits = method in combination.design.methods(combination.claim)
    return replace(combination, registered_method=method) if suits else combination

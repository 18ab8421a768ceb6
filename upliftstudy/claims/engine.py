"""Checking specs: every fault is found first, and only then is anything estimated."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from upliftstudy._version import __version__
from upliftstudy.claims.auditing import blaming
from upliftstudy.claims.each import combined, plain_rows, with_groups
from upliftstudy.claims.experiment import Experiment, experiment_of
from upliftstudy.claims.findings import Finding, Findings, SpecFindings
from upliftstudy.claims.history import with_first_results
from upliftstudy.claims.kinds.base import Exact
from upliftstudy.claims.row_counts import with_accounts
from upliftstudy.claims.sources import source_for
from upliftstudy.claims.sources.protocol import UnitSource
from upliftstudy.claims.sources.table import is_unit_column
from upliftstudy.errors import InputError
from upliftstudy.progress import progress
from upliftstudy.spec.each import drop_repeated_faults
from upliftstudy.spec.loading import Declared, Document, SpecLike, load_spec
from upliftstudy.spec.locked import with_lock
from upliftstudy.spec.meaning import Meaning, meaning_of
from upliftstudy.spec.registration import Registration, lock_path, standing_of, withdrawals
from upliftstudy.tables.locating import matching_files, table_inputs
from upliftstudy.tables.reading import TableLike


@dataclass(frozen=True)
class CheckPlan:
    """A spec without faults, its data open and its units formed."""

    document: Document
    data: UnitSource | None
    entries: list[Registration]
    data_replaced: bool
    inputs: list[Path]
    """The files, folders and globs that it reads, as absolute paths."""


def load(spec: SpecLike, data: TableLike | None = None, needs_expectations: bool = True) -> Document:
    return load_spec(spec, needs_expectations, partial(is_unit_column, data))


def plan(document: Document, data: TableLike | None = None) -> CheckPlan:
    document, entries = with_lock(document)
    rows, opened = _estimated_rows(document), None
    if rows:
        with blaming(document, None, "data"):
            opened = _open(document, data)
    if opened:
        document = with_groups(document, opened)
        opened.prepare(plain_rows(_estimated_rows(document)))
    drop_repeated_faults(document.source.placed)
    document.source.refuse_faults()
    return CheckPlan(document, opened, entries, data is not None, _inputs(document, data))


def _inputs(document: Document, data: TableLike | None) -> list[Path]:
    own = [document.path.absolute(), lock_path(document.path).absolute()] if document.path else []
    given = data if isinstance(data, list | tuple) else [data]
    passed = [os.fspath(one) for one in given if isinstance(one, str | os.PathLike)]
    return [*own, *table_inputs(document.spec.data.files, document.folder), *table_inputs(passed, Path())]


def plan_all(specs: Sequence[SpecLike], data: TableLike | None = None) -> list[CheckPlan]:
    plans, refusals = [], []
    for spec in specs:
        try:
            plans.append(plan(load(spec, data), data))
        except InputError as error:
            refusals.append(str(error))
    if refusals or not plans:
        raise InputError("\n".join(refusals) or "no spec was given.")
    return plans


def _estimated_rows(document: Document) -> list[Declared]:
    return [row for row in document.rows if not row.claim.statistic.exact]


def audit_without_data(document: Document) -> None:
    """Refuse what no table could make right. Mending it after registration would be an amendment."""
    source_for(document.spec.data).audit(document, plain_rows(_estimated_rows(document)))
    drop_repeated_faults(document.source.placed)
    document.source.refuse_faults()


def table_exists(document: Document) -> bool:
    section = document.spec.data
    patterns = [section.predictions] if section.predictions else section.path
    return any(matching_files(pattern, document.folder) for pattern in patterns)


def _open(document: Document, data: TableLike | None) -> UnitSource:
    section = document.spec.data
    if data is None and not (section.path or section.predictions):
        raise InputError('these claims need data. Add "data: {path: FILE}" to the spec.')
    return source_for(section)(document, data)


def evaluate(plans: Sequence[CheckPlan], stress: bool = False) -> Findings:
    with progress("Checking", sum(len(plan.document.rows) for plan in plans)) as advance:
        specs = [_spec_findings(plan, _findings(plan, stress, advance)) for plan in plans]
    inputs = [path for plan in plans for path in plan.inputs]
    return Findings(specs, stress, any(plan.data_replaced for plan in plans), inputs)


def _findings(plan: CheckPlan, stress: bool = False, advance: Callable[[int], None] = lambda _: None) -> list[Finding]:
    findings = []
    for row in plan.document.rows:
        with blaming(plan.document, row):
            findings.append(_finding(plan, row, stress))
        advance(1)
    plan.document.source.refuse_faults()
    return findings


def _spec_findings(done: CheckPlan, findings: list[Finding]) -> SpecFindings:
    document = done.document
    withdrawn = withdrawals({row.claim.id for row in document.rows}, done.entries)
    about = (document.source.name if document.path else None, document.title, document.spec.description)
    steps = done.data.steps() if done.data else []
    experiment = Experiment() if done.data_replaced else experiment_of(document, done.entries)
    findings = [_off_plan(finding, experiment.deviations) for finding in findings]
    found = SpecFindings(*about, _provenance(done), findings, withdrawn, done.entries, steps, experiment=experiment)
    found = replace(found, meanings={row.claim.id: _meaning(done, row) for row in document.rows})
    return with_first_results(found, document, lambda first: _findings(replace(plan(first), entries=[])))


def _off_plan(finding: Finding, deviations: list[str]) -> Finding:
    if not deviations or finding.claim.statistic.exact or not finding.standing.origin:
        return finding
    return replace(finding, details=finding.details | {"deviations": [*finding.deviations, *deviations]})


def _finding(plan: CheckPlan, row: Declared, stress: bool) -> Finding:
    document, claim = plan.document, row.claim
    if isinstance(claim.statistic, Exact):
        estimate, holds, details = claim.statistic.verify(document.spec.seed)
        finding = Finding(
            document.source.name, claim, estimate, "supported" if holds else "contradicted", details=details
        )
    else:
        evaluate = partial(_estimated, plan, stress)
        finding = combined(row, evaluate, partial(_afresh, plan)) if row.combinations else evaluate(row)
    if len(row.members) > 1:
        together = f"{claim.interval.confidence * 100:g}% confidence"
        note = f'Widened so that the {len(row.members)} intervals of group "{claim.group}" hold together at {together}.'
        finding = replace(finding, notes=[*finding.notes, note])
    if not plan.entries:
        return finding
    return replace(finding, standing=standing_of(claim.id, _meaning(plan, row), plan.entries))


def _meaning(plan: CheckPlan, row: Declared) -> Meaning:
    meaning = meaning_of(plan.document, row)
    if plan.data_replaced and "data" in meaning:
        meaning["data"] = meaning["data"] | {"path": "passed in from Python"}
    return meaning


def _estimated(plan: CheckPlan, stress: bool, row: Declared) -> Finding:
    assert plan.data is not None
    return with_accounts(plan.data.evaluate(row, stress), plan.document.spec.data.where, plan.data.count)


def _afresh(plan: CheckPlan, row: Declared) -> Finding:
    """Of a row that the spec does not hold. It gets an id of its own, since a source knows its rows by that."""
    assert plan.data is not None
    row = replace(row, claim=row.claim.model_copy(update={"id": ""}))
    plan.data.prepare([row])
    return plan.data.evaluate(row, False)


def _provenance(plan: CheckPlan) -> dict[str, Any]:
    tables = plan.data.tables if plan.data else []
    return {
        "spec_sha256": plan.document.digest,
        "tables": [{"path": table.name, "sha256": table.digest(), "rows": table.file_rows} for table in tables],
        "seed": plan.document.spec.seed,
        "versions": {"upliftstudy": __version__, "polars": pl.__version__, "numpy": np.__version__},
        "registration_sha256": plan.entries[-1].sha256 if plan.entries else None,
    }

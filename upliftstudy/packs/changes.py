"""What changed between two packs or JSON reports. They are compared as stored: nothing is evaluated again."""

import hashlib
import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from upliftstudy.errors import InputError
from upliftstudy.files import read_text
from upliftstudy.packs.archive import Archive, open_archive
from upliftstudy.packs.index import INDEX, REPORT, read_index
from upliftstudy.packs.stored_report import (
    MAX_REPORT_BYTES,
    StoredClaim,
    StoredReport,
    StoredTable,
    moved,
    paired,
    read_report,
)
from upliftstudy.spec.experiment import changes_between_runs, study_changes
from upliftstudy.spec.manifest import MAX_MANIFEST_BYTES, Manifest, Run
from upliftstudy.spec.meaning import Meaning, changes
from upliftstudy.spec.study import MANIFEST, RESULTS


@dataclass(frozen=True)
class Submission:
    name: str
    report: StoredReport
    runs: dict[str, Run] = field(default_factory=dict)
    """In a pack, the run that wrote each study's table, by the table's hash."""


@dataclass(frozen=True)
class ClaimChange:
    id: str
    change: Literal["added", "removed", "meaning", "result"]
    old: StoredClaim | None
    new: StoredClaim | None
    differences: list[str]


@dataclass(frozen=True)
class TableChange:
    path: str
    change: Literal["added", "removed", "changed"]
    old: StoredTable | None
    new: StoredTable | None
    differences: list[str]
    """Between the runs that wrote the two."""


@dataclass(frozen=True)
class Changes:
    old: Submission
    new: Submission
    claims: list[ClaimChange]
    unchanged: int
    tables: list[TableChange]
    notes: list[str]


def open_submission(path: Path) -> Submission:
    if path.suffix.lower() != ".zip" and not (path.is_file() and zipfile.is_zipfile(path)):
        return Submission(path.name, read_report(read_text(path, MAX_REPORT_BYTES), str(path)))
    with open_archive(path) as archive:
        listed = read_index(archive).sha256.get(REPORT)
        content = archive.read(REPORT, MAX_REPORT_BYTES) if REPORT in archive.sizes else b""
        if hashlib.sha256(content).hexdigest() != listed:
            raise InputError(f"{REPORT} in {path} is not the one that {INDEX} lists. Run: upliftstudy verify {path}")
        return Submission(path.name, read_report(content, f"{REPORT} in {path}"), dict(_last_runs(archive)))


def _last_runs(archive: Archive) -> Iterator[tuple[str, Run]]:
    for name in (name for name in archive.sizes if posixpath.basename(name) == MANIFEST):
        with suppress(ValueError):  # A table is compared by its hash all the same.
            manifest = Manifest.model_validate_json(archive.read(name, MAX_MANIFEST_BYTES))
            yield from ((manifest.results_sha256, run) for run in manifest.runs[-1:])


def changes_between(old: Submission, new: Submission) -> Changes:
    pairs = list(paired(old.report, new.report))
    claims = [found for first, second in pairs if (found := _of_claim(first, second, old.report, new.report))]
    notes = list(_notes(old, new))
    return Changes(old, new, claims, len(pairs) - len(claims), list(_of_tables(old, new)), notes)


def _of_claim(
    old: StoredClaim | None, new: StoredClaim | None, before: StoredReport, after: StoredReport
) -> ClaimChange | None:
    if old is None:
        return ClaimChange(new.id, "added", None, new, []) if new else None
    if new is None:
        reasons = [
            withdrawal.get("reason")
            for spec in after.specs
            for withdrawal in spec.withdrawn
            if withdrawal.get("id") == old.id
        ]
        return ClaimChange(old.id, "removed", old, None, [f"Reason on record: {one}" for one in reasons if one])
    whole = old.meaning is not None and new.meaning is not None
    if found := changes(_meaning(old, before, whole), _meaning(new, after, whole)):
        return ClaimChange(new.id, "meaning", old, new, found)
    figures = list(moved(old, new))
    were, are = ({name: _rounded(values[side]) for name, *values in figures} for side in (0, 1))
    found = changes(were, are)
    return ClaimChange(new.id, "result", old, new, found) if figures else None


def _rounded(value: object) -> object:
    return float(f"{value:.10g}") if isinstance(value, float) else value


def _meaning(claim: StoredClaim, report: StoredReport, whole: bool) -> Meaning:
    """A report of an earlier release holds only those parts of a claim's meaning that it prints."""
    if whole and claim.meaning is not None:
        return claim.meaning | ({} if claim.level == "identity" else {"data": report.spec_of(claim).data})
    shown = claim.model_dump(include={"statement", "level", "kind", "unit", "method", "confidence"})
    return shown | claim.details.model_dump(include={"expect", "summary"})


def _of_tables(old: Submission, new: Submission) -> Iterator[TableChange]:
    before, after = (_tables(side.report) for side in (old, new))
    for path in after | before:
        gone = [table for digest, table in before.get(path, {}).items() if digest not in after.get(path, {})]
        come = [table for digest, table in after.get(path, {}).items() if digest not in before.get(path, {})]
        for first, second in zip(gone, come, strict=False):
            runs = old.runs.get(first.sha256), new.runs.get(second.sha256)
            of_study = posixpath.basename(path) == RESULTS
            yield TableChange(path, "changed", first, second, _of_runs(*runs) if of_study else [])
        yield from (TableChange(path, "removed", table, None, []) for table in gone[len(come) :])
        yield from (TableChange(path, "added", None, table, []) for table in come[len(gone) :])


def _tables(report: StoredReport) -> dict[str, dict[str, StoredTable]]:
    """By path and then by hash, since specs in two folders may each have a table of one name."""
    found: dict[str, dict[str, StoredTable]] = {}
    for table in (table for spec in report.specs for table in spec.provenance.tables):
        found.setdefault(posixpath.normpath(table.path), {})[table.sha256] = table
    return found


def _of_runs(old: Run | None, new: Run | None) -> list[str]:
    return [*study_changes(old.study, new.study), *changes_between_runs([old, new])] if old and new else []


def _notes(old: Submission, new: Submission) -> Iterator[str]:
    if old.report.release != new.report.release:
        yield (
            f"{old.name} was made by upliftstudy {old.report.release}, and {new.name} by {new.report.release}. A "
            "figure may have moved for that reason."
        )
    specs = [{spec.provenance.spec_sha256 for spec in side.report.specs} for side in (old, new)]
    for side in (old, new):
        if specs[0] != specs[1] and any(claim.meaning is None for claim in side.report.claims):
            yield (
                f"The specs differ, and {side.name} does not record all that its claims mean. A change of metric, "
                "model or filter shows only as a change of result."
            )

"""Claims that were changed or withdrawn, evaluated again as they were first registered."""

import os
from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from upliftstudy.claims.findings import Finding, SpecFindings, Unavailable
from upliftstudy.errors import InputError
from upliftstudy.inference.interval import Estimate
from upliftstudy.spec.data import Data
from upliftstudy.spec.experiment import changes_between_registrations
from upliftstudy.spec.loading import Document, load_spec
from upliftstudy.spec.meaning import spec_of
from upliftstudy.spec.registration import Registration
from upliftstudy.spec.source import Source
from upliftstudy.tables.locating import matching_files

Check = Callable[[Document], list[Finding]]
Results = dict[str, Finding | Unavailable]

UNREADABLE = "this release cannot read its definition."


def with_first_results(spec: SpecFindings, document: Document, check: Check) -> SpecFindings:
    origins = {one.claim.id: one.standing.origin for one in spec.findings if one.standing.changed}
    origins |= {one.id: one.origin for one in spec.withdrawn}
    found: Results = {}
    for number, entry in enumerate(spec.entries, start=1):
        if names := {name for name, origin in origins.items() if origin and origin.entry == number}:
            found |= _of_entry(entry, names, document, check)
            if entry.studies and changes_between_registrations(entry.studies, spec.entries[-1].studies):
                on_data = (name for name in names if "data" in entry.claims[name].meaning)
                found |= dict.fromkeys(on_data, Unavailable("its study has changed since."))
    return replace(spec, first_results=found)


def _of_entry(entry: Registration, names: set[str], document: Document, check: Check) -> Results:
    """Readers look at the spec and not at the lock, so the lock must not open a way to other files.

    A table that the spec no longer names is read only within the spec's own folder, and gives only a verdict with its
    figures. Any other text could quote a cell.
    """
    try:
        declared = spec_of({name: record.meaning for name, record in entry.claims.items()})
        section = Data.model_validate(declared.get("data", {}))
        others = _files(section, document.folder) - _files(document.spec.data, document.folder)
    except (ValueError, KeyError, TypeError, AttributeError):
        return dict.fromkeys(names, Unavailable(UNREADABLE))
    if not others:
        return _evaluated(declared, names, document, check)
    if not all(_lies_within(name, document.folder) for name in others):
        del declared["data"]  # Identities need none.
    withheld = Unavailable("the spec no longer names its table, which is gone, altered or outside the spec's folder.")
    found = _evaluated(declared, names, document, check)
    return {name: _figures(one) if isinstance(one, Finding) else withheld for name, one in found.items()}


def _files(section: Data, folder: Path) -> set[str]:
    return {
        os.path.normpath(name) for pattern in section.files for name in matching_files(pattern, folder) or [pattern]
    }


def _lies_within(name: str, folder: Path) -> bool:
    home, path = os.path.realpath(folder), folder / name
    files = chain([path], path.rglob("*"))
    return os.path.exists(path) and all(Path(os.path.realpath(file)).is_relative_to(home) for file in files)  # noqa: PTH110


def _figures(first: Finding) -> Finding:
    if first.claim.statistic.exact:
        return first
    # The estimate from a single unit may be a cell itself.
    value = first.estimate.value if first.estimate.bounds else None
    estimate = Estimate(value, first.estimate.bounds)
    return Finding(first.spec, first.claim, estimate, first.evidence, first.settings, first.n_units)


def _evaluated(declared: dict[str, Any], names: set[str], document: Document, check: Check) -> Results:
    """A claim that can no longer be evaluated must not hide the results of the others."""
    found: Results = {}
    reason = UNREADABLE
    try:
        # The whole entry is loaded, since a group's other members set each interval's confidence.
        loaded = load_spec(declared)
    except InputError:
        return dict.fromkeys(names, Unavailable(reason))
    rows = [row for row in loaded.rows if row.claim.id in names]
    faults = loaded.source.placed
    while True:
        blamed = {place[:2]: message for place, message in reversed(faults)}
        found |= {row.claim.id: Unavailable(blamed[row.place]) for row in rows if row.place in blamed}
        if not (rows := [row for row in rows if row.claim.id not in found]):
            break
        source = Source(document.source.name, loaded.source.values)
        try:
            found |= {one.claim.id: one for one in check(replace(loaded, rows=rows, source=source, path=document.path))}
            break
        except InputError as error:
            faults = source.placed
            if not {place[:2] for place, _ in faults} & {row.place for row in rows}:
                reason = faults[0][1] if faults else str(error)
                break
    return {name: found.get(name, Unavailable(reason)) for name in names}

"""Claims that were changed or withdrawn, evaluated again as they were first registered."""

import os
from collections.abc import Callable, Iterator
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
from upliftstudy.spec.manifest import is_absolute
from upliftstudy.spec.meaning import spec_of
from upliftstudy.spec.registration import Registration, origin_of
from upliftstudy.spec.source import Source
from upliftstudy.tables.locating import folders_climbed, matching_files
from upliftstudy.tables.published import PREFIX

Check = Callable[[Document], list[Finding]]
Results = dict[str, Finding | Unavailable]

UNREADABLE = "this release cannot read its definition."


def with_first_results(spec: SpecFindings, document: Document, check: Check) -> SpecFindings:
    origins = {finding.claim.id: finding.standing.origin for finding in spec.findings if finding.standing.changed}
    origins |= {withdrawal.id: withdrawal.origin for withdrawal in spec.withdrawn}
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
        others = _files(section, document) - _files(document.spec.data, document)
    except (ValueError, KeyError, TypeError, AttributeError):
        return dict.fromkeys(names, Unavailable(UNREADABLE))
    if not others:
        return _evaluated(declared, names, document, check)
    if not all(_lies_within(name, document.folder) for name in others):
        del declared["data"]  # Identities need none.
    withheld = Unavailable("the spec no longer names its table, which is gone, altered or outside the spec's folder.")
    found = _evaluated(declared, names, document, check)
    return {name: _figures(one) if isinstance(one, Finding) else withheld for name, one in found.items()}


def data_as_first_registered(spec: SpecFindings) -> Iterator[Data]:
    """The data section of each entry on whose tables a changed or withdrawn claim was evaluated again."""
    firsts = [name for name, first in spec.first_results.items() if isinstance(first, Finding)]
    numbers = {origin_of(name, spec.entries).entry for name in firsts if _is_on_data(name, spec)}
    for entry in (spec.entries[number - 1] for number in sorted(numbers)):
        yield Data.model_validate(spec_of({name: one.meaning for name, one in entry.claims.items()})["data"])


def _is_on_data(claim: str, spec: SpecFindings) -> bool:
    return "data" in next(entry for entry in spec.entries if claim in entry.claims).claims[claim].meaning


def _files(section: Data, document: Document) -> set[str]:
    """No folder is listed that lies beyond the reach of the spec's own paths."""
    own = document.spec.data.files
    reach = max(map(folders_climbed, own), default=0)
    found = set()
    for pattern in section.files:
        near = pattern in own or not (is_absolute(pattern) or folders_climbed(pattern) > reach)
        found |= {*(matching_files(pattern, document.folder) if near else [])} or {pattern}
    return set(map(os.path.normpath, found))


def _lies_within(name: str, folder: Path) -> bool:
    home, path = os.path.realpath(folder), folder / name
    inside = (Path(os.path.realpath(file)).is_relative_to(home) for file in chain([path], path.rglob("*")))
    return not name.startswith(PREFIX) and all(inside) and os.path.exists(path)  # noqa: PTH110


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

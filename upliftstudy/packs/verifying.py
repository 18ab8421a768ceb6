"""Verifying a pack: its hashes, then its figures, then its pages. It is a stranger's file throughout."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from upliftstudy._version import __version__
from upliftstudy.claims.engine import CheckPlan, evaluate
from upliftstudy.claims.findings import Findings
from upliftstudy.errors import InputError
from upliftstudy.extras import lacks_extra
from upliftstudy.files import read_bytes, sha256
from upliftstudy.packs.archive import open_archive
from upliftstudy.packs.contents import contents
from upliftstudy.packs.index import INDEX, REPORT, SOURCES, Index, libraries, read_index
from upliftstudy.packs.packing import study_notes
from upliftstudy.packs.pages import first_difference, named_from, pages_of, plans_in
from upliftstudy.packs.stored_report import MAX_REPORT_BYTES, StoredReport, moved, paired, read_report
from upliftstudy.report.claims.record import findings_record
from upliftstudy.report.common.escaping import json_text
from upliftstudy.spec.loading import load_spec
from upliftstudy.spec.manifest import is_absolute
from upliftstudy.tables.locating import folders_climbed
from upliftstudy.tables.published import PREFIX, PUBLISHED, copy_beside, published_names


@dataclass
class Verified:
    sha256: str
    index: Index
    findings: Findings | None = None
    """As evaluated here. None if the pack's files no longer allow that."""
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def same_release(self) -> bool:
        return self.index.upliftstudy == __version__


def verify_pack(path: Path) -> Verified:
    with tempfile.TemporaryDirectory() as scratch, named_from(folder := Path(scratch).resolve()):
        with open_archive(path) as archive:
            index = read_index(archive)
            archive.unpack(folder)
        for name in index.specs:
            _refuse_ways_out(folder, name)
        found = Verified(sha256(path), index)
        found.differences += _of_hashes(index, folder, [name for name in archive.sizes if name != INDEX])
        try:
            _evaluate_again(found, folder)
        except InputError as error:
            if lacks_extra(error):
                raise
            releases = "" if found.same_release else f" upliftstudy {index.upliftstudy} made it; this is {__version__}."
            cause = str(error).replace(str(folder / "_")[:-1], "")
            found.differences.append(f"The report cannot be made again from the pack's files: {cause}{releases}")
    return found


def _patterns(spec: Path) -> list[str]:
    """Without opening a table. A spec that does not load reads nothing, and its faults are listed as a difference."""
    try:
        return load_spec(spec).spec.data.files
    except InputError:
        return []


def _refuse_ways_out(folder: Path, spec: str) -> None:
    if not spec.startswith(f"{SOURCES}/"):
        raise InputError(f"the spec {spec} lies outside the pack's folder {SOURCES}.")
    for pattern in _patterns(folder / spec):
        if is_absolute(pattern) or folders_climbed(pattern) >= spec.count("/"):
            raise InputError(f'{spec} names "{pattern[:200]}", which lies outside the pack.')


def _require_published_copies(spec: Path) -> None:
    """Else they would be looked for on this machine, or downloaded."""
    for pattern in (pattern for pattern in _patterns(spec) if pattern.startswith(PREFIX)):
        for name in published_names(pattern):
            if not PUBLISHED[name].is_at(copy_beside(name, spec.parent)):
                raise InputError(f"it has no true copy of {name}.")


def _of_hashes(index: Index, folder: Path, names: Sequence[str]) -> Iterator[str]:
    yield from (f"{name} is missing." for name in sorted(index.sha256.keys() - set(names)))
    for name in names:
        if name not in index.sha256:
            yield f"{name} was added: {INDEX} does not list it."
        elif sha256(folder / name) != index.sha256[name]:
            yield f"{name} was changed: it does not have the hash that {INDEX} lists."


def _evaluate_again(found: Verified, folder: Path) -> None:
    index = found.index
    for name in index.specs:
        _require_published_copies(folder / name)
    plans = plans_in(folder, index.specs)
    found.findings = findings = evaluate(plans, index.stress)
    stored = read_report(read_bytes(folder / REPORT, MAX_REPORT_BYTES), REPORT)
    if stored.release != index.upliftstudy:
        found.differences.append(f"{INDEX} is by upliftstudy {index.upliftstudy}, but {REPORT} by {stored.release}.")
    made = read_report(json_text(findings_record(findings)), REPORT)
    found.differences += _of_inputs(stored, made)
    found.differences += (figures := list(_of_figures(stored, made, found.same_release)))
    if figures and (others := _other_libraries(index)):
        found.notes.append(f"The pack was made with {others}.")
    if not found.same_release:
        found.notes.append(
            f"The pack was made by upliftstudy {index.upliftstudy}, and this is {__version__}, so it is judged by its "
            f"figures. Its pages were compared only with its own list of hashes. To vouch for them too, verify it with "
            f"{index.upliftstudy}; or unzip it, and read what upliftstudy check prints for its specs."
        )
    elif not found.differences:  # Whatever else differs would show on every page again.
        _compare_pages(found, findings, plans, folder)


def _of_inputs(stored: StoredReport, made: StoredReport) -> Iterator[str]:
    if [spec.path for spec in stored.specs] != [spec.path for spec in made.specs]:
        yield f"{REPORT} is of other specs than {INDEX} lists."
        return
    for old, new in zip(stored.specs, made.specs, strict=True):
        if old.provenance.spec_sha256 != new.provenance.spec_sha256:
            yield f"{new.path} is not the spec that the report was made from."
        if old.provenance.registration_sha256 != new.provenance.registration_sha256:
            yield f"The lock of {new.path} is not the one that the report was made from."
        tables = [{(table.path, table.sha256) for table in spec.provenance.tables} for spec in (old, new)]
        for name in sorted({name for name, _ in tables[0] ^ tables[1]}):
            yield f"The table {name} of {new.path} is not the one that the report was made from."


def _of_figures(stored: StoredReport, made: StoredReport, same_release: bool) -> Iterator[str]:
    there = "in the report" if same_release else f"by upliftstudy {stored.release}"
    here = "from the pack's files" if same_release else f"by upliftstudy {made.release}"
    for old, new in paired(stored, made):
        if old and new:
            labels = [(name, getattr(old, name), getattr(new, name)) for name in ("statement", "registration")]
            for name, first, second in (*moved(old, new), *(one for one in labels if one[1] != one[2])):
                yield f'Claim "{new.id}": {name} is {_shown(first)} {there}, but {_shown(second)} {here}.'
        elif old:
            yield f'Claim "{old.id}" is in the report, but not in its spec.'
        elif new:
            yield f'Claim "{new.id}" is in its spec, but not in the report.'


def _shown(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)[:300]


def _other_libraries(index: Index) -> str:
    pairs = ((name, index.libraries.get(name), ours) for name, ours in libraries().items())
    return ", ".join(f"{name} {theirs} (here {ours})" for name, theirs, ours in pairs if theirs != ours)


def _compare_pages(found: Verified, findings: Findings, plans: Sequence[CheckPlan], folder: Path) -> None:
    index = found.index
    items = contents([plan.document for plan in plans], findings.specs, folder / SOURCES)
    pages = pages_of(_as_made_with(index, findings), items)
    with_pictures = index.libraries.get("matplotlib") == libraries()["matplotlib"]
    for name, page in pages.items():
        if name not in index.sha256:
            found.differences.append(f"{name} is missing.")
        elif (with_pictures or not name.endswith(".svg")) and (
            where := first_difference(read_bytes(folder / name, MAX_REPORT_BYTES), page, with_pictures)
        ):
            found.differences.append(f"{name} is not the page that the pack's files give: {where}.")
    strays = index.sha256.keys() - pages.keys() - items.keys()
    found.differences += [f"{name} is no page of the report, and no spec reads it." for name in sorted(strays)]
    found.notes += study_notes(items)
    if not with_pictures:
        found.notes.append(
            f"Matplotlib {index.libraries.get('matplotlib')} drew the plots, and this is {libraries()['matplotlib']}, "
            "so they were compared only with the pack's own list of hashes."
        )


def _as_made_with(index: Index, findings: Findings) -> Findings:
    """Pages name the libraries' versions, which need not be the author's."""
    specs = []
    for spec in findings.specs:
        versions = {name: index.libraries.get(name, ours) for name, ours in spec.provenance["versions"].items()}
        specs.append(replace(spec, provenance=spec.provenance | {"versions": versions}))
    return replace(findings, specs=specs)

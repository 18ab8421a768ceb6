"""Making a pack. Its files are copied first and its report is made from the copies, as `verify` will make it."""

import hashlib
import posixpath
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from upliftstudy.claims.engine import CheckPlan, evaluate, plan_all
from upliftstudy.claims.findings import Findings, SpecFindings
from upliftstudy.errors import InputError, listing
from upliftstudy.files import sha256
from upliftstudy.packs.archive import refuse_past_limits, zipped
from upliftstudy.packs.contents import Item, Role, contents, place_of, spec_path, top_folder
from upliftstudy.packs.index import INDEX, Index
from upliftstudy.packs.pages import named_from, pages_of, plans_in
from upliftstudy.report.common.escaping import json_text
from upliftstudy.saving import writable, write_file
from upliftstudy.spec.experiment import edits_since_last_run
from upliftstudy.spec.manifest import is_absolute, portable
from upliftstudy.spec.model import yaml_text
from upliftstudy.spec.source import read_source


@dataclass(frozen=True)
class Packed:
    findings: Findings
    sources: dict[str, tuple[Role, int]]
    """The role and size of each file that the report was made from, by its place."""
    files: list[str]
    sha256: str
    notes: list[str]


def make_pack(specs: Sequence[Path], output: Path, with_people: bool, stress: bool) -> Packed:
    if output.suffix.lower() != ".zip":
        raise InputError(f"a pack is a zip, so end the name of {output} in .zip.")
    originals = plan_all(specs)
    documents = [one.document for one in originals]
    top = top_folder(documents)
    items = contents(documents, [_with_history(one) for one in originals], top)
    target = writable(output, [*(path for one in originals for path in one.inputs), *(i.path for i in items.values())])
    if not with_people and (holdouts := [item.path.name for item in items.values() if item.role == "holdout"]):
        raise InputError(
            f"the rows of {listing(holdouts)} are people, and a pack would hold them with every column. If you may "
            "share them, add --with-people (in Python, with_people=True)."
        )
    sources = {name: (item.role, item.path.stat().st_size) for name, item in items.items()}
    refuse_past_limits(output, [(name, size) for name, (_, size) in sources.items()])
    places = [place_of(spec_path(document), top) for document in documents]
    with tempfile.TemporaryDirectory() as scratch, named_from(folder := Path(scratch).resolve()):
        notes = [*_copy(items, folder), *_lock_notes(originals)]
        copies = {name: Item(item.role, folder / name) for name, item in items.items()}
        plans = plans_in(folder, places)
        _refuse_other_tables(originals, plans)
        findings = evaluate(plans, stress)
        pages = pages_of(findings, copies)
        hashes = {name: hashlib.sha256(page).hexdigest() for name, page in pages.items()}
        hashes |= {name: sha256(folder / name) for name in sorted(copies)}
        pages[INDEX] = json_text(Index.of(places, stress, hashes).model_dump()).encode()
        sizes = {name: len(page) for name, page in pages.items()} | {name: size for name, (_, size) in sources.items()}
        refuse_past_limits(output, list(sizes.items()))
        content = zipped({**pages, **{name: folder / name for name in sorted(copies)}})
        notes += study_notes(copies)
    write_file(target, content)
    return Packed(findings, sources, list(sizes), hashlib.sha256(content).hexdigest(), notes)


def _with_history(plan: CheckPlan) -> SpecFindings | None:
    """A file that only the lock names goes in only if a claim can be evaluated on it, which takes a check to tell."""
    own = set(map(posixpath.normpath, plan.document.spec.data.files))
    reads_all = plan.data is not None and all(entry.files <= own for entry in plan.entries)
    return evaluate([plan]).specs[0] if plan.entries and not reads_all else None


def _copy(items: Mapping[str, Item], folder: Path) -> list[str]:
    notes = []
    for name, item in items.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(item.path, folder / name)
        if item.role == "study" and (study := _without_absolute_paths(item.path)):
            (folder / name).write_bytes(yaml_text(study).encode())
            notes.append(f"{name} was written afresh, with each absolute path cut to its last name.")
    return notes


def _without_absolute_paths(path: Path) -> dict[str, Any] | None:
    """None if the study has none. Its meaning holds only their last names, so that stays the same."""
    study: dict[str, Any] = read_source(path).values
    places = [(study, "cache"), (study, "predictions"), (study["data"], "path")]
    absolute = [(part, key) for part, key in places if is_absolute(str(part.get(key) or ""))]
    for part, key in absolute:
        part[key] = portable(part[key])
    return study if absolute else None


def _lock_notes(plans: Sequence[CheckPlan]) -> Iterator[str]:
    for plan in plans:
        if absolute := sorted({name for entry in plan.entries for name in entry.files if is_absolute(name)}):
            yield (
                f"The lock of {plan.document.source.name} records the absolute path {listing(absolute)}. A lock cannot "
                "be edited, so the pack shows that path."
            )


def study_notes(items: Mapping[str, Item]) -> Iterator[str]:
    for name, item in items.items():
        if item.role == "study" and (edits := edits_since_last_run(item.path)):
            yield f"{name} was edited after it wrote its table: {'; '.join(edits)}."


def _refuse_other_tables(originals: Sequence[CheckPlan], copies: Sequence[CheckPlan]) -> None:
    """The files of one spec could match a glob of another, or a table could be more than its Parquet parts."""

    def tables(plan: CheckPlan) -> list[tuple[str, str]]:
        return [(table.name, table.digest()) for table in plan.data.tables] if plan.data else []

    for original, copy in zip(originals, copies, strict=True):
        if differing := sorted({name for name, _ in {*tables(original)} ^ {*tables(copy)}}):
            raise InputError(
                f"in a pack, {original.document.source.name} would not read {listing(differing)} as it does here. "
                "Name each file in the spec, or pack the spec by itself."
            )

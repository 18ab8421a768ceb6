"""The lock file beside a spec: what each claim and each study meant when it was registered. It is only appended to."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, TypeAlias

from upliftstudy._version import __version__
from upliftstudy.errors import InputError
from upliftstudy.files import read_text
from upliftstudy.saving import exclusively, writable_in, write_file
from upliftstudy.spec.base import Strict
from upliftstudy.spec.experiment import RegisteredStudy, changes_between_registrations, studies_to_register
from upliftstudy.spec.loading import Document
from upliftstudy.spec.meaning import Meaning, changes, meaning_of
from upliftstudy.spec.upgrade import refuse_later_version

Status: TypeAlias = Literal["unregistered", "preregistered", "registered", "amended"]

LOCK_VERSION = 2
MAX_LOCK_BYTES = 200_000_000


class RegisteredClaim(Strict):
    sha256: str
    meaning: Meaning


class Registration(Strict):
    time: str
    software: str
    reason: str | None
    table_found: bool
    claims: dict[str, RegisteredClaim]
    studies: dict[str, RegisteredStudy] = {}
    """By their folders. An entry of version 1 has none."""
    sha256: str
    """Of this entry and the one before, so that an edit or a removal from the middle shows."""

    @cached_property
    def files(self) -> set[str]:
        return {name for record in self.claims.values() for name in _files(record.meaning)}


class Lock(Strict):
    version: Literal[1, 2]
    entries: list[Registration]


@dataclass(frozen=True)
class Origin:
    """The entry that first held a claim."""

    entry: int
    """Counted from 1."""
    time: str
    sha256: str
    before_table: bool


@dataclass(frozen=True)
class Standing:
    status: Status = "unregistered"
    notes: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    """Since its latest registration."""
    origin: Origin | None = None
    changed: bool = False
    """Since its first, whether or not that is on record."""


@dataclass(frozen=True)
class Withdrawal:
    id: str
    statement: str
    reason: str | None
    """Given when the spec was registered again without the claim; None if it just went."""
    origin: Origin


def lock_path(spec: Path) -> Path:
    return spec.with_name(spec.stem + ".lock.json")


def _hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _seal(entry: Registration, earlier: list[Registration]) -> str:
    return _hash([entry.model_dump(exclude={"sha256"}, exclude_unset=True), earlier[-1].sha256 if earlier else None])


def read_entries(spec: Path | None) -> list[Registration]:
    if spec is None or not (path := lock_path(spec)).exists():
        return []
    advice = "Restore it from version control or from your deposit."
    try:
        values = json.loads(read_text(path, MAX_LOCK_BYTES))
        refuse_later_version(values, LOCK_VERSION, f"{path} is a registration")
        entries = Lock.model_validate(values).entries
    except InputError:
        raise
    except (ValueError, RecursionError) as error:  # Also a number too long for Python to convert.
        raise InputError(f"{path} is damaged. {advice}") from error
    if not entries:
        raise InputError(f"{path} has no entries. {advice}")
    for index, entry in enumerate(entries):
        if entry.sha256 != _seal(entry, entries[:index]):
            raise InputError(f"entry {index + 1} of {path} does not match its hash: the file was edited. {advice}")
    return entries


def register(document: Document, spec: Path, table_found: bool, reason: str | None) -> Registration:
    inputs = [spec, *(file for name in document.spec.data.files if (file := spec.parent / name).is_file())]
    path = writable_in(spec.parent, lock_path(spec).name, inputs)
    guard = writable_in(spec.parent, f".{path.name}.busy", inputs)
    with exclusively(guard, f"another process is registering {spec}.", wait=10):
        entries = read_entries(spec)
        if entries and not (reason or "").strip():
            raise InputError(f'{spec} is already registered. To add an entry to {path}, say why: --reason "...".')
        meanings = {row.claim.id: meaning_of(document, row) for row in document.rows}
        entry = Registration(
            time=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            software=f"upliftstudy {__version__}",
            reason=reason,
            table_found=table_found,
            claims={
                name: RegisteredClaim(sha256=_hash(meaning), meaning=meaning) for name, meaning in meanings.items()
            },
            studies=studies_to_register(document.spec.data.path, spec.parent, [entry.studies for entry in entries]),
            sha256="",
        )
        entry = entry.model_copy(update={"sha256": _seal(entry, entries)})
        lock = Lock(version=2, entries=[*entries, entry])
        write_file(path, lock.model_dump_json(indent=1, exclude_unset=True) + "\n")
    return entry


def origin_of(claim: str, entries: list[Registration]) -> Origin:
    index = next(index for index, entry in enumerate(entries) if claim in entry.claims)
    entry = entries[index]
    return Origin(index + 1, entry.time, entry.sha256, not _table_was_seen(claim, entries[: index + 1]))


def _table_was_seen(claim: str, entries: list[Registration]) -> bool:
    """By the last of these entries. Moving a table away, or reading it otherwise, does not make it unseen."""
    files = _files(entries[-1].claims[claim].meaning)
    return entries[-1].table_found or any(entry.table_found and _overlap(files, entry.files) for entry in entries[:-1])


def _files(meaning: Meaning) -> set[str]:
    data = meaning.get("data", {})
    return {*data.get("path", ()), *([data["predictions"]] if "predictions" in data else ())}


def _overlap(first: set[str], second: set[str]) -> bool:
    """Whether two lists of files, folders and globs could name one file. An identity, with none, follows its spec."""

    def holds(pattern: str, name: str) -> bool:
        return name == pattern or fnmatchcase(name, pattern) or pattern == "." or name.startswith(f"{pattern}/")

    return not first or any(holds(one, other) or holds(other, one) for one in first for other in second)


def standing_of(claim: str, meaning: Meaning, entries: list[Registration]) -> Standing:
    history = [(index, entry) for index, entry in enumerate(entries) if claim in entry.claims]
    if not history:
        return Standing()
    notes, since, origin = [], history[0][0], origin_of(claim, entries)
    for (before, earlier), (index, entry) in pairwise(history):
        found = changes(earlier.claims[claim].meaning, entry.claims[claim].meaning)
        if "data" in meaning:
            found += changes_between_registrations(earlier.studies, entry.studies)
        if found or index > before + 1:
            what = "; ".join(found) or "restored after its withdrawal"
            notes.append(f"Changed and registered again on {entry.time[:10]} ({what}). Reason: {entry.reason}")
            since = index
    last_index, last = history[-1]
    found = changes(last.claims[claim].meaning, meaning)
    if last_index < len(entries) - 1:
        found.append("restored after its withdrawal")
    if found:
        note = f"Amended since {last.time[:10]}: {'; '.join(found)}."
        return Standing("amended", [*notes, note], found, origin, changed=True)
    day, changed = entries[since].time[:10], bool(notes)
    if _table_was_seen(claim, entries[: since + 1]):
        note = f"Registered on {day}, when the table already existed."
        return Standing("registered", [*notes, note], [], origin, changed)
    note = f"Pre-registered on {day} (self-declared: the table was not found then)."
    return Standing("preregistered", [*notes, note], [], origin, changed)


def withdrawals(present: set[str], entries: list[Registration]) -> list[Withdrawal]:
    last_held = {claim: index for index, entry in enumerate(entries) for claim in entry.claims if claim not in present}
    return [
        Withdrawal(
            claim,
            str(entries[index].claims[claim].meaning.get("statement", "")),
            entries[index + 1].reason if index + 1 < len(entries) else None,
            origin_of(claim, entries),
        )
        for claim, index in last_held.items()
    ]

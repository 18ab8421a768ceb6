"""Registering a spec."""

import os
from pathlib import Path

from upliftstudy.claims.engine import audit_without_data, load, plan, table_exists
from upliftstudy.errors import counted
from upliftstudy.report.common.escaping import printable
from upliftstudy.spec import registration
from upliftstudy.spec.locked import with_lock


class Receipt:
    """What `register` recorded: `path` is the lock file, and `sha256` the hash to deposit."""

    def __init__(self, path: Path, entry: registration.Registration, unplanned: int) -> None:
        self.path, self.sha256, self._entry = path, entry.sha256, entry
        self.warnings: list[str] = []
        if unplanned and not entry.table_found:
            self.warnings = [f'{counted(unplanned, "claim")} without "planned: {{units: N}}". Reports will say so.']

    def __repr__(self) -> str:
        entry, count = self._entry, len(self._entry.studies)
        studies = f" and {count:,} {'study' if count == 1 else 'studies'}" if count else ""
        found = "The table already exists, so this is no pre-registration."
        return printable(
            f"Registered {counted(len(entry.claims), 'claim')}{studies} in {self.path}. "
            f"{found if entry.table_found else 'The table was not found.'}\n"
            f"SHA-256 {entry.sha256}\n"
            "A local file proves no date. Push both files to a public repository, or deposit them, now.\n"
        )


def register(spec: str | os.PathLike[str], reason: str | None = None) -> Receipt:
    """Record what each claim means, and each study beside the spec's tables, in a lock file beside the spec.

    Registering again appends to that file, and needs a `reason`.

    >>> _ = upliftstudy.register(plan)
    >>> upliftstudy.check(plan).tidy()["registration"].item()
    'registered'
    """
    document, _ = with_lock(load(path := Path(spec)))
    document.source.refuse_faults()
    found = table_exists(document)
    if found or not (document.spec.data.path or document.spec.data.predictions):
        plan(document)
    else:
        audit_without_data(document)
    entry = registration.register(document, path, found, reason and printable(reason))
    unplanned = sum(bool(row.claim.unit and not row.claim.planned) for row in document.rows)
    return Receipt(registration.lock_path(path), entry, unplanned)

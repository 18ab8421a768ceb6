"""What the designs of a result table share."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from upliftstudy.claims.auditing import audit_names
from upliftstudy.claims.findings import Finding
from upliftstudy.claims.reader import Reader
from upliftstudy.claims.scope import Scope
from upliftstudy.spec.loading import Declared, Document
from upliftstudy.spec.metrics import DeclaredMetrics

PendingFinding: TypeAlias = Callable[[bool], Finding]
"""A claim's finding, with stress tests or without."""


class DesignEvaluator:
    def __init__(self, document: Document, reader: Reader) -> None:
        self.document, self.reader, self.table = document, reader, reader.table
        self.directions: DeclaredMetrics = {**self.table.directions, **document.spec.metrics}

    def audit(self, row: Declared) -> None:
        """Add the faults of what the claim names to the document."""
        audit_names(self.document, row, self.table, self.directions)

    def prepare(self, row: Declared) -> PendingFinding:
        """Read all that a sound claim needs, or refuse it. No estimate is made yet."""
        raise NotImplementedError

    def scope(self, row: Declared) -> Scope:
        return Scope(self.reader, self.directions).within(self.document.spec.data.where).within(row.claim.where)


def instances_in(scopes: Sequence[Scope]) -> list[str]:
    return sorted({name for scope in scopes for name in scope.selection.rows["instance"].unique()})

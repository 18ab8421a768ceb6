"""A JSON report as it was stored, by this release or another, and how two records of one claim differ."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from upliftstudy.claims.findings import RESULT_VERSION
from upliftstudy.errors import InputError
from upliftstudy.packs.pages import TOLERANCE
from upliftstudy.spec.meaning import Meaning
from upliftstudy.spec.upgrade import refuse_later_version

MAX_REPORT_BYTES = 200_000_000
Figure = Annotated[float, Field(allow_inf_nan=False)] | None


class _Stored(BaseModel):
    """Only the fields that are read back. Those that not every release wrote have defaults."""

    model_config = ConfigDict(extra="ignore", frozen=True)


class StoredTable(_Stored):
    path: str
    sha256: str
    rows: int


class Provenance(_Stored):
    spec_sha256: str
    tables: list[StoredTable]
    versions: dict[str, str]
    registration_sha256: str | None = None


class StoredSpec(_Stored):
    path: str | None
    title: str
    provenance: Provenance
    data: Meaning | None = None
    withdrawn: list[dict[str, str | None]] = []


class Result(_Stored):
    estimate: Figure = None
    conf_low: Figure = None
    conf_high: Figure = None
    n_units: int | None = None
    verdict: str | None = None
    evidence: str | None = None


class Details(_Stored):
    expect: Any = None
    summary: str | None = None
    deviations: list[str] = []
    held: int | None = None
    each: list[Result] = []
    as_first_registered: Result | None = None


class StoredClaim(Result):
    spec: str
    id: str
    statement: str
    level: str
    kind: str
    unit: str | None
    method: str | None
    confidence: Figure
    registration: str
    meaning: Meaning | None = None
    details: Details


class StoredReport(_Stored):
    specs: list[StoredSpec] = Field(min_length=1)
    claims: list[StoredClaim]

    @property
    def release(self) -> str:
        return self.specs[0].provenance.versions.get("upliftstudy", "of an unknown release")

    def spec_of(self, claim: StoredClaim) -> StoredSpec:
        return next((spec for spec in self.specs if spec.path == claim.spec), self.specs[0])


def read_report(content: bytes | str, name: str) -> StoredReport:
    try:
        refuse_later_version(values := json.loads(content), RESULT_VERSION, f"{name} is a report")
        return StoredReport.model_validate(values)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f'{name} is neither a pack nor a report of "upliftstudy check --format json".') from error


def paired(old: StoredReport, new: StoredReport) -> Iterator[tuple[StoredClaim | None, StoredClaim | None]]:
    """By id, in the new order. Where several specs use one id, by the name of the spec too."""
    repeated = {name for side in (old, new) for name, count in Counter(c.id for c in side.claims).items() if count > 1}

    def keyed(report: StoredReport) -> dict[tuple[str, str, int], StoredClaim]:
        found, seen = {}, Counter[tuple[str, str]]()
        for claim in report.claims:
            key = (claim.id, PurePosixPath(claim.spec.replace("\\", "/")).name if claim.id in repeated else "")
            found[*key, seen[key]] = claim
            seen[key] += 1
        return found

    before, after = keyed(old), keyed(new)
    return ((before.get(key), after.get(key)) for key in after | before)


def moved(old: StoredClaim, new: StoredClaim) -> Iterator[tuple[str, Any, Any]]:
    """Each figure and verdict that differs by more than rounding error, with both its values."""
    yield from _moved(old, new, "", exact=new.level == "identity")
    for name in ("held", "deviations"):
        if getattr(old.details, name) != getattr(new.details, name):
            yield name, getattr(old.details, name), getattr(new.details, name)
    if len(old.details.each) == len(new.details.each):
        for number, pair in enumerate(zip(old.details.each, new.details.each, strict=True), start=1):
            yield from _moved(*pair, f"combination {number}: ")
    if old.details.as_first_registered and new.details.as_first_registered:
        firsts = old.details.as_first_registered, new.details.as_first_registered
        yield from _moved(*firsts, "as first registered: ", exact=new.level == "identity")


def _moved(old: Result, new: Result, label: str, exact: bool = False) -> Iterator[tuple[str, Any, Any]]:
    # An identity's figure is itself rounding error. Other figures are judged on the scale of their interval.
    scale = 1 if exact else max(abs(figure or 0) for figure in (new.estimate, new.conf_low, new.conf_high))
    for name in Result.model_fields:
        first, second = getattr(old, name), getattr(new, name)
        figures = isinstance(first, float) and isinstance(second, float)
        if not (math.isclose(first, second, abs_tol=max(TOLERANCE * scale, 1e-14)) if figures else first == second):
            yield label + name, first, second

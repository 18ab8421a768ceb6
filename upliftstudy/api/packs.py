"""Packing a result, verifying a pack, and comparing two."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from upliftstudy.api.results import CheckResult, Printout
from upliftstudy.errors import InputError, suggestion
from upliftstudy.packs import changes_text
from upliftstudy.packs.changes import Changes, changes_between, open_submission
from upliftstudy.packs.packing import Packed, make_pack
from upliftstudy.packs.receipts import packed_lines, verified_lines
from upliftstudy.packs.verifying import Verified, verify_pack
from upliftstudy.report.common.pages import framed
from upliftstudy.report.common.text import plain_text

_COMPARED = {"estimate": pl.Float64, "conf_low": pl.Float64, "conf_high": pl.Float64, "verdict": pl.String}


class Pack:
    """A zip that was written: its `path`, `sha256` and `files`, and the `result` that it reports."""

    def __init__(self, packed: Packed, path: Path) -> None:
        self.path, self.sha256, self.files, self.notes = path, packed.sha256, packed.files, packed.notes
        self.result, self._packed = CheckResult(packed.findings), packed

    def __repr__(self) -> str:
        return plain_text(packed_lines(self._packed, self.path))


class Verification:
    """Whether a pack matches its own files. It is true if so, whether or not its claims pass.

    `differences` says what does not match. `result` holds the claims as evaluated here, if they could be.
    """

    def __init__(self, found: Verified, path: Path) -> None:
        self.verified, self.differences, self.notes = not found.differences, found.differences, found.notes
        self.sha256, self._found, self._path = found.sha256, found, path
        self.result = CheckResult(found.findings) if found.findings else None

    def __bool__(self) -> bool:
        return self.verified

    def __repr__(self) -> str:
        return plain_text(verified_lines(self._found, self._path))


class Diff:
    """What changed between two results. `claims` and `tables` list the changes as the JSON does."""

    def __init__(self, changes: Changes) -> None:
        self._changes, record = changes, changes_text.changes_record(changes)
        self.changed: bool = record["changed"]
        self.claims: list[dict[str, Any]] = record["claims"]
        self.tables: list[dict[str, Any]] = record["tables"]

    def tidy(self) -> pl.DataFrame:
        """One row for each claim that changed, with its old and new figures and verdict."""
        columns = [pl.Series(key, [claim[key] for claim in self.claims], pl.String) for key in ("id", "change")]
        for side in ("old", "new"):
            for key, kind in _COMPARED.items():
                columns.append(
                    pl.Series(f"{side}_{key}", [claim[side] and claim[side][key] for claim in self.claims], kind)
                )
        return pl.DataFrame(columns)

    def summary(self) -> str:
        """The text that `upliftstudy diff` prints."""
        return Printout(self.render("text"))

    def render(self, format: str) -> str:
        """The changes as text, json, markdown or html."""
        if format not in changes_text.FORMATS:
            raise InputError(f'no format "{format}". {suggestion(format, changes_text.FORMATS)}')
        return changes_text.FORMATS[format](self._changes)

    def __bool__(self) -> bool:
        return self.changed

    def __repr__(self) -> str:
        return self.render("text")

    def _repr_html_(self) -> str:
        return framed(self.render("html"), min(900, 200 + 130 * (len(self.claims) + len(self.tables))))


def _path(given: object, what: str) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"expected the path of {what}; got {type(given).__name__}.")
    return Path(given)


def pack(
    spec: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    output: str | os.PathLike[str],
    *,
    with_people: bool = False,
    stress: bool = False,
) -> Pack:
    """Write a zip with the report on one or more spec files, and all that a reviewer needs to verify it.

    A holdout's rows are people, so they go in only `with_people`. `stress` adds the stress tests to the report.

    >>> upliftstudy.pack(plan, folder / "pack.zip").path.name
    'pack.zip'
    """
    specs = [_path(one, "a spec") for one in (spec if isinstance(spec, list | tuple) else [spec])]
    return Pack(make_pack(specs, path := _path(output, "the zip to write"), with_people, stress), path)


def verify(pack: str | os.PathLike[str]) -> Verification:
    """Evaluate a pack again from its own files, and compare every hash, figure, verdict and page.

    >>> upliftstudy.verify(upliftstudy.pack(plan, folder / "sent.zip").path).verified
    True
    """
    return Verification(verify_pack(path := _path(pack, "a pack")), path)


def diff(old: str | os.PathLike[str], new: str | os.PathLike[str]) -> Diff:
    """Say which claims and tables changed between two packs or JSON reports. It is true if any did.

    >>> first = upliftstudy.pack(plan, folder / "first.zip").path
    >>> upliftstudy.diff(first, first).changed
    False
    """
    return Diff(changes_between(*(open_submission(_path(one, "a pack or a JSON report")) for one in (old, new))))

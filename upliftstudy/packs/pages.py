"""A pack's pages, which are made from the pack's own files, and whether two makings of them are the same."""

import base64
import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from upliftstudy._version import __version__
from upliftstudy.claims.engine import CheckPlan, load, plan
from upliftstudy.claims.findings import Findings
from upliftstudy.errors import InputError
from upliftstudy.files import sha256
from upliftstudy.packs.contents import Item
from upliftstudy.packs.index import INDEX, README, SOURCES
from upliftstudy.report.claims.bundle import bundle_files
from upliftstudy.report.claims.claim_text import VERIFY
from upliftstudy.report.claims.headline import headline
from upliftstudy.report.common.escaping import one_line

TOLERANCE = 1e-9
"""Sums are taken in another order on another machine, so a figure's last digits may differ."""
_NUMBER = re.compile(r"((?<![\w.])-?\d{1,17}(?:\.\d+)?(?:e[-+]?\d+)?(?!\w))")
_PICTURE = re.compile(r"data:image/svg\+xml;base64,((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)")
_SHAPE_ID = re.compile(r"\b[mph][0-9a-f]{10}\b")  # Matplotlib's hash of a shape's unrounded coordinates.


@contextmanager
def named_from(folder: Path) -> Iterator[None]:
    """Messages name files by their places in the pack, not in the temporary folder."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace(f"{folder}{os.sep}", "")) from error


def plans_in(folder: Path, specs: Sequence[str]) -> list[CheckPlan]:
    documents = [load(folder / name) for name in specs]
    for document, name in zip(documents, specs, strict=True):
        document.source.name = name
    return [plan(document) for document in documents]


def pages_of(findings: Findings, items: Mapping[str, Item]) -> dict[str, bytes]:
    """Plots go in as SVG alone. A PDF's bytes could not be compared with those drawn on another machine."""
    pages = {README: _readme(findings, items), **bundle_files(replace(findings, packed=True))}
    return {
        name: page.encode() if isinstance(page, str) else page
        for name, page in pages.items()
        if not name.endswith(".pdf")
    }


def _readme(findings: Findings, items: Mapping[str, Item]) -> str:
    lines = [
        *(f"{one_line(spec.title)}: {headline([spec])}" for spec in findings.specs),
        "",
        f"Open report.html to read the report. All that it was made from is in the folder {SOURCES}.",
        f"To check it, install upliftstudy {__version__} and run this, with the name of the zip:",
        "",
        f"    {VERIFY}",
        "",
        "That evaluates the claims again from the pack's own files, and runs nothing in it. It exits 0 if every hash,",
        f"figure and verdict matches, failed claims included. {INDEX} lists the hash of each file.",
        "",
        "SHA-256 of the files that the report was made from:",
        "",
        *(f"{sha256(items[name].path)}  {name}" for name in sorted(items)),
    ]
    return "\n".join(lines) + "\n"


def first_difference(stored: bytes, made: bytes, with_pictures: bool) -> str | None:
    """Where a page departs from the one made here by more than rounding error."""
    if stored == made:
        return None
    pairs = zip_longest(stored.decode(errors="replace").split("\n"), made.decode().split("\n"), fillvalue="")
    for number, (old, new) in enumerate(pairs, start=1):
        if old != new and not _alike(_comparable(old, with_pictures), _comparable(new, with_pictures)):
            start = max(len(os.path.commonprefix([old, new])) - 30, 0)  # noqa: RUF071
            quoted = [one_line(line[start : start + 80]) for line in (old, new)]
            return f'line {number:,} has "{quoted[0]}" where "{quoted[1]}" belongs'
    return None


def _comparable(line: str, with_pictures: bool) -> str:
    drawn = _PICTURE.sub(lambda match: base64.b64decode(match[1]).decode("latin-1") if with_pictures else "", line)
    return _SHAPE_ID.sub("", drawn)


def _alike(old: str, new: str) -> bool:
    first, second = _NUMBER.split(old), _NUMBER.split(new)
    numbers = zip(map(float, first[1::2]), map(float, second[1::2]), strict=True)
    return first[::2] == second[::2] and all(
        math.isclose(*pair, rel_tol=TOLERANCE, abs_tol=TOLERANCE) for pair in numbers
    )

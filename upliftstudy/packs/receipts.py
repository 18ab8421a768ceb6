"""What `pack` and `verify` print."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from rich.text import Text

from upliftstudy._version import __version__
from upliftstudy.errors import counted
from upliftstudy.packs.contents import Role
from upliftstudy.packs.packing import Packed
from upliftstudy.packs.verifying import Verified
from upliftstudy.report.claims import annotations
from upliftstudy.report.claims.headline import headline
from upliftstudy.report.claims.parts import grouped
from upliftstudy.report.claims.record import findings_record
from upliftstudy.report.common.escaping import one_line
from upliftstudy.report.common.text import paragraph

VERIFICATION_VERSION = 1
MOST_DIFFERENCES_SHOWN = 40


def _size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{max(count / 1e3, 1):,.0f} kB"


def packed_lines(packed: Packed, path: Path) -> Iterator[Text]:
    yield paragraph(f"Wrote {path}. {headline(packed.findings.specs)}", style="bold")
    yield Text()
    for role in get_args(Role):
        for parts in grouped([name for name, (its, _) in packed.sources.items() if its == role]):
            size = _size(sum(packed.sources[name][1] for name in parts.members))
            files = f" in {len(parts.members):,} files" if len(parts.members) > 1 else ""
            yield Text(f"  {role:<9}{one_line(str(parts))}, {size}{files}")
    yield paragraph(f"and the report: {', '.join(name for name in packed.files if name not in packed.sources)}", 2)
    yield Text()
    yield paragraph("Each file went in whole, with any columns, sheets or comments that no claim reads.")
    yield from (paragraph(f"Note: {note}", style="yellow") for note in packed.notes)
    yield Text(f"SHA-256 {packed.sha256}")
    yield Text(one_line(f"A reviewer runs: upliftstudy verify {path.name}"))


def verified_lines(found: Verified, path: Path) -> Iterator[Text]:
    if found.differences:
        yield paragraph(f"{path} does not verify: {counted(len(found.differences), 'difference')}.", style="bold red")
        yield from (paragraph(one, 2) for one in found.differences[:MOST_DIFFERENCES_SHOWN])
        if more := len(found.differences[MOST_DIFFERENCES_SHOWN:]):
            yield paragraph(f"And {more:,} more, which --format json lists.", 2)
    else:
        what = "figure, verdict and page" if found.same_release else "figure and verdict"
        yield paragraph(f"{path} verifies: every hash, {what} matches.", style="bold green")
    yield Text(f"SHA-256 {found.sha256}")
    yield from (paragraph(f"Note: {note}", style="yellow") for note in found.notes)
    for spec in found.findings.specs if found.findings else ():
        yield Text()
        yield paragraph(f"{spec.title}, as evaluated here: {headline([spec])}", style="bold")
        for fact in (*annotations.of_outcome(spec), *annotations.of_registration(spec)):
            yield paragraph(str(fact), 2, "yellow" if fact.alert else "")


def verified_record(found: Verified) -> dict[str, Any]:
    return {
        "version": VERIFICATION_VERSION,
        "verified": not found.differences,
        "sha256": found.sha256,
        "made_by": found.index.upliftstudy,
        "verified_by": __version__,
        "differences": found.differences,
        "notes": found.notes,
        "result": found.findings and findings_record(found.findings),
    }

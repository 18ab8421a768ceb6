"""What changed, as text, Markdown, a page or JSON. The first three lay out the same sections."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from rich.text import Text

from upliftstudy.errors import counted
from upliftstudy.inference.interval import Estimate
from upliftstudy.packs.changes import Changes, ClaimChange, TableChange
from upliftstudy.packs.stored_report import StoredClaim
from upliftstudy.report.claims.parts import grouped
from upliftstudy.report.common.escaping import json_text, markdown
from upliftstudy.report.common.numbers import with_interval
from upliftstudy.report.common.pages import render
from upliftstudy.report.common.text import paragraph, plain_text

DIFF_VERSION = 1
_SECTIONS = {
    "meaning": ("Changed in meaning", "These claims now ask another question, so their results may differ for that."),
    "result": ("Changed in result", "These claims ask the same question, and got another answer."),
    "added": ("Added", ""),
    "removed": ("Removed", ""),
}


@dataclass(frozen=True)
class Paragraph:
    heading: str
    lines: list[str]


@dataclass(frozen=True)
class Section:
    title: str
    about: str
    paragraphs: list[Paragraph]


def title(changes: Changes) -> str:
    return f"What changed from {changes.old.name} to {changes.new.name}"


def headline(changes: Changes) -> str:
    if not (changes.claims or changes.tables):
        return f"Nothing changed in {counted(changes.unchanged, 'claim')}, nor in any table."
    counts = Counter(str(claim.change) for claim in changes.claims)
    parts = [f"{counts[change]:,} {name.lower()}" for change, (name, _) in _SECTIONS.items() if counts[change]]
    flips = sum(claim.old.verdict != claim.new.verdict for claim in changes.claims if claim.old and claim.new)
    claims = ", ".join([*parts, f"{changes.unchanged:,} unchanged"])
    return f"Claims: {claims}. Verdicts that changed: {flips:,}. Tables that differ: {len(changes.tables):,}."


def sections(changes: Changes) -> list[Section]:
    found = [
        Section(name, about, [_of_claim(claim, changes) for claim in changes.claims if claim.change == change])
        for change, (name, about) in _SECTIONS.items()
    ]
    return [one for one in (*found, Section("Tables", "", list(_of_tables(changes.tables)))) if one.paragraphs]


def _of_claim(change: ClaimChange, changes: Changes) -> Paragraph:
    old, new = change.old, change.new
    claim = new or old
    assert claim is not None
    several = len(changes.old.report.specs) > 1 or len(changes.new.report.specs) > 1
    flip = f": {old.verdict} became {new.verdict}" if old and new and old.verdict != new.verdict else ""
    results = {label: _result(side) for label, side in (("Was", old), ("Is", new)) if side}
    # A moved figure is spelt out only where the two rounded results do not show it.
    details = change.differences if change.change != "result" or len(set(results.values())) == 1 else []
    lines = [claim.statement, *(f"{one.removesuffix('.')}." for one in details)]
    lines += [f"{label}: {result}." for label, result in results.items()]
    return Paragraph(f"{claim.id}{f' ({claim.spec})' if several else ''}{flip}", lines)


def _result(claim: StoredClaim) -> str:
    bounds = None if claim.conf_low is None or claim.conf_high is None else (claim.conf_low, claim.conf_high)
    verdict = "pass" if claim.verdict == "pass" else f"{claim.verdict} ({claim.evidence})".replace("_", " ")
    parts = [verdict, with_interval(Estimate(claim.estimate, bounds)).removesuffix(" [no interval]")]
    parts += [f"n = {claim.n_units:,}"] if claim.n_units else []
    parts += [f"{claim.details.held:,} of {len(claim.details.each):,} combinations hold"] if claim.details.held else []
    parts += [claim.registration] if claim.registration != "unregistered" else []
    return "; ".join([*parts, *(f"off plan: {deviation}" for deviation in claim.details.deviations)])


def _of_tables(tables: list[TableChange]) -> Iterator[Paragraph]:
    """The parts of one table that changed in one way are one paragraph."""
    alike: dict[tuple[str, tuple[str, ...]], list[TableChange]] = {}
    for table in tables:
        alike.setdefault((table.change, tuple(table.differences)), []).append(table)
    for (change, differences), members in alike.items():
        for parts in grouped([table.path for table in members]):
            those = [table for table in members if table.path in parts.members]
            sides = {"Was": [one.old for one in those if one.old], "Is": [one.new for one in those if one.new]}
            lines = [f"{one}." for one in differences]
            for label, side in sides.items():
                if side:
                    digest = f"SHA-256 {side[0].sha256[:12]}..." if len(side) == 1 else counted(len(side), "file")
                    lines.append(f"{label}: {counted(sum(table.rows for table in side), 'row')}; {digest}")
            yield Paragraph(f"{parts}: {change}", lines)


def changes_lines(changes: Changes) -> Iterator[Text]:
    yield paragraph(title(changes), style="bold")
    yield paragraph(headline(changes))
    yield from (paragraph(f"Note: {note}", style="yellow") for note in changes.notes)
    for section in sections(changes):
        yield Text(f"\n{section.title}", "bold")
        yield from [paragraph(section.about, style="dim")] if section.about else []
        for one in section.paragraphs:
            yield Text()
            yield paragraph(one.heading, 2, "bold")
            yield from (paragraph(line, 4) for line in one.lines)


def _markdown(changes: Changes) -> str:
    blocks = [f"# {markdown(title(changes))}", f"**{headline(changes)}**", *map(markdown, changes.notes)]
    for section in sections(changes):
        blocks += [f"## {section.title}", section.about]
        for one in section.paragraphs:
            blocks += [f"### {markdown(one.heading)}", "\n".join(f"- {markdown(line)}" for line in one.lines)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _html(changes: Changes) -> str:
    about = {"title": title(changes), "headline": headline(changes), "notes": changes.notes}
    return render("changes.html", sections=sections(changes), **about)


def changes_record(changes: Changes) -> dict[str, Any]:
    def sides(change: ClaimChange | TableChange) -> dict[str, Any]:
        old, new = (side and side.model_dump(exclude={"details"}) for side in (change.old, change.new))
        return {"change": change.change, "old": old, "new": new, "differences": change.differences}

    return {
        "version": DIFF_VERSION,
        "changed": bool(changes.claims or changes.tables),
        "claims": [{"id": claim.id} | sides(claim) for claim in changes.claims],
        "unchanged": changes.unchanged,
        "tables": [{"path": table.path} | sides(table) for table in changes.tables],
        "notes": changes.notes,
    }


FORMATS: dict[str, Callable[[Changes], str]] = {
    "text": lambda changes: plain_text(changes_lines(changes)),
    "json": lambda changes: json_text(changes_record(changes)),
    "markdown": _markdown,
    "html": _html,
}

"""The first screen of a decision, whether `compare` or `allocate` made it: in text, and as the frame of a page."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rich.text import Text

from upliftstudy.errors import counted
from upliftstudy.holdout.applying import Applied
from upliftstudy.holdout.judgement import Judgement
from upliftstudy.inference.interval import Estimate
from upliftstudy.report.common.numbers import in_full, percent, plain_figures, with_range
from upliftstudy.report.common.pages import render
from upliftstudy.report.common.text import columns, paragraph
from upliftstudy.report.decisions.overlap import nuisance_sentences
from upliftstudy.report.decisions.verdict import gain_name, headline, joined, premises, reasons

USUAL_PEOPLE = 1000
MOST_LISTED = 10
"""Models in a table, unless all are asked for."""


@dataclass(frozen=True)
class Listing:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    text_columns: int = 1

    def lines(self) -> Iterator[Text]:
        yield Text(f"\n{self.title}", "bold")
        yield from columns(self.header, self.rows, self.text_columns)


@dataclass(frozen=True)
class Totals:
    """What the recommended policy, or else the leader's, brings for so many people."""

    title: str
    amounts: dict[str, tuple[str, Estimate]]
    """By JSON key: its name in words, and its total."""
    counts: dict[str, int]
    """By arm, with the control last. They add up."""

    @property
    def printed(self) -> list[list[str]]:
        figures = [(name, plain_figures(amount)) for name, amount in self.amounts.values()]
        return [[name, value, " to ".join(bounds)] for name, (value, *bounds) in figures]


def totals_of(found: Judgement, people: int) -> Totals:
    decision, terms = found.decision, found.terms
    plan = decision.plan or decision.leader
    name = f"using {plan.model}" if decision.plan else f"if {plan.model} were used"
    if not found.names_a_policy:
        name = f"if the top {terms.percent:g}% by {plan.model} were treated"
    gain = {"gain": (gain_name(found), plan.gain)}
    amounts = {"profit": ("profit", plan.worth)} if terms.priced else gain
    if plan.model:
        amounts = amounts | {"due_to_model": ("due to the model", plan.lead if terms.priced else plan.lead_in_gain)}
    amounts = amounts | gain | ({"spend": ("cost", Estimate(plan.cost))} if plan.cost or terms.allocates else {})
    reached = [0, *(round(min(share, 1) * people) for share in np.cumsum(plan.shares).tolist()), people]
    return Totals(
        f"For {people:,} people, {name if plan.model else 'with no model'}",
        {key: (words, each.mapped(lambda amount: amount * people)) for key, (words, each) in amounts.items()},
        dict(zip([*found.arms, found.labels.arms[0]], np.diff(reached).tolist(), strict=True)),
    )


def _shown_totals(found: Judgement, people: int | None) -> Totals | None:
    """A figure from broken data would be forwarded without the doubt beside it."""
    decision = found.decision
    sound = np.isfinite(decision.leader.merit) and not decision.assumptions.doubts
    return totals_of(found, people or USUAL_PEOPLE) if sound else None


def setting(found: Judgement) -> str:
    labels, settings, terms = found.labels, found.settings, found.terms
    arms = [f'"{arm}"' for arm in found.arms]
    if terms.allocates or terms.priced:
        arms = [f"{arm} (cost {_price(cost)})" for arm, cost in zip(arms, terms.costs, strict=True)]
    value = "" if terms.value is None else f" One unit of it is worth {_price(terms.value)}."
    folds = f", judged apart in {found.folds:,} folds" if found.folds > 1 else ""
    units = f'{counted(found.units, "cluster")} of "{labels.cluster}"' if labels.cluster else "people"
    return " ".join(
        [
            f'The outcome is "{labels.outcome}", under {joined(arms)} against "{labels.arms[0]}".{value}',
            "Amounts are means over all people, treated or not.",
            f"{counted(len(found.models), 'model')} on {counted(found.rows, 'row')}{folds}.",
            f"Ranges are {percent(settings.confidence)} intervals from {settings.replicates:,} resamples of {units}, "
            f"seed {settings.seed}. Those of the verdict allow for picking the best on this holdout.",
            *nuisance_sentences(found),
        ]
    )


def _price(price: float | str) -> str:
    return f'as in "{price}"' if isinstance(price, str) else in_full(price)


def segment_listings(found: Judgement) -> Iterator[Listing]:
    if not found.segments:
        return
    column = ", ".join(found.segments[0][0])
    named = [(", ".join(map(str, keys.values())), own, footprint) for keys, own, footprint in found.segments]
    if found.names_a_policy:
        rows = [
            [name, f"{own.rows:,}", f"{sum(footprint.shares):.0%}", with_range(footprint.gain)]
            for name, own, footprint in named
            if footprint
        ]
        header, note = [column, "rows", "treated", gain_name(found)], "For each of the segment's people."
        yield Listing("The overall policy in each segment", header, rows, note)
    rows = [[name, own.decision.action.replace("_", " "), own.decision.model or ""] for name, own, _ in named]
    note = "These verdicts hold for all the segments at once."
    yield Listing("Each segment as a holdout of its own", [column, "action", "model"], rows, note, text_columns=3)


def summary_lines(found: Judgement, people: int | None) -> Iterator[Text]:
    yield paragraph(headline(found), style="bold")
    if totals := _shown_totals(found, people):
        counts = [[f'given "{arm}"', f"{count:,}", ""] for arm, count in totals.counts.items() if count]
        header = ["", "total", f"{percent(found.settings.confidence)} range"]
        yield from Listing(totals.title, header, totals.printed + counts).lines()
    for sentences, style in ((premises(found), ""), (reasons(found), ""), ([setting(found)], "dim")):
        yield Text()
        yield paragraph(" ".join(sentences), style=style)
    for listing in segment_listings(found):
        yield from listing.lines()


def warning_lines(warnings: list[str]) -> Iterator[Text]:
    for warning in warnings:
        yield Text()
        yield paragraph(f"Warning: {warning}", style="yellow")


def applied_line(applied: Applied, path: Path) -> str:
    counts = joined([f'"{arm}" to {count:,}' for arm, count in applied.counts.items()])
    cost = f", at a cost of {in_full(applied.cost, 3)} a person" if applied.cost > 0 else ""
    return f"Wrote {path}: {applied.model or 'the list'} gives {counts}{cost}."


def decision_page(template: str, found: Judgement, people: int | None, **details: Any) -> str:
    from upliftstudy.report.common.figures import embedded
    from upliftstudy.report.decisions.spending_plots import spending_of, spending_plot

    totals, people = _shown_totals(found, people), people or USUAL_PEOPLE
    curve = spending_of(found)
    kinds = {"returns": curve.upward} | ({"shares": "Shares of the arms"} if len(found.arms) > 1 else {})
    return render(
        template,
        found=found,
        headline=headline(found),
        reasons=reasons(found),
        premises=premises(found),
        setting=setting(found),
        warnings=found.warnings,
        people=people,
        confidence=found.settings.confidence,
        totals=totals,
        segments=list(segment_listings(found)),
        drawn=curve.model,
        charts={
            f"{title} against {curve.across}": embedded(spending_plot(curve, [kind], people))
            for kind, title in kinds.items()
            if totals
        },
        **details,
    )

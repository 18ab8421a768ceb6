"""Claims in Matplotlib: the forest plot, and one statistic with its units."""

from collections import Counter
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from upliftstudy.claims.findings import SpecFindings
from upliftstudy.errors import InputError
from upliftstudy.report.claims import annotations, claim_text
from upliftstudy.report.claims.claim_text import LEVELS, MOST_PLOTTED, Worded
from upliftstudy.report.common.axis import Axis
from upliftstudy.report.common.dots import dot_plot
from upliftstudy.report.common.figures import INK, OURS, REGION, SOFT, label, new_figure, shortened
from upliftstudy.report.common.numbers import typeset
from upliftstudy.report.common.text import wrapped

STATEMENT_WIDTH = 50
MOST_CAPTION_LINES = 60


def forest_plot(specs: Sequence[SpecFindings], for_a_paper: bool = False) -> Figure:
    """A panel for each level and scale, since claims on different scales must not share an axis.

    For a paper, whose own caption says where the figures came from, rows bear their statements and not their ids.
    """
    estimated = [Worded(finding) for spec in specs for finding in spec.findings if not finding.claim.statistic.exact]
    marks = {id(finding): ", ".join(claim_text.standing(finding, spec)) for spec in specs for finding in spec.findings}
    if not 0 < len(estimated) <= MOST_PLOTTED:
        raise InputError(
            f"a forest plot needs from 1 to {MOST_PLOTTED} claims that are not identities; got {len(estimated)}."
        )
    panels = [
        (about.title if not place else "", scale, claims)
        for level, about in LEVELS.items()
        for place, (scale, claims) in enumerate(
            claim_text.by_scale([one for one in estimated if one.finding.claim.level == level]).items()
        )
    ]
    names = _statements(estimated) if for_a_paper else {id(one): label(one.finding.claim.id) for one in estimated}
    heights, caption = [len(claims) for *_, claims in panels], [] if for_a_paper else _caption(specs)
    row_height = 0.2 + 0.14 * max(name.count("\n") + 1 for name in names.values())
    with new_figure(9, row_height * sum(heights) + 0.72 * len(panels) + 0.13 * len(caption) + 0.5) as figure:
        for axes, (title, scale, claims) in zip(
            figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0], panels, strict=True
        ):
            _panel(axes, claims, claim_text.axis_of(claims), [marks[id(claim.finding)] for claim in claims])
            axes.set_yticks(range(len(claims)), [names[id(claim)] for claim in claims])
            axes.set_title(title, fontweight="bold")
            axes.set_xlabel(label(scale, 70), color=SOFT)
        key = [
            Line2D([], [], color=OURS, marker="o", linewidth=2, label="our interval"),
            Patch(color=REGION, label="expected region"),
        ]
        if any(claim.finding.claim.reported for claim in estimated):
            key.append(
                Line2D([], [], color=SOFT, marker="D", markerfacecolor="white", linewidth=1, label="reported value")
            )
        figure.legend(handles=key, loc="outside upper center", ncols=3)
        figure.supxlabel("\n".join(caption), x=0.01, ha="left", fontsize=7.5, color=SOFT)
    return figure


def _statements(claims: list[Worded]) -> dict[int, str]:
    """Variants may share a statement, and are then told apart by their ids."""
    counts = Counter(claim.finding.claim.statement for claim in claims)
    names = {}
    for one in claims:
        claim = one.finding.claim
        own = [label(f"({claim.id})", STATEMENT_WIDTH)] if counts[claim.statement] > 1 else []
        names[id(one)] = "\n".join([*shortened(claim.statement, STATEMENT_WIDTH, 4), *own])
    return names


def _caption(specs: Sequence[SpecFindings]) -> list[str]:
    """A figure is often shown without its report."""
    texts = [str(fact) for spec in specs for fact in annotations.of_figure(spec)]
    lines = [line for text in texts for line in wrapped(text, 140)]
    if len(lines) > MOST_CAPTION_LINES:
        return [*lines[:MOST_CAPTION_LINES], f"The report has {len(lines) - MOST_CAPTION_LINES:,} more such lines."]
    return lines


def _panel(axes: Axes, claims: list[Worded], axis: Axis, marks: list[str]) -> None:
    for row, (claim, mark) in enumerate(zip(claims, marks, strict=True)):
        estimate, declared = claim.finding.estimate, claim.finding.claim
        if declared.expect:
            start, end = declared.expect.region
            axes.fill_betweenx(
                [row - 0.44, row + 0.44], max(start, axis.low), min(end, axis.high), color=REGION, linewidth=0
            )
            limits = [limit for limit in (start, end) if axis.low <= limit <= axis.high]
            axes.vlines(limits, row - 0.44, row + 0.44, color=INK, linewidth=0.8, linestyle="--")
        y = row - (0.14 if declared.reported else 0)
        if estimate.bounds:
            axes.plot(estimate.bounds, [y, y], color=OURS, linewidth=2, solid_capstyle="butt")
        if estimate.value is not None:
            axes.plot(estimate.value, y, "o", color=OURS, markersize=5)
        if reported := declared.reported:
            axes.plot(reported.interval or [], [row + 0.2] * len(reported.interval or []), color=SOFT, linewidth=0.9)
            axes.plot(reported.estimate, row + 0.2, "D", color=SOFT, markerfacecolor="white", markersize=4)
        text = "  ".join(filter(None, (typeset(claim.result), claim.short_verdict)))
        text = "\n".join([text, *(wrapped(f"[{mark}]", 56) if mark else [])])
        axes.text(1.02, row, text, transform=axes.get_yaxis_transform(), va="center")
    axes.set_yticks(range(len(claims)), [label(claim.finding.claim.id) for claim in claims])
    axes.set(xlim=(axis.low, axis.high), ylim=(len(claims) - 0.5, -0.5))
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)


def statistic_plot(claim: Worded) -> Figure:
    units = claim.finding.units
    with new_figure(7, 3.4) as figure:
        above, below = figure.subplots(2, height_ratios=[1, 4])
        _panel(above, [claim], claim_text.axis_of([claim]), [""])
        above.set_xlabel(label(claim.scale, 70), color=SOFT)
        if units:
            plot = dot_plot(units)
            for place, (name, dots) in enumerate(plot.strips.items()):
                heights = [dot.height + (0 if plot.vertical else 80 * place) for dot in dots]
                below.plot(
                    [dot.value for dot in dots], heights, "os"[place], color=OURS, alpha=0.6, markersize=4, label=name
                )
            below.yaxis.set_visible(plot.vertical is not None)
            below.spines["left"].set_visible(plot.vertical is not None)
            if len(units.columns) > 1:
                below.legend()
        below.set_xlabel(f"value of each unit ({label(claim.finding.claim.unit or 'instance')})", color=SOFT)
    return figure

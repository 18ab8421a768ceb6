"""A claim with `each` in Matplotlib: the specification curve, and the forest plot of its groups."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from upliftstudy.claims.findings import Combinations, Finding
from upliftstudy.errors import InputError
from upliftstudy.inference.interval import Estimate
from upliftstudy.inference.random_effects import Pooled
from upliftstudy.report.claims import claim_text, each_text
from upliftstudy.report.claims.claim_text import Worded
from upliftstudy.report.common.axis import Axis
from upliftstudy.report.common.figures import FAILING, INK, OURS, REGION, SOFT, label, new_figure, shortened
from upliftstudy.report.common.numbers import typeset
from upliftstudy.spec.each import name_of

MOST_CHOICES_DRAWN = 20
_LOOKS: dict[str, dict[str, Any]] = {
    "holds": {"color": OURS, "marker": "o", "markerfacecolor": OURS},
    "not shown": {"color": SOFT, "marker": "s", "markerfacecolor": "white"},
    "contradicted": {"color": FAILING, "marker": "X", "markerfacecolor": FAILING},
}
"""By a combination's own evidence. The marker differs too, so that nothing relies on colour."""


def each_plot(finding: Finding, marks: Sequence[str] = ()) -> Figure:
    """`marks` is what must stand beside the verdict."""
    if (combinations := finding.combinations) is None:
        raise InputError(f'claim "{finding.claim.id}" has no "each", and so no plot of its own.')
    title = shortened(finding.claim.statement, 84, 3)
    title += (
        shortened("; ".join(filter(None, (Worded(finding).short_verdict, *marks))), 84, 2) if finding.verdict else []
    )
    return (_forest if each_text.is_forest(combinations) else _curve)(combinations, title)


def _forest(combinations: Combinations, title: list[str]) -> Figure:
    claims, pooled = [Worded(finding) for finding in combinations.findings.values()], combinations.pooled
    names = [label(name_of(choices), 30) for choices in combinations.findings]
    printer = each_text.shared_printer([claim.finding.estimate for claim in claims])
    # A prediction from few groups is very wide, and would leave the groups no room. It may run off the axis.
    own, summary = claim_text.axis_of(claims, reported=False), pooled.mean.bounds or () if pooled else ()
    axis = Axis.holding([own.low, own.high, *summary])
    rows = len(claims) + (2.5 if pooled else 0)
    with new_figure(7.5, 0.27 * rows + 0.17 * len(title) + 1.1) as figure:
        axes = figure.subplots()
        for row, claim in enumerate(claims):
            finding, look = claim.finding, _LOOKS[_state(claim)]
            axes.plot(finding.estimate.bounds or [], [row] * len(finding.estimate.bounds or []), color=look["color"])
            axes.plot(_or_nan(finding.estimate.value), row, markersize=5, **look)
            size = "" if finding.n_units is None else f"  n = {finding.n_units:,}"
            _beside(
                axes,
                row,
                typeset(printer.estimate(finding.estimate) if finding.estimate.bounds else claim.result) + size,
            )
        if expect := claims[0].finding.claim.expect:
            axes.axvspan(*np.clip(expect.region, axis.low, axis.high), color=REGION, linewidth=0, zorder=0)
            for limit in filter(np.isfinite, expect.region):
                axes.axvline(limit, color=INK, linewidth=0.8, linestyle="--")
        places: list[float] = list(range(len(claims)))
        if pooled:
            places, names = [*places, rows - 2, rows - 1], [*names, "random effects", "a new group"]
            _draw_pooled(axes, pooled, rows - 2, axis)
            _beside(axes, rows - 2, f"{typeset(printer.estimate(pooled.mean))}")
            _beside(axes, rows - 1, f"{typeset(printer.bounds(pooled.prediction.bounds))}")
        axes.set_yticks(places, names)
        axes.set(xlim=(axis.low, axis.high), ylim=(rows - 0.4, -0.6))
        scale = label(claims[0].scale, 60) + (f"; {each_text.heterogeneity(pooled)}" if pooled else "")
        axes.set_xlabel(scale, color=SOFT)
        _without_left_edge(axes)
        _frame(figure, title, claims)
    return figure


def _draw_pooled(axes: Axes, pooled: Pooled, row: float, axis: Axis) -> None:
    if pooled.mean.bounds and pooled.prediction.bounds and (mean := pooled.mean.value) is not None:
        (low, high), reach = pooled.mean.bounds, np.clip(pooled.prediction.bounds, axis.low, axis.high)
        axes.fill([low, mean, high, mean], [row, row - 0.3, row, row + 0.3], color=INK, linewidth=0)
        axes.plot(reach, [row + 1] * 2, color=INK, linewidth=1)
        for end, bound, arrow in zip(reach, pooled.prediction.bounds, "<>", strict=True):
            axes.plot(end, row + 1, "|" if end == bound else arrow, color=INK, markersize=5, clip_on=False)


def _curve(combinations: Combinations, title: list[str]) -> Figure:
    """Above, the estimates in rising order. Below each, a mark for every choice that it makes."""
    ordered = sorted(
        combinations.findings.items(),
        key=lambda pair: (pair[1].estimate.value is not None, pair[1].estimate.value or 0),
    )
    claims = [Worded(finding) for _, finding in ordered]
    effects = each_text.choice_effects(combinations)
    shown = {
        field: each if len(each) <= MOST_CHOICES_DRAWN else each_text.least_held(each, MOST_CHOICES_DRAWN)
        for field, each in effects.items()
    }
    rows, size = sum(len(each) + 1 for each in shown.values()), min(max(260 / len(claims), 1.5), 5)
    places, states = np.arange(1, len(claims) + 1), np.array(list(map(_state, claims)))
    printer = each_text.shared_printer([claim.finding.estimate for claim in claims])
    with new_figure(7.5, 3.3 + 0.19 * rows + 0.17 * len(title)) as figure:
        above, below = figure.subplots(2, sharex=True, height_ratios=[2.4, 0.19 * rows])
        _draw_estimates(above, claims, size)
        names: list[str] = []
        for field, each in shown.items():
            heading = len(names)
            names.append(
                label(field, 28) + (f" ({len(each)} of {len(effects[field]):,})" if each != effects[field] else "")
            )
            _beside(below, heading, "" if heading else "median" + "; holds in" * bool(claims[0].finding.verdict), SOFT)
            for effect in each:
                made = np.array([(field, effect.name) in choices for choices, _ in ordered])
                below.axhline(len(names), color=REGION, linewidth=0.8, zorder=0)
                for state, look in _LOOKS.items():
                    chosen = places[made & (states == state)]
                    below.plot(chosen, [len(names)] * len(chosen), linestyle="", markersize=size * 0.8, **look)
                held = f"; {effect.held:,} of {effect.count:,}" if claims[0].finding.verdict else ""
                _beside(below, len(names), typeset(printer(effect.median)) + held)
                names.append(label(effect.name, 32))
        below.set_yticks(range(rows), names)
        for heading in np.cumsum([0, *(len(each) + 1 for each in shown.values())])[:-1]:
            below.get_yticklabels()[heading].set_fontweight("bold")
        below.set(xlim=(0.4, len(claims) + 0.6), ylim=(rows - 0.4, -0.6))
        below.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        below.set_xlabel("combinations, in the order of their estimates", color=SOFT)
        _without_left_edge(below)
        _frame(figure, title, claims)
    return figure


def _draw_estimates(axes: Axes, claims: list[Worded], size: float) -> None:
    axis, places = claim_text.axis_of(claims, reported=False), np.arange(1, len(claims) + 1)
    if all(expects := [claim.finding.claim.expect for claim in claims]):
        # Each combination has its own strip, since `expect` may be among the choices.
        edges = np.append(places - 0.5, len(claims) + 0.5) + np.r_[-0.1, [0] * (len(claims) - 1), 0.1]
        starts, ends = np.clip([expect.region for expect in expects if expect], axis.low - 1, axis.high + 1).T
        axes.stairs(ends, edges, baseline=starts, fill=True, color=REGION, zorder=0)
        for limits in (starts, ends):
            axes.stairs(limits, edges, baseline=None, color=INK, linewidth=0.8, linestyle="--")
    figures = np.array([_figures(claim.finding.estimate) for claim in claims])
    for state, look in _LOOKS.items():
        chosen = np.array(list(map(_state, claims))) == state
        values, lows, highs = figures[chosen].T
        axes.vlines(places[chosen], lows, highs, color=look["color"], linewidth=min(size / 3, 1.2), alpha=0.7)
        axes.plot(places[chosen], values, linestyle="", markersize=size, **look)
    scales = " or ".join(dict.fromkeys(claim.scale for claim in claims))
    axes.set_ylabel("\n".join(shortened(scales, 34, 3)), color=SOFT)
    axes.set_ylim(axis.low, axis.high)
    axes.tick_params(axis="x", length=0)


def _state(claim: Worded) -> str:
    """Where nothing was expected, all look as if they held, and there is no key."""
    if claim.finding.verdict != "fail":
        return "holds"
    return "contradicted" if claim.finding.evidence == "contradicted" else "not shown"


def _figures(estimate: Estimate) -> list[float]:
    return [_or_nan(figure) for figure in (estimate.value, *(estimate.bounds or (None, None)))]


def _or_nan(value: float | None) -> float:
    return np.nan if value is None else value


def _beside(axes: Axes, row: float, text: str, color: str = INK) -> None:
    axes.text(1.02, row, text, transform=axes.get_yaxis_transform(), va="center", color=color)


def _without_left_edge(axes: Axes) -> None:
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0, pad=7)


def _frame(figure: Figure, title: list[str], claims: list[Worded]) -> None:
    figure.suptitle("\n".join(title), x=0.01, ha="left", fontsize=10)
    if states := {_state(claim) for claim in claims if claim.finding.verdict}:
        key = [Line2D([], [], label=state, **look) for state, look in _LOOKS.items() if state in states]
        figure.legend(handles=[*key, Patch(color=REGION, label="expected region")], loc="outside lower center", ncols=4)

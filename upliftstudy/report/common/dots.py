"""Where the dots of a plot of per-unit values go."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from upliftstudy.claims.units import Units
from upliftstudy.report.common.axis import Axis

MOST_DOTS = 300
BINS = 60
TALLEST = 70
SPACING = 6.5


@dataclass(frozen=True)
class Dot:
    name: str
    value: float
    height: float
    """Pixels above the axis, or the second value of a pair."""


@dataclass(frozen=True)
class DotPlot:
    axis: Axis
    strips: dict[str, list[Dot]]
    vertical: Axis | None = None
    """For units that each have two values, which make a scatter plot."""
    thinned: bool = False


def dot_plot(units: Units) -> DotPlot:
    units = units.drawn()
    thinned = len(units) > MOST_DOTS
    if thinned:
        units = units.take(
            np.argsort(units.first, kind="stable")[np.linspace(0, len(units) - 1, MOST_DOTS).astype(int)]
        )
    if len(units.columns) == 2 and not np.isnan(units.first).any() and not np.isnan([*units.columns.values()][1]).any():
        (upward, heights), (across, values) = units.columns.items()
        dots = [Dot(*dot) for dot in zip(units.names, values, heights, strict=True)]
        return DotPlot(
            Axis.holding(values), {f"{upward} (up) against {across} (across)": dots}, Axis.holding(heights), thinned
        )
    axis = Axis.holding(np.concatenate([*units.columns.values()]))
    return DotPlot(axis, {label: _stacked(units, label, axis) for label in units.columns}, thinned=thinned)


def _stacked(units: Units, column: str, axis: Axis) -> list[Dot]:
    counts: Counter[int] = Counter()
    placed = []
    for name, value in zip(units.names, units.columns[column], strict=True):
        if not np.isnan(value):
            pile = round(round(axis.share(value), 9) * BINS)
            placed.append((name, value, counts[pile]))
            counts[pile] += 1
    spacing = min(SPACING, TALLEST / max(counts.values(), default=1))
    return [Dot(name, value, level * spacing) for name, value, level in placed]

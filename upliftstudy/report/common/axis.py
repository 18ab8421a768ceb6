"""A number line: its range, its ticks, and where a value falls on it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from upliftstudy.report.common.numbers import typeset

MARGIN = 0.07


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def holding(cls, values: Iterable[float | None]) -> "Axis":
        known = [value for value in values if value is not None and math.isfinite(value)] or [0.0]
        low, high = min(known), max(known)
        margin = (high - low) * MARGIN if high - low > max(1e-12, 1e-9 * abs(high)) else abs(high) / 10 + 0.1
        return cls(low - margin, high + margin)

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)

    def at(self, value: float) -> str:
        return f"{self.share(value) * 100:.1f}%"

    def span(self, start: float, end: float) -> str:
        return f"{(self.share(end) - self.share(start)) * 100:.1f}%"

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Round values, few enough for a phone, and clear of the ends so that their labels are not cut."""
        from matplotlib.ticker import MaxNLocator  # Only pages have ticks, so text does not wait for this import.

        values = map(float, MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(self.low, self.high))
        return [(value, typeset(f"{value:z.10g}")) for value in values if 0.03 < self.share(value) < 0.97]

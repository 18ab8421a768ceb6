"""Rounding, which happens only in print."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from upliftstudy.inference.interval import Estimate

ABSENT = "n/a"
MOST_DIGITS = 12
ROUNDING_ERROR = 1e-11


@dataclass(frozen=True)
class Printer:
    """Prints related numbers to the same precision."""

    template: str

    @classmethod
    def fitting(cls, estimate: Estimate, limits: Iterable[float] = ()) -> "Printer":
        """Three significant digits, or more if a bound would otherwise print as a limit that it is not at."""
        bounds = estimate.bounds or ()
        largest = max(abs(value) for value in (estimate.value or 0, *bounds))
        power = math.floor(math.log10(largest)) if largest and (bounds or largest > ROUNDING_ERROR) else 0
        distinct = [(bound, other) for bound in bounds for other in (*limits, *bounds) if bound != other]
        for digits in range(3, MOST_DIGITS):
            template = f".{max(digits - 1 - power, 0)}f" if -5 < power < 7 else f".{digits - 1}e"
            if all(float(format(bound, template)) != float(format(other, template)) for bound, other in distinct):
                break
        return cls(template)

    @classmethod
    def for_figure(cls, value: float | None, limits: Iterable[float], decimals: int) -> "Printer":
        """For a figure without an interval: a count as it is, and else with at least these decimals."""
        if value is None or (value.is_integer() and abs(value) < 10**MOST_DIGITS):
            return cls(f".{max(decimals, 0)}f")
        fitted = cls.fitting(Estimate(value, (value, value)), limits)
        return cls(f".{max(int(fitted.template[1:-1]), decimals)}f") if fitted.template.endswith("f") else fitted

    def __call__(self, value: float | None) -> str:
        return ABSENT if value is None else format(value, f"z{self.template}")

    def bounds(self, bounds: tuple[float, float] | None) -> str:
        return "[no interval]" if bounds is None else f"[{self(bounds[0])}, {self(bounds[1])}]"

    def estimate(self, estimate: Estimate) -> str:
        return f"{self(estimate.value)} {self.bounds(estimate.bounds)}"


def with_interval(estimate: Estimate, limits: Iterable[float] = ()) -> str:
    return Printer.fitting(estimate, limits).estimate(estimate)


def in_full(number: float, digits: int | None = None) -> str:
    """Never with an exponent. By default with all the digits that it has."""
    return f"{Decimal(repr(float(number)) if digits is None else f'{number:.{digits}g}').normalize():z,f}"


def plain_figures(estimate: Estimate) -> list[str]:
    """The estimate and any bounds for a lay reader: to three digits, or more if a bound would otherwise print as 0."""
    if estimate.value is None:
        return [ABSENT]
    bounds = estimate.bounds or ()
    largest = max(abs(figure) for figure in (estimate.value, *bounds))
    least = 2 - math.floor(math.log10(largest)) if largest else 0
    decimals = next((at for at in range(least, least + 4) if all(round(end, at) or not end for end in bounds)), least)
    return [f"{round(figure, decimals):z,.{max(decimals, 0)}f}" for figure in (estimate.value, *bounds)]


def with_range(estimate: Estimate) -> str:
    value, *bounds = plain_figures(estimate)
    return f"{value} ({' to '.join(bounds)})" if bounds else value


def percent(share: float) -> str:
    return f"{share * 100:.{2 if share < 0.999 else 4}f}".rstrip("0").rstrip(".") + "%"


def typeset(numbers: str) -> str:
    """With a real minus sign."""
    return numbers.replace("-", "−")

"""A claim: a statistic, an interval and an expectation, each independent of the others."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, field_validator, model_validator

from upliftstudy.assumptions import AssumptionName, vouchable
from upliftstudy.errors import InputError
from upliftstudy.spec.base import Name, Number, Strict, Whole, as_list
from upliftstudy.spec.each import Each
from upliftstudy.spec.statistic import TABLE_SUMMARIES, AnyKind, Method, Statistic, Summary
from upliftstudy.spec.where import Where

Level: TypeAlias = Literal["identity", "signature", "mechanism"]
About: TypeAlias = Literal["population", "sample", "table"]
Assume: TypeAlias = Annotated[
    list[AssumptionName],
    BeforeValidator(
        lambda names: vouchable(as_list(names)), json_schema_input_type=AssumptionName | list[AssumptionName]
    ),
]

MAX_REPLICATES = 1_000_000
MAX_VARIANTS = 1_000
DEFAULT_REPLICATES = 10_000
HOLDOUT_REPLICATES = 1_000
Confidence: TypeAlias = Annotated[Number, Field(ge=0.5, le=0.999999)]
Replicates: TypeAlias = Annotated[Whole, Field(ge=100, le=MAX_REPLICATES)]
Prose: TypeAlias = Annotated[str, Field(min_length=1, max_length=5000)]


@dataclass(frozen=True)
class Fault:
    keys: tuple[str, ...]
    message: str
    fatal: bool = False
    """Whether nothing more can be asked of the claim."""


def refuse_partition(unit: str, role: str) -> None:
    if role.casefold() in ("fold", "repeat"):
        raise InputError(
            f'"{unit}" cannot be the unit: {role.casefold()}s re-partition the same rows, so they are not independent '
            'and the interval would be too narrow. For one sample that is split many times, use "unit: split". For '
            'several data sets, or a seed that draws new data, use "unit: instance".'
        )


class Interval(Strict):
    """How the interval is made.

    >>> Interval(method="t", confidence=0.9).confidence
    0.9
    """

    method: Method | None = Field(None, description="By default, the one that suits the statistic and summary.")
    confidence: Confidence = 0.95
    replicates: Replicates | None = Field(
        None, description=f"By default {DEFAULT_REPLICATES:,}, or {HOLDOUT_REPLICATES:,} on one holdout."
    )
    range: tuple[Number, Number] | None = Field(
        None, description="The least and the greatest value that a unit could have. By default the statistic's own."
    )
    test_share: Annotated[Number, Field(gt=0, lt=1)] | None = Field(
        None, description="With unit split, the share of the sample that each split judges. By default 1/k for k folds."
    )

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError('"range" needs its lower end first')
        return self


class Planned(Strict):
    """The size that a study will have. Any other is reported as a deviation.

    >>> Planned(units=60).units
    60
    """

    units: Annotated[Whole, Field(ge=1, le=10**12)] | None = None
    instances: Annotated[Whole, Field(ge=1, le=10**12)] | None = None

    @model_validator(mode="after")
    def _some_size(self) -> Self:
        if self.units is None and self.instances is None:
            raise ValueError('give "units", "instances" or both')
        return self


def _as_printed(value: Any) -> str:
    """Kept as text, since a float would lose the last zero of 2.50, and so its precision."""
    text = str(value).strip().replace("−", "-")
    if not re.fullmatch(r"[+-]?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})([eE][+-]?[0-9]{1,2})?", text):
        raise ValueError(f'expected a number as it is printed, such as 1.994 or "2.50"; got {text[:40]}')
    return text


Printed: TypeAlias = Annotated[str, BeforeValidator(_as_printed, json_schema_input_type=float | str)]


class Expect(Strict):
    """Where the whole interval must lie for the claim to pass. Of a table, it is the figure that must.

    >>> str(Expect(within=(-0.1, 0.1)))
    'within [-0.1, 0.1]'
    """

    above: Number | None = None
    below: Number | None = None
    within: tuple[Number, Number] | None = None
    covers: Number | None = None
    max_width: Annotated[Number, Field(gt=0)] | None = None
    equals: Printed | None = Field(None, description="With about table: true within half a unit of its last digit.")

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if sum(bound is not None for bound in (self.above, self.below, self.within, self.covers, self.equals)) != 1:
            raise ValueError("give exactly one of above, below, within, covers and equals")
        if self.covers is not None and self.max_width is None:
            raise ValueError('"covers" needs "max_width", since too little data covers anything')
        if self.covers is None and self.max_width is not None:
            raise ValueError('"max_width" goes only with "covers"')
        if self.within and self.within[0] >= self.within[1]:
            raise ValueError('"within" needs its lower bound first')
        return self

    @property
    def region(self) -> tuple[float, float]:
        """The values that the claim asserts."""
        if self.covers is not None:
            return self.covers, self.covers
        if self.equals is not None:
            printed, half = Decimal(self.equals), Decimal("0.5").scaleb(-self.decimals)
            return float(printed - half), float(printed + half)
        low = -float("inf") if self.above is None else self.above
        return self.within or (low, float("inf") if self.below is None else self.below)

    @property
    def decimals(self) -> int:
        """The place of the last digit of `equals`, or 0."""
        return -int(Decimal(self.equals or 0).as_tuple().exponent)

    def in_logs(self) -> "Expect":
        """What it asks of the logarithm of a factor. A width is that of an interval centred on the value to cover."""
        bounds: dict[str, Any] = {
            name: bound for name in ("above", "below", "covers") if (bound := getattr(self, name))
        }
        logs: dict[str, Any] = {name: math.log(bound) for name, bound in bounds.items()}
        if self.within:
            logs["within"] = tuple(map(math.log, self.within))
        if self.covers and self.max_width:
            logs["max_width"] = 2 * math.asinh(self.max_width / self.covers / 2)
        return self.model_copy(update=logs)

    def __str__(self) -> str:
        if self.equals is not None:
            return f"equals {self.equals}"
        if self.covers is not None:
            return f"covers {self.covers:g}, no wider than {self.max_width:g}"
        if self.within:
            return f"within [{self.within[0]:g}, {self.within[1]:g}]"
        return f"above {self.above:g}" if self.above is not None else f"below {self.below:g}"


class Reported(Strict):
    """Someone else's figure for the same quantity. It never changes a verdict.

    >>> Reported(estimate=0.49, interval=(0.40, 0.59), source="arXiv 2608.00915").estimate
    0.49
    """

    estimate: Number
    interval: tuple[Number, Number] | None = None
    source: Prose | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.interval and self.interval[0] > self.interval[1]:
            raise ValueError('"interval" needs its lower bound first')
        return self


class Claim(Strict):
    """One checkable statement.

    >>> statistic = {"kind": "alignment", "metric": "auuc", "reference": "sqrt_pehe"}
    >>> Claim(id="a", statement="AUUC tracks accuracy.", statistic=statistic,
    ...       unit="instance", expect={"above": 0}).statistic.kind
    'alignment'
    """

    id: Name
    level: Level = Field("signature", description="It is identity, signature or mechanism.")
    statement: Prose = Field(description="Say the claim in words.")
    statistic: Annotated[Statistic, AnyKind(Statistic)]
    unit: Name | None = Field(
        None, description="What is independent: instance, a column that is constant within one, split or published."
    )
    about: About = Field(
        "population", description="Other data like these; with sample, these people only; with table, its figures."
    )
    assume: Assume = Field([], description="Assumptions that you vouch for. Reports show them beside the verdict.")
    summary: Summary = "mean"
    where: Where = {}
    interval: Interval = Field(default_factory=Interval.model_construct)
    expect: Expect | None = None
    planned: Planned | None = None
    reported: Reported | None = None
    group: Name | None = Field(None, description="Claims of one group get intervals that hold together.")
    each: Each = Field({}, description="Choices for some fields, or a column under by. It must hold in all of them.")
    vary: dict[Name, dict[str, Any]] = Field({}, description="Variants by name, each with the fields that it replaces.")

    @field_validator("unit")
    @classmethod
    def _independent(cls, unit: str | None) -> str | None:
        refuse_partition(unit or "", unit or "")
        return unit

    @property
    def in_factors(self) -> bool:
        """Whether its estimate, interval and expectation are factors, though its units hold their logarithms."""
        return self.statistic.in_logs and self.summary != "share_positive"

    @property
    def expect_of_units(self) -> Expect | None:
        """On the scale that its units are on."""
        return self.expect.in_logs() if self.expect and self.in_factors else self.expect

    def faults(self, usual_unit: str, needs_expectation: bool) -> list[Fault]:
        """What is wrong between its fields, whatever its design."""
        kind = self.statistic.kind
        if self.statistic.exact != (self.level == "identity"):
            message = (
                f'kind "{kind}" is exact mathematics, so its level must be identity.'
                if self.statistic.exact
                else f'level identity is for the kinds identity and example. "{kind}" is estimated from data: '
                "use signature or mechanism."
            )
            return [Fault(("level",), message, fatal=True)]
        if self.statistic.exact:
            unwanted = {
                "each",
                "unit",
                "summary",
                "where",
                "interval",
                "expect",
                "group",
                "planned",
                "about",
                "assume",
            } & self.model_fields_set
            return [Fault((key,), f'an identity takes no "{key}".') for key in sorted(unwanted) if getattr(self, key)]
        faults = self._faults_of_a_ratio() if self.statistic.in_logs else []
        if self.about != "table" and self.summary in TABLE_SUMMARIES:
            message = f'the {self.summary} has no interval, so it describes only the table. Add "about: table".'
            faults.append(Fault(("summary",), message, fatal=True))
        if self.about != "table" and self.expect and self.expect.equals is not None:
            message = 'no interval can show "equals". To check a printed figure, add "about: table"; or use "within".'
            faults.append(Fault(("expect",), message, fatal=True))
        if self.unit is None and self.about != "table":
            message = f'"unit" is required. Name what is independent and may be resampled, such as {usual_unit}.'
            faults.append(Fault(("unit",), message, fatal=True))
        elif self.interval.test_share is not None and self.unit != "split":
            faults.append(Fault(("interval",), '"test_share" goes only with "unit: split".'))
        if self.expect is None and needs_expectation:
            faults.append(Fault(("expect",), '"expect" is required, as in "expect: {above: 0}".'))
        return faults

    def _faults_of_a_ratio(self) -> list[Fault]:
        limits = [limit for limit in self.expect.region if math.isfinite(limit)] if self.expect else []
        is_printed = bool(self.expect and self.expect.equals)
        rules = [
            (
                "expect",
                self.in_factors and not is_printed and min(limits, default=1) <= 0,
                '"expect" is a factor, and so must be positive. No difference is 1, as in "expect: {above: 1}"',
            ),
            ("summary", self.summary == "sum", "factors have no sum"),
            ("interval", self.interval.range, 'no interval uses a range: remove "range"'),
        ]
        return [Fault((key,), f'with "scale: ratio", {rule}.', fatal=True) for key, broken, rule in rules if broken]

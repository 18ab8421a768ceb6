"""How the units of a claim arise, and so which kinds, summaries and intervals it may have. No data are needed."""

from dataclasses import dataclass
from typing import get_args

from upliftstudy.errors import listing
from upliftstudy.inference.location import RANGE_METHODS
from upliftstudy.spec.claim import DEFAULT_REPLICATES, HOLDOUT_REPLICATES, Claim, Fault
from upliftstudy.spec.data import Data
from upliftstudy.spec.statistic import KINDS, TABLE_SUMMARIES, Method, Summary

DEFAULT_WITH_RANGE: Method = "padded"
NEEDS_SUMMARIES = (
    '"unit: published" needs the spread of each estimate. Under data, add "summaries: {spread: se}", or sd or interval.'
)


@dataclass(frozen=True)
class UnitDesign:
    name: str
    where: str
    """Opens a refusal."""
    usual_unit: str
    only_methods: tuple[Method, ...] = ()
    replicates: int = DEFAULT_REPLICATES
    pools_units: bool = False
    """Whether a metric is computed from all the units at once, and so may grow with their number."""
    takes_ratios: bool = False

    def methods(self, claim: Claim) -> tuple[Method, ...]:
        return self.only_methods

    def default_method(self, claim: Claim) -> Method | None:
        return next(iter(self.methods(claim)), None)

    def faults(self, claim: Claim) -> list[Fault]:
        interval, kinds = claim.interval, [name for name, kind in KINDS.items() if self.name in kind.designs]
        allowed = (
            f"the method is {' or '.join(self.only_methods)}" if self.only_methods else "the interval is compare's"
        )
        rules = [
            ("about", claim.about == "table", 'there is no result table for "about: table" to speak of'),
            ("statistic", claim.statistic.in_logs and not self.takes_ratios, 'a lead is a difference: remove "scale"'),
            ("summary", claim.summary != "mean", "there is no summary over instances"),
            ("interval", interval.method not in (None, *self.only_methods), f'{allowed}: remove "method"'),
            ("interval", interval.range is not None, 'no interval uses a range: remove "range"'),
            ("planned", claim.planned and claim.planned.instances, 'only "units" can be planned'),
        ]
        faults = [Fault((key,), f"{self.where} {rule}.") for key, broken, rule in rules if broken]
        return faults + [
            Fault(place, f"{self.where} the kinds are {', '.join(kinds[:-1])} and {kinds[-1]}.", fatal=True)
            for place, part in claim.statistic.parts(("statistic",))
            if self.name not in part.designs
        ]


class _Instances(UnitDesign):
    def methods(self, claim: Claim) -> tuple[Method, ...]:
        suited = claim.statistic.methods(claim.summary, claim.unit or "")
        return suited if _has_range(claim) else tuple(method for method in suited if method not in RANGE_METHODS)

    def default_method(self, claim: Claim) -> Method | None:
        usual = super().default_method(claim)
        return DEFAULT_WITH_RANGE if usual == "guarded" and DEFAULT_WITH_RANGE in self.methods(claim) else usual

    def faults(self, claim: Claim) -> list[Fault]:
        statistic, method, suited = claim.statistic, claim.interval.method, self.methods(claim)
        faults = [Fault(("statistic", key), text) for key, text in statistic.faults(claim.unit or "").items()]
        if claim.unit == PUBLISHED.usual_unit:
            faults.append(Fault(("unit",), NEEDS_SUMMARIES, fatal=True))
        if claim.summary in TABLE_SUMMARIES:
            return faults  # The claim's own fault says what these need.
        if not suited:
            return [*faults, _unsuited_summary(claim)]
        what = f"the {claim.summary} of {statistic.kind}"
        if claim.interval.range and (claim.summary != "mean" or not RANGE_METHODS.keys() & suited):
            problem = f'no interval for {what} uses a range: remove "range".'
        elif method is None or method in suited:
            return faults
        elif method in statistic.methods(claim.summary, claim.unit or ""):
            problem = (
                f'method "{method}" needs the range of the values, and {statistic.describe()} has none of its own. '
                f'Give the ends of what is possible, as in "interval: {{method: {method}, range: [0, 1]}}".'
            )
        elif method in SPLITS.only_methods:
            problem = f'method "{method}" is for splits of one sample, with "unit: split".'
        else:
            problem = f'method "{method}" does not suit {what}. Choose from: {listing(suited)}.'
        return [*faults, Fault(("interval",), problem)]


class _Published(UnitDesign):
    def default_method(self, claim: Claim) -> None:
        """It is t or normal, as the table gives n or not."""


class _Table(UnitDesign):
    def faults(self, claim: Claim) -> list[Fault]:
        statistic, interval = claim.statistic, claim.interval
        widens = interval.method or interval.range or interval.test_share
        rules = [
            ("interval", widens, 'there is no interval: remove "interval"'),
            ("group", claim.group, 'there are no intervals to hold together: remove "group"'),
            ("statistic", statistic.kind == "design_effect", 'there is no interval to stretch: use its "of" alone'),
            ("expect", claim.expect and claim.expect.covers is not None, 'no interval covers anything: use "equals"'),
            ("unit", claim.unit in (SPLITS.usual_unit, PUBLISHED.usual_unit), 'nothing is resampled: remove "unit"'),
        ]
        faults = [Fault((key,), f"{self.where} {rule}.", fatal=True) for key, broken, rule in rules if broken]
        faults += [Fault(("statistic", key), text) for key, text in statistic.faults(claim.unit or "").items()]
        # A kind that has a typical value has one value to a unit, and so any other summary too.
        if claim.summary != "mean" and not statistic.methods("typical", claim.unit or ""):
            faults.append(_unsuited_summary(claim))
        return faults


def _unsuited_summary(claim: Claim) -> Fault:
    statistic, others = claim.statistic, [name for name in get_args(Summary) if name not in ("mean", *TABLE_SUMMARIES)]
    suited = ["the mean", *(f'"{name}"' for name in others if statistic.methods(name, claim.unit or ""))]
    return Fault(("summary",), f'kind "{statistic.kind}" takes no summary but {" or ".join(suited)}.')


def _has_range(claim: Claim) -> bool:
    return bool(claim.interval.range) or claim.summary == "share_positive" or claim.statistic.has_range


INSTANCES = _Instances("instances", "over instances", "instance")
SPLITS = UnitDesign("splits", "on splits of one sample", "split", ("refit_t", "corrected_t"), takes_ratios=True)
PUBLISHED = _Published("published", "on published summaries", "published", ("t", "normal"))
TABLE = _Table("table", 'with "about: table"', "instance")
HOLDOUT = UnitDesign("holdout", "on one holdout", "row", replicates=HOLDOUT_REPLICATES, pools_units=True)


def design_of(data: Data, claim: Claim) -> UnitDesign:
    if data.on_holdout:
        return HOLDOUT
    if claim.about == "table":
        return TABLE
    if data.summaries and claim.unit in (None, PUBLISHED.usual_unit):
        return PUBLISHED
    return SPLITS if claim.unit == SPLITS.usual_unit else INSTANCES

"""How the units of a claim arise, and so which kinds, summaries and intervals it may have. No data are needed."""

from dataclasses import dataclass

from upliftstudy.errors import listing
from upliftstudy.inference.location import RANGE_METHODS
from upliftstudy.spec.claim import DEFAULT_REPLICATES, HOLDOUT_REPLICATES, Claim, Fault
from upliftstudy.spec.data import Data
from upliftstudy.spec.statistic import KINDS, Method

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
        if not suited:
            return [*faults, Fault(("summary",), f'kind "{statistic.kind}" takes no summary but the mean.')]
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


def _has_range(claim: Claim) -> bool:
    return bool(claim.interval.range) or claim.summary == "share_positive" or claim.statistic.has_range


INSTANCES = _Instances("instances", "over instances", "instance")
SPLITS = UnitDesign("splits", "on splits of one sample", "split", ("refit_t", "corrected_t"))
PUBLISHED = _Published("published", "on published summaries", "published", ("t", "normal"))
HOLDOUT = UnitDesign("holdout", "on one holdout", "row", replicates=HOLDOUT_REPLICATES, pools_units=True)


def design_of(data: Data, claim: Claim) -> UnitDesign:
    if data.on_holdout:
        return HOLDOUT
    if data.summaries and claim.unit in (None, PUBLISHED.usual_unit):
        return PUBLISHED
    return SPLITS if claim.unit == SPLITS.usual_unit else INSTANCES

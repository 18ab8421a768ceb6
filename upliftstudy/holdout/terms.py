"""What the user said of budgets, prices and conditions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from upliftstudy.assumptions import IN_PYTHON
from upliftstudy.spec.allocation import Allocating


@dataclass(frozen=True)
class Terms:
    percents: tuple[float, ...] = ()
    """The budgets of `compare`, which limit how many are treated."""
    budgets: tuple[float, ...] = ()
    """The budgets of `allocate`, which limit the mean cost a person."""
    value: float | str | None = None
    """Of one unit of the outcome. Without it, policies are judged by their gain, and not their profit."""
    costs: tuple[float | str, ...] = (0,)
    """Of each treated arm. Like the value, each is a number or a column."""
    allocates: bool = False
    """Whether scores are effects, to be set against costs. Otherwise they only rank people."""
    cutoff: float | None = None
    champion: str | None = None
    guardrails: Mapping[str, float] = field(default_factory=dict)
    assume: tuple[str, ...] = ()
    spelling: str = IN_PYTHON
    """How messages spell their remedies."""

    @classmethod
    def of_allocation(cls, given: Allocating) -> "Terms":
        budgets, costs = tuple(dict.fromkeys(given.budget)), tuple(given.cost)
        return cls((), budgets, given.value, costs, allocates=True, cutoff=given.cutoff)

    @property
    def percent(self) -> float:
        return 30 if 30 in self.percents or not self.percents else self.percents[0]

    @property
    def priced(self) -> bool:
        return self.value is not None

    @property
    def personal(self) -> bool:
        """Whether a price differs from person to person."""
        return any(isinstance(price, str) for price in (self.value, *self.costs))

    @property
    def unit_value(self) -> float:
        """The value, where that is one number, and else 1."""
        return 1.0 if self.value is None or isinstance(self.value, str) else self.value

    @property
    def by_score(self) -> bool:
        """Whether people are taken in the order of their scores, and not of their scores for each unit of cost."""
        return not self.allocates or (self.cutoff is not None and len(self.costs) == 1)

"""What `allocate` is told, whether by flags, by arguments or by a spec's `data`."""

from typing import Annotated, Any, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from upliftstudy.errors import InputError, counted, listing
from upliftstudy.spec.base import Name, Names, Number, as_list
from upliftstudy.spec.roles import HoldoutData, NameOrNumber, Roles, TrialColumns, is_pattern

UNTARGETED, BEST_MIX, ONLY, EVERYONE = "untargeted", "best_mix", "only:", "everyone:"
MAX_ARMS = 100
MAX_BUDGETS = 100
SMALLEST_AMOUNT, LARGEST_AMOUNT = 1e-30, 1e30
"""Of a cost, a budget or a value, so that their products with outcomes can be squared."""


def is_baseline(name: str) -> bool:
    return name in (UNTARGETED, BEST_MIX) or name.startswith((ONLY, EVERYONE))


def _price(price: float | str) -> float | str:
    if not isinstance(price, str) and price and not SMALLEST_AMOUNT <= price <= LARGEST_AMOUNT:
        span = f"be 0, or lie from {SMALLEST_AMOUNT:g} to {LARGEST_AMOUNT:g}" if price > 0 else "not be negative"
        raise ValueError(f"it must {span}; got {price:g}")
    return price


def _value(value: float | str) -> float | str:
    if value == 0:
        raise ValueError("it must be above 0")
    return value


def _listed(item: Any) -> BeforeValidator:
    return BeforeValidator(as_list, json_schema_input_type=item | list[item])


Amount: TypeAlias = Annotated[Number, Field(gt=0, le=LARGEST_AMOUNT)]
# A number comes first, since the columns of a frame of scores are often named 1 and 2.
Price: TypeAlias = Annotated[Number | Name, Field(union_mode="left_to_right"), AfterValidator(_price)]
Value: TypeAlias = Annotated[Price, AfterValidator(_value)]
Costs: TypeAlias = Annotated[list[Price], _listed(float | str)]
Budgets: TypeAlias = Annotated[list[Amount], Field(max_length=MAX_BUDGETS), _listed(float)]
Chances: TypeAlias = Annotated[list[NameOrNumber], _listed(float | str)]
ScoresByArm: TypeAlias = dict[Name, Names]


class Prices(TrialColumns):
    cost: Costs = Field([], description="What each treated arm costs: numbers, or columns.")
    budget: Budgets = Field([], description="The mean cost a person, over everyone.")
    value: Value | None = Field(None, description="What one unit of the outcome is worth: a number, or a column.")
    cutoff: Number | None = Field(None, description="Treat from this score. With several arms, from this rate.")


class Allocating(Prices):
    """Lists run over the treated arms, in the order of `treated`."""

    treatment: Name
    outcome: Name
    scores: ScoresByArm | Names
    """With one arm, a list names a model by each column."""
    mu1: Names = []
    propensity: Chances = []
    """The control comes first."""

    @model_validator(mode="after")
    def _one_for_each_arm(self) -> Self:
        arms = len(self.treated) or 1
        if arms > MAX_ARMS:
            raise ValueError(f"give at most {MAX_ARMS} treated arms; got {arms:,}")
        if not self.scores:
            raise ValueError("give the scores of at least one model")
        if isinstance(self.scores, list) and arms > 1:
            raise ValueError(
                f"with {arms} treated arms, a model has a score for each: --score NAME=COL,COL, or "
                "{NAME: [COL, COL]} in a spec or in Python"
            )
        if taken := [name for name in self.scores if is_baseline(name)]:
            raise ValueError(f"{listing(taken)} is the name of a baseline. Give the model another")
        if bool(self.mu0) != bool(self.mu1):
            raise ValueError("give both mu0 and mu1, or neither")
        self.require_each("cost", self.cost)
        for model, columns in self.scores.items() if isinstance(self.scores, dict) else ():
            if len(columns) != 1 or not is_pattern(columns[0]):
                self.require_each(f'the score "{model}"', columns)
        if self.mu1:
            self.require_each("mu1", self.mu1)
        if self.propensity and len(self.propensity) not in (arms + 1, arms == 1):
            raise ValueError(
                f"propensity has {counted(len(self.propensity), 'value')}, but needs {arms + 1}: one for each arm, "
                "with the control first"
            )
        if self.budget and self.cutoff is not None:
            raise ValueError("a cutoff fixes who is treated, so it cannot go with a budget. Drop one")
        if not self.budget and not self.value and self.cutoff is None:
            raise ValueError("give a budget (the mean cost a person), or the value of one unit of the outcome, or both")
        return self

    def pooled_roles(self) -> Roles:
        """What is read the same way whether or not the arms are kept apart."""
        shared = {name: getattr(self, name) for name in TrialColumns.model_fields if name != "mu0"}
        return Roles(**shared, scores=list(self.scores))

    def require_each(self, name: str, given: list[Any]) -> None:
        if not self.treated and len(given) > 1:
            raise InputError(f"{name} has {len(given)} values, so name their arms, in that order, with --treated")
        if len(given) != (len(self.treated) or 1):
            arms = f" ({listing(self.treated)}), in that order" if self.treated else ""
            raise InputError(f"{name} has {counted(len(given), 'value')}, but needs one for each treated arm{arms}")


class AllocationData(HoldoutData, Prices):
    """The part of a spec's `data` that names one holdout, where a cost makes it an allocation."""

    # Only an allocation keeps these wider types, and it is read through `allocating`.
    scores: ScoresByArm | Names = Field(  # type: ignore[assignment]
        [], description="A column or pattern for each model. With a cost, each model's name and its arms' columns."
    )
    mu1: Name | list[Name] | None = Field(  # type: ignore[assignment]
        None, description="The outcome with treatment, as for mu0. With a cost, one for each treated arm."
    )
    propensity: NameOrNumber | list[NameOrNumber] | None = Field(  # type: ignore[assignment]
        None, description="The chance of treatment: a column or a number. With a cost, each arm's, control first."
    )

    @property
    def allocates(self) -> bool:
        by_arm = isinstance(self.scores, dict) or isinstance(self.mu1, list) or isinstance(self.propensity, list)
        return bool(by_arm or self.cost or self.budget or self.value) or self.cutoff is not None

    def allocating(self) -> Allocating:
        given = {name: value for name, value in self if name in Allocating.model_fields and value is not None}
        return Allocating.model_validate(given | {"cost": self.cost or [0]})

    def require_complete(self) -> None:
        super().require_complete()
        if not self.allocates:
            return
        if not ((self.cost or self.cutoff is not None) and self.scores):
            raise ValueError('with a budget, a value or lists by arm this is an allocation: give "cost" and "scores"')
        for name, field in HoldoutData.model_fields.items():
            if name not in (*Allocating.model_fields, "predictions") and getattr(self, name) != field.default:
                raise ValueError(f'"{name}" does not apply to an allocation')
        if len(self.budget) > 1:
            raise ValueError("the claims of a spec are made at one budget")
        try:
            self.allocating()
        except ValidationError as error:
            raise ValueError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None

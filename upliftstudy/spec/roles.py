"""The roles of the columns in a file with one row per person, declared once.

Flags and spec fields are made from these classes, and the Python functions are tested against them. A field with a
`Role` is read into the field of that name in `Sample`, and is stored with exported predictions.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, WithJsonSchema, model_validator

from upliftstudy.metrics.ranking import Ties
from upliftstudy.spec.base import FileName, Label, Labels, Name, Names, Strict


@dataclass(frozen=True)
class Role:
    holds: Literal["numbers", "outcomes", "effects", "chances", "flags", "weights"] = "numbers"
    """How it is checked. `minimize` turns outcomes and effects round."""


@dataclass(frozen=True)
class Flag:
    """Its look on the command line, where that is not --NAME COL."""

    name: str = ""
    metavar: str = "COL"


NameOrNumber: TypeAlias = Annotated[Name, WithJsonSchema({"type": ["string", "number"]})]


def _about(description: str, default: Any = None) -> Any:
    return Field(default, description=description)


class Arms(Strict):
    control: Annotated[Label | None, Flag(metavar="LABEL")] = _about(
        "The control arm's label, unless the arms are 0/1 or true/false."
    )
    treated: Annotated[Labels, Flag(metavar="LABEL")] = _about("The treated labels, where there are more than two.", [])


class PeopleColumns(Arms):
    """What a holdout and a study's own data share."""

    propensity: Annotated[NameOrNumber | None, Role("chances")] = _about(
        "The chance of treatment, as a column or one number. Adds the _weighted metrics."
    )
    effect: Annotated[Name | None, Role("effects")] = _about("The true effect. Adds sqrt_pehe and the other truths.")
    adjust: Annotated[Name | None, Role("outcomes")] = _about(
        "A prediction of the outcome. Adds the _residual metrics."
    )
    randomized: Annotated[Name | None, Role("flags")] = _about(
        "Flags the randomized rows. Adds the _randomized metrics."
    )


class TrialColumns(Arms):
    """What is the same for two arms and for many."""

    treatment: Name | None = _about("The arm of each row.")
    outcome: Name | None = _about("The outcome, of which more is better unless it is minimized.")
    features: Annotated[Names, Flag("--feature")] = _about(
        "A column or pattern from which to cross-fit mu0, mu1 and any propensity that is not given.", []
    )
    categorical: Names = _about("A feature whose values are labels, though they look like numbers or dates.", [])
    weight: Annotated[Name | None, Role("weights")] = _about("Sampling weights.")
    fold: Name | None = _about("The fold of out-of-fold scores. Each is scored apart, and they are averaged.")
    minimize: bool = _about("Less of the outcome is better. A high score still means: treat first.", False)
    flip_scores: bool = _about("Negate the scores, as for predicted effects on an outcome that is minimized.", False)
    mu0: Annotated[Name | None, Role("outcomes")] = _about(
        "The outcome without treatment, predicted without these rows."
    )

    @property
    def covariates(self) -> list[str]:
        return [*self.features, *self.categorical]


class Roles(PeopleColumns, TrialColumns):
    """All that says how to read a holdout."""

    mu1: Annotated[Name | None, Role("outcomes")] = _about(
        "The outcome with treatment, likewise. Adds the doubly robust metrics."
    )
    scores: Annotated[Names, Flag("--score")] = _about("A model's predicted uplift, or a pattern such as 'm_*'.", [])
    model: Name | None = _about("In a long file, the column of model names.")
    ties: Ties = _about("Average over tied scores, or keep the file's order.", "average")

    @model_validator(mode="after")
    def _outcome_models_come_in_pairs(self) -> Self:
        if bool(self.mu0) != bool(self.mu1):
            given, lacking = ("mu0", "mu1") if self.mu0 else ("mu1", "mu0")
            raise ValueError(f'{given} is "{self.mu0 or self.mu1}", but there is no {lacking}. Give both, or neither')
        return self


class HoldoutData(Roles):
    """The part of a spec's `data` that names one holdout."""

    predictions: FileName | None = _about("A file with one row per person.")

    def require_complete(self) -> None:
        named = [self.treatment, self.outcome, self.scores]
        # Exported predictions record their own roles.
        if not all(named) and (any(named) or not self.predictions):
            raise ValueError('a holdout needs "treatment", "outcome" and "scores"')


def is_pattern(name: str) -> bool:
    return any(mark in name for mark in "*?[")


def sample_roles() -> dict[str, Role]:
    return {
        name: marker
        for name, field in Roles.model_fields.items()
        for marker in field.metadata
        if isinstance(marker, Role)
    }

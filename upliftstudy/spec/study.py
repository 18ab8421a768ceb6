"""The model of `study.yaml`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Discriminator, Field, Tag, field_validator, model_validator

from upliftstudy.spec.base import FileName, Name, Names, Number, Seed, Strict, Whole
from upliftstudy.spec.roles import PeopleColumns
from upliftstudy.spec.upgrade import default_estimator_propensity

MAX_INSTANCES = 10_000
STUDY = "study.yaml"
MANIFEST, RESULTS = "manifest.json", "results.parquet"  # Written beside the study.


class InstanceRange(Strict):
    """Instances by their place, counting from 0. Both ends are included."""

    first: Annotated[Whole, Field(ge=0, lt=MAX_INSTANCES)]
    last: Annotated[Whole, Field(ge=0, lt=MAX_INSTANCES)]

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.last < self.first:
            raise ValueError(f'"last" ({self.last}) comes before "first" ({self.first})')
        return self


def _count_or_range(value: Any) -> str:
    return "a range" if isinstance(value, Mapping | InstanceRange) else "a count"


Instances: TypeAlias = Annotated[
    Annotated[Whole, Field(ge=1, le=MAX_INSTANCES), Tag("a count")] | Annotated[InstanceRange, Tag("a range")],
    Discriminator(_count_or_range),
]


class StudyData(PeopleColumns):
    """A data set by `name`, or your own file by `path` with the roles of its columns."""

    name: Name | None = Field(None, description="A data set that `upliftstudy datasets` lists.")
    instances: Instances | None = Field(None, description="Use only the first so many, or a range of them.")
    options: dict[str, bool | float | str] = Field({}, description="The data set's own settings.")
    cap: Annotated[Whole, Field(ge=20)] | None = Field(None, description="Most rows to keep, by stratified sampling.")
    transform: Literal["rerandomize", "shuffle_treatment"] | None = None
    path: FileName | None = Field(None, description="Your own file, relative to the study.")
    treatment: Name | None = None
    outcome: Name | None = None
    features: Names = []
    categorical: Names = Field([], description="Features whose numbers are labels. Text is always a category.")
    instance: Name | None = Field(None, description="Column that divides the file into instances.")
    cluster: Name | None = Field(None, description="Rows with one value of this column stay in one fold.")
    design: Literal["randomized", "confounded", "mixed"] | None = Field(
        None, description="How treatment was assigned. Unless it is randomized or known, a propensity is fitted."
    )

    @property
    def chosen(self) -> slice:
        wanted = self.instances
        return slice(wanted.first, wanted.last + 1) if isinstance(wanted, InstanceRange) else slice(wanted)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        own = self.model_dump(exclude_defaults=True).keys() - {"name", "instances", "options", "cap", "transform"}
        if self.name and own:
            raise ValueError(f'a data set given by "name" has its own columns; remove {", ".join(sorted(own))}')
        if not self.name and not (self.treatment and self.outcome and self.features):
            raise ValueError('give a data set\'s "name", or your own "path", "treatment", "outcome" and "features"')
        if not self.name and self.options:
            raise ValueError('"options" belong to a data set given by "name"')
        return self


class Protocol(Strict):
    kind: Literal["rotation", "disjoint"] = Field(
        "rotation", description="disjoint fits, selects and judges on three separate sets of people."
    )
    folds: Annotated[Whole, Field(ge=2, le=100)] = 3
    repeats: Annotated[Whole, Field(ge=1, le=100)] = 3


class Tuning(Strict):
    objective: Literal["qini", "auuc"]
    configurations: Annotated[Whole, Field(ge=1, le=1000)] = 10
    folds: Annotated[Whole, Field(ge=2, le=20)] = 2


class Study(Strict):
    """Which models to fit on which data, and how."""

    version: Literal[1, 2]
    name: Name | None = Field(None, description="The table's study column. By default, the folder's name.")
    description: str = ""
    data: StudyData
    models: Names = Field([], description="Estimators to fit.")
    score_columns: Names = Field([], description="Features that are already scores, and are judged as they stand.")
    predictions: FileName | None = Field(None, description="Predictions made elsewhere on the exported folds.")
    yardsticks: bool = Field(False, description="Add treat_all and treat_none rows.")
    base_learner: Name = "lightgbm"
    tuning: Tuning | None = None
    estimator_propensity: Literal["known", "fitted"] | None = Field(
        None, description="Whether estimators get a trial's known propensity. By default known; in version 1, fitted."
    )
    nuisances: Literal["auto", "linear", "boosted", "forest", "off"] = Field(
        "auto", description="The family of the outcome models behind the doubly robust metrics, if any."
    )
    protocol: Protocol = Protocol()
    time_budget: Annotated[Number, Field(gt=0, le=1e6)] | None = Field(None, description="Seconds for one cell.")
    at: list[Annotated[Number, Field(ge=0.001, le=100)]] = Field([10, 20, 30, 50], max_length=100)
    seed: Seed = 0
    cache: FileName = Field(".cache", description="Folder for finished cells. Studies may share one.")

    @property
    def tells_propensity(self) -> bool:
        return (self.estimator_propensity or default_estimator_propensity(self.version)) == "known"

    @field_validator("tuning", mode="before", json_schema_input_type=Tuning | Literal["off", "qini", "auuc"] | None)
    @classmethod
    def _expand_tuning(cls, value: Any) -> Any:
        if value is None or value is False or value == "off":
            return None
        return {"objective": value} if isinstance(value, str) else value

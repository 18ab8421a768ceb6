"""A spec's `data` section."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Discriminator, Field, Tag, field_validator, model_validator

from upliftstudy.spec.allocation import AllocationData
from upliftstudy.spec.base import FileName, Labels, Name, Names, Strict, Whole, as_list
from upliftstudy.spec.where import Where

MAX_DERIVED = 100
MAX_EXPRESSION_LENGTH = 2_000
_OPTIONAL_ROLES = ("repeat", "fold", "stage", "status")
_FOR_TABLES = {"path", "columns", "file_column", "table", "header", "wide", "join", "derive", "ok", "summaries"}

NoColumn: TypeAlias = Annotated[list[Name], Field(max_length=0)]
Expression: TypeAlias = Annotated[str, Field(min_length=1, max_length=MAX_EXPRESSION_LENGTH)]


class Columns(Strict):
    """Which columns play each role, where their names do not say. With null, no column plays it."""

    instance: Names = []
    model: Names = []
    repeat: Name | NoColumn | None = None
    fold: Name | NoColumn | None = None
    stage: Name | NoColumn | None = None
    status: Name | NoColumn | None = None
    metric: Name | None = Field(None, description="In a long table, the column of metric names.")
    value: Name | None = Field(None, description="In a long table, the column of their values.")

    @model_validator(mode="before")
    @classmethod
    def _null_is_no_column(cls, given: Any) -> Any:
        """Kept as an empty list, to tell it from the default. A dump of every field spells the default as null."""
        if not isinstance(given, dict) or given.keys() >= cls.model_fields.keys():
            return given
        for role in _OPTIONAL_ROLES:
            if isinstance(given.get(role), list) and given[role]:
                raise ValueError(f'"{role}" is one column. To join several, derive one')
        return {role: [] if name is None and role in _OPTIONAL_ROLES else name for role, name in given.items()}

    @model_validator(mode="after")
    def _long_needs_both(self) -> Self:
        if (self.metric is None) != (self.value is None):
            raise ValueError('a long table maps both "metric" and "value"')
        return self

    @property
    def mapped(self) -> dict[str, list[str]]:
        return {role: as_list(names) for role, names in self if names or (names == [] and role in _OPTIONAL_ROLES)}


class AllBut(Strict):
    """Every column but these."""

    excluded: Names = Field(alias="not")


def _names_or_all_but(given: Any) -> str:
    return "all but" if isinstance(given, dict | AllBut) else "names"


Listed: TypeAlias = Annotated[
    Annotated[Names, Tag("names")] | Annotated[AllBut, Tag("all but")], Discriminator(_names_or_all_but)
]


class Wide(Strict):
    """A column for each model, instance or repeat becomes a row for each."""

    models: Listed = []
    instances: Listed = []
    repeats: Listed = []
    levels: list[Literal["model", "instance", "metric", "repeat"]] = Field([], description="Each header row's role.")
    value: Name | None = Field(None, description="The name of the metric in their cells.")

    @model_validator(mode="after")
    def _one_role(self) -> Self:
        if sum(map(bool, (self.models, self.instances, self.repeats, self.levels))) != 1:
            raise ValueError('list the columns under one of "models", "instances" and "repeats", or give "levels"')
        if len(set(self.levels)) < len(self.levels) or self.levels == ["metric"]:
            raise ValueError('"levels" gives each row of the header another role, and not only "metric"')
        if (self.value is None) != ("metric" in self.levels) or self.value in ("model", "instance", "repeat"):
            raise ValueError('"value" names the metric in the cells, such as auc, unless one of "levels" is "metric"')
        return self

    @property
    def role(self) -> str:
        return "model" if self.models else "instance" if self.instances else "repeat"

    @property
    def listed(self) -> list[str] | AllBut:
        return self.models or self.instances or self.repeats


class Join(Strict):
    """A lookup table, whose other columns are added to each row."""

    path: FileName
    on: Annotated[Names, Field(min_length=1)] = Field(description="The column, or columns, that both tables have.")


class Summaries(Strict):
    """What stands beside each estimate in a printed table."""

    spread: Literal["se", "sd", "interval"] = Field(description="A standard error, a deviation or an interval.")
    n: Annotated[Whole, Field(ge=2, le=10**12)] | Name | None = Field(
        None, description="How many runs each estimate averages: a number, or a column."
    )
    confidence: float = Field(0.95, ge=0.5, le=0.9999, description="That of the printed intervals.")
    columns: dict[Name, Names] = Field({}, description="Each metric's column of spreads, or [LOW, HIGH].")

    @field_validator("n", mode="before")
    @classmethod
    def _count_or_column(cls, n: Any) -> Any:
        if isinstance(n, int | float) and not (2 <= n <= 10**12 and n % 1 == 0):  # It would pass as a column's name.
            raise ValueError("expected a whole number of 2 or more, or a column")
        return int(n) if isinstance(n, float) else n

    @model_validator(mode="after")
    def _fit_the_spread(self) -> Self:
        if self.spread == "sd" and self.n is None:
            raise ValueError('a deviation needs "n", the number of runs, to give a standard error')
        if self.spread != "interval" and self.confidence != 0.95:
            raise ValueError('"confidence" is for "spread: interval"')
        for metric, names in self.columns.items():
            if len(names) != (2 if self.spread == "interval" else 1):
                wanted = "two columns, [LOW, HIGH]" if self.spread == "interval" else "one column"
                raise ValueError(f'with "spread: {self.spread}", "{metric}" maps to {wanted}')
        return self

    def __str__(self) -> str:
        spread = f"a {100 * self.confidence:g}% interval" if self.spread == "interval" else f"the {self.spread}"
        beside = "".join(f"; that of {metric} is in {' and '.join(names)}" for metric, names in self.columns.items())
        return f"each spread is {spread}{f', with n = {self.n}' if self.n else ''}{beside}"


class Data(AllocationData):
    """Result tables by `path`, or one holdout by `predictions`.

    >>> Data(path="results.parquet", where={"tuning": "off"}).path
    ['results.parquet']
    """

    path: Annotated[list[FileName], BeforeValidator(as_list, json_schema_input_type=str | list[str])] = Field(
        [], description="A file, folder or glob, or a list of them, relative to the spec."
    )
    columns: Columns = Field(default_factory=Columns.model_construct)
    where: Where = {}
    sheet: Name | None = Field(None, description="A workbook's sheet. By default the first visible one.")
    file_column: Name | None = Field(None, description="A new column of each row's file name, without its extension.")
    table: Annotated[int, Field(strict=True, ge=1)] | Name | None = Field(
        None, union_mode="left_to_right", description="In a document: a number from 1, a label, or words of a caption."
    )
    header: Annotated[Whole, Field(ge=0, le=10)] | None = Field(None, description="The header's rows; 0 for none.")
    wide: Wide | None = None
    join: Join | None = None
    derive: dict[Name, Expression] = Field({}, max_length=MAX_DERIVED, description="New columns, in order, by SQL.")
    ok: Labels = Field([], description="The statuses that count. By default ok, finished, success and the like.")
    summaries: Summaries | None = None

    @property
    def files(self) -> list[str]:
        """Every file, folder and glob that it names. Outputs keep clear of these, and a pack holds them."""
        return [*self.path, *filter(None, [self.predictions, self.join.path if self.join else None])]

    @property
    def on_holdout(self) -> bool:
        return bool(self.predictions or self.scores)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        fields = type(self).model_fields
        given = {name for name, value in self if value != fields[name].get_default(call_default_factory=True)}
        for_tables = given & _FOR_TABLES
        for_holdout = given - _FOR_TABLES - {"where", "sheet"}
        if for_tables and for_holdout:
            raise ValueError(
                f'"{min(for_tables)}" is for result tables and "{min(for_holdout)}" for one holdout; keep one'
            )
        if for_holdout:
            self.require_complete()
        return self

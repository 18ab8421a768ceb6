"""The model of a spec."""

import io
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator
from ruamel.yaml import YAML

from upliftstudy.metrics.catalog import Direction
from upliftstudy.metrics.ranking import Ties
from upliftstudy.spec.base import FileName, Name, Names, PeopleColumns, Seed, Strict, as_list
from upliftstudy.spec.claim import Claim, Prose
from upliftstudy.spec.where import Where

SPEC_VERSION = 1


class Columns(Strict):
    """Which columns play each role, where their names do not say."""

    instance: Names = []
    model: Names = []
    repeat: Name | None = None
    fold: Name | None = None
    stage: Name | None = None
    status: Name | None = None
    metric: Name | None = Field(None, description="In a long table, the column of metric names.")
    value: Name | None = Field(None, description="In a long table, the column of their values.")

    @model_validator(mode="after")
    def _long_needs_both(self) -> Self:
        if (self.metric is None) != (self.value is None):
            raise ValueError('a long table maps both "metric" and "value"')
        return self

    @property
    def mapped(self) -> dict[str, list[str]]:
        return {role: as_list(names) for role, names in self if names}


class Data(PeopleColumns):
    """Result tables by `path`, or one holdout by `predictions`.

    >>> Data(path="results.parquet", where={"tuning": "off"}).path
    ['results.parquet']
    """

    path: Annotated[list[FileName], BeforeValidator(as_list, json_schema_input_type=str | list[str])] = Field(
        [], description="A file, folder or glob, or a list of them, relative to the spec."
    )
    columns: Columns = Field(default_factory=Columns.model_construct)
    where: Where = {}
    predictions: FileName | None = Field(None, description="A file with one row per person.")
    treatment: Name | None = None
    outcome: Name | None = None
    scores: Names = []
    ties: Ties = "average"

    @property
    def on_holdout(self) -> bool:
        return bool(self.predictions or self.scores)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        fields = type(self).model_fields
        given = {name for name, value in self if value != fields[name].get_default(call_default_factory=True)}
        for_tables = given & {"path", "columns"}
        for_holdout = given - {"path", "columns", "where"}
        if for_tables and for_holdout:
            raise ValueError(
                f'"{min(for_tables)}" is for result tables and "{min(for_holdout)}" for one holdout; keep one'
            )
        if for_holdout and not (self.treatment and self.outcome and self.scores):
            raise ValueError('a holdout needs "treatment", "outcome" and "scores"')
        return self


class Spec(Strict):
    """Claims, and the data to check them on.

    >>> lemma = {"id": "lemma", "level": "identity", "statement": "Qini is weighted AUUC.",
    ...          "statistic": {"kind": "identity", "name": "qini_is_weighted_auuc"}}
    >>> upliftstudy.check(Spec(version=1, claims=[lemma])).passed
    True
    """

    version: Literal[1] = Field(description='Start the spec with "version: 1".')
    title: Prose | None = None
    description: Prose | None = Field(None, description="A paragraph that reports print under the title.")
    data: Data = Field(default_factory=Data.model_construct)
    metrics: dict[Name, Direction] = Field({}, description="Which way each metric that is not built in is better.")
    seed: Seed = 0
    claims: list[Claim]

    def to_yaml(self) -> str:
        """The spec as the text of a file."""
        return yaml_text(plain(self))


def plain(model: Strict) -> dict[str, Any]:
    """The fields that were given, as plain values."""

    def with_kinds(value: Any, dumped: Any) -> Any:
        # A statistic built in Python leaves `kind` to its default, but a document must state it.
        if isinstance(value, Strict):
            fields = {name: with_kinds(getattr(value, name, None), item) for name, item in dumped.items()}
            return {"kind": value.kind} | fields if hasattr(value, "kind") else fields
        if isinstance(value, list):
            return [with_kinds(*pair) for pair in zip(value, dumped, strict=True)]
        return dumped

    return dict(with_kinds(model, model.model_dump(mode="json", exclude_unset=True, exclude_none=True)))


def yaml_text(values: Any) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style = None
    yaml.width = 100
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda _: True
    yaml.dump(values, text)
    return text.getvalue()

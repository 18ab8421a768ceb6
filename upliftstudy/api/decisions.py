"""What `compare` and `allocate` share in Python: their options, and what their results can do."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Generic

import numpy as np
import polars as pl
from pydantic import Field
from rich.text import Text

from upliftstudy.api.results import Printout
from upliftstudy.assumptions import vouchable
from upliftstudy.errors import InputError, suggestion
from upliftstudy.holdout.applying import ARM, Applied, apply_policy
from upliftstudy.holdout.judgement import Judged
from upliftstudy.holdout.terms import Terms
from upliftstudy.inference.interval import Settings
from upliftstudy.report.common.escaping import json_text
from upliftstudy.report.common.pages import framed
from upliftstudy.report.common.text import plain_text
from upliftstudy.report.decisions.decision_summary import warning_lines
from upliftstudy.spec.base import Name, Names, Number, Seed, Strict, Whole
from upliftstudy.spec.claim import HOLDOUT_REPLICATES, Confidence, Replicates
from upliftstudy.tables.reading import TableLike, open_table
from upliftstudy.tables.table import Table

MAX_GUARDRAILS = 20
FORMATS = ("text", "json", "html")


class Deciding(Strict):
    by: Names = []
    sheet: Name | None = None
    cluster: Name | None = None
    champion: Name | None = None
    guardrail: Annotated[dict[Name, Number], Field(max_length=MAX_GUARDRAILS)] = {}
    assume: Names = []
    people: Annotated[Whole, Field(ge=1, le=10**12)] | None = None
    confidence: Confidence = 0.95
    replicates: Replicates = HOLDOUT_REPLICATES
    seed: Seed = 0

    @property
    def settings(self) -> Settings:
        return Settings("bootstrap", self.confidence, self.replicates, self.seed)

    def conditions(self, terms: Terms, spelling: str) -> Terms:
        assume = tuple(vouchable(self.assume))
        return replace(terms, champion=self.champion, guardrails=self.guardrail, assume=assume, spelling=spelling)


def with_arrays(table: Table, arrays: Mapping[str, Any], given: Strict) -> Table:
    """Each array of scores becomes a column of its name, in place of any that no other argument names."""
    if not arrays:
        return table
    arguments = [value for name, value in given if name not in ("scores", "champion", "goal", "ties")]
    taken = {item for value in arguments for item in (value if isinstance(value, list | dict) else [value])}
    columns = {}
    for name, values in arrays.items():
        if name in taken:
            raise InputError(f'the scores "{name}" have the name of a column in another role. Rename them.')
        if (array := np.asarray(values)).shape != (table.height,) or array.dtype.kind not in "biuf":
            raise InputError(
                f'the scores "{name}" need one number for each of the {table.height:,} rows; got {array.dtype} values '
                f"of shape {array.shape}."
            )
        columns[name] = pl.Series(name, array.astype(np.float64))
    return replace(
        table,
        columns=list(dict.fromkeys([*table.columns, *columns])),
        fetch=lambda name: columns[name] if name in columns else table.fetch(name),
        excerpt=None,
    )


class DecisionResult(ABC, Generic[Judged]):
    verdict: dict[str, Any]
    warnings: list[str]

    def __init__(self, found: Judged, people: int | None) -> None:
        self._found, self._people = found, people

    @abstractmethod
    def _as_record(self) -> dict[str, Any]: ...

    @abstractmethod
    def _lines(self, everything: bool) -> Iterator[Text]: ...

    @abstractmethod
    def _page(self, everything: bool) -> str: ...

    def _warnings(self, everything: bool) -> list[str]:
        return self._found.warnings

    @cached_property
    def _record(self) -> dict[str, Any]:
        return self._as_record()

    def _shared_table(self, table: str) -> pl.DataFrame:
        rows = self._record["guardrails"] if table == "guardrails" else []
        for segment in self._record["segments"] if table == "policy" else ():
            if segment["gain"]:
                shares = {f"share_{arm}": share for arm, share in segment["shares"].items()}
                head = {"n_rows": segment["n_rows"], "share_treated": segment["share_treated"]}
                rows.append(segment["by"] | head | segment["gain"] | shares)
        return pl.DataFrame(rows or None, infer_schema_length=None)

    def apply(self, data: TableLike, *, id: str, deploy: str | None = None, sheet: str | None = None) -> pl.DataFrame:
        """The `id` and `arm` of each new person, under the verdict's policy or that of the model to `deploy`."""
        applied = self._apply(data, id, deploy, sheet)
        for message in applied.warnings:
            warnings.warn(message, stacklevel=2)
        return applied.assignments.cast({ARM: pl.String})

    def _apply(self, data: TableLike, id: str, deploy: str | None, sheet: str | None) -> Applied:
        return apply_policy(self._found, open_table(data, sheet=sheet, verbatim=[id]), id, deploy)

    def summary(self, all: bool = False) -> str:
        """The text that the command prints: the leaders, or `all` the models and metrics."""
        return Printout(plain_text([*self._lines(all), *warning_lines(self._warnings(all))]))

    def render(self, format: str, all: bool = False) -> str:
        """The result as text, json or html."""
        if format not in FORMATS:
            raise InputError(f'no format "{format}". {suggestion(format, FORMATS)}')
        if format == "json":
            return json_text(self._record)
        return self._page(all) if format == "html" else str(self.summary(all))

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return framed(self.render("html"), 900)

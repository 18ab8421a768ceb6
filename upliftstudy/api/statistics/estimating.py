"""From a function's arguments to a checked claim."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from upliftstudy.api.results import StatisticResult
from upliftstudy.api.statistics.options import OPTIONS, Fields
from upliftstudy.assumptions import IN_PYTHON
from upliftstudy.claims.engine import evaluate, load, plan
from upliftstudy.claims.kinds.base import PerInstance
from upliftstudy.tables.reading import TableLike

OperandLike: TypeAlias = PerInstance | Fields
Tables: TypeAlias = TableLike | Sequence[TableLike]

LONGEST_STATEMENT = 5000


def estimate(data: Tables, statistic: Fields, unit: str | None, options: Fields) -> StatisticResult:
    items = list(data) if isinstance(data, list | tuple) else [data]
    paths = [Path(item).as_posix() for item in items if isinstance(item, str | os.PathLike)]
    on_disk = len(paths) == len(items) > 0
    frames: Any = None if on_disk else data
    section = _given(path=paths if on_disk else None) | _section("data", options)
    header = _section("spec", options) | _given(data=section or None)
    claim = {"id": statistic["kind"], "statement": "?"} | _given(statistic=_given(**statistic), unit=unit)
    claim |= _section("claim", options)
    document = load(header | {"claims": [claim]}, frames, needs_expectations=False)
    if document.rows and options.get("statement") is None:
        declared = document.rows[0].claim
        words = declared.statistic.describe() + (f": {declared.expect}." if declared.expect else ".")
        claim["statement"] = (words[0].upper() + words[1:])[:LONGEST_STATEMENT]
        document = load(header | {"claims": [claim]}, frames, needs_expectations=False)
    findings = evaluate([plan(replace(document, spelling=IN_PYTHON), frames)])
    return StatisticResult(findings, document.spec.model_copy(update={"claims": [document.rows[0].claim]}))


def _section(section: str, options: Fields) -> dict[str, Any]:
    """The options that belong in one part of the spec. One that is absent or None takes its default."""
    chosen = {name: option.default for name, option in OPTIONS.items()} | _given(**options)
    return _given(**{name: value for name, value in chosen.items() if OPTIONS[name].section == section})


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}

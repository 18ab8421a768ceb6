"""From a statistic's function to a checked claim. The options that all share are declared once, with their meanings."""

import inspect
import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, ParamSpec, TypeAlias, TypedDict, TypeVar, get_args

from upliftstudy.api.results import StatisticResult
from upliftstudy.assumptions import IN_PYTHON, AssumptionName
from upliftstudy.claims.engine import evaluate, load, plan
from upliftstudy.claims.kinds.base import PerInstance
from upliftstudy.errors import InputError, suggestion
from upliftstudy.metrics.definitions import Direction
from upliftstudy.spec.claim import About, Expect, Interval, Level, Planned, Reported
from upliftstudy.spec.statistic import Summary
from upliftstudy.spec.upgrade import SPEC_VERSION
from upliftstudy.tables.reading import TableLike

Fields: TypeAlias = Mapping[str, Any]
"""Keys and values, as a spec would hold them."""

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Option:
    meaning: str
    default: Any = None
    section: Literal["claim", "data", "spec"] = "claim"
    """The part of a spec that has a key of the same name."""


class Options(TypedDict, total=False):
    where: Annotated[Fields | None, Option("filters the rows")]
    expect: Annotated[Expect | Fields | None, Option('asks for a verdict, as in `{"above": 0}`')]
    about: Annotated[About, Option("is the population, this sample only, or the table's own figures", "population")]
    assume: Annotated[
        Sequence[AssumptionName] | AssumptionName | None, Option("names the assumptions that you vouch for")
    ]
    summary: Annotated[Summary, Option("is taken over the units", "mean")]
    interval: Annotated[Interval | Fields | None, Option("sets the method and the confidence")]
    level: Annotated[Level, Option("is the sort of claim that is made", "signature")]
    statement: Annotated[str | None, Option("is the claim in words")]
    reported: Annotated[Reported | Fields | None, Option("is someone else's figure for the same quantity")]
    planned: Annotated[Planned | Fields | None, Option("is the size that the study should have")]
    each: Annotated[Fields | None, Option('asks it of every combination of choices, as in `{"by": "family"}`')]
    table: Annotated[int | str | None, Option("chooses one of a document's tables", section="data")]
    header: Annotated[int | None, Option("is the number of rows in a file's header", section="data")]
    wide: Annotated[Fields | None, Option("makes rows of a table's columns", section="data")]
    columns: Annotated[Fields | None, Option("gives columns their roles", section="data")]
    metrics: Annotated[
        Mapping[str, Direction | Fields] | None,
        Option("says which way your own metrics are better, and which read the truth", section="spec"),
    ]
    seed: Annotated[int, Option("fixes the resampling", 0, "spec")]
    version: Annotated[Literal[1, 2], Option("is the version of the spec format", SPEC_VERSION, "spec")]


class PublishedOptions(Options, total=False):
    """For the statistics that can also be estimated from a paper's printed means and spreads."""

    summaries: Annotated[Fields | None, Option("says how a printed table gives its spreads", section="data")]


OPTIONS: dict[str, Option] = {name: get_args(hint)[1] for name, hint in PublishedOptions.__annotations__.items()}

_DATA_AND_UNIT = """\
`data` is a result table: a Polars or pandas frame, a path, or a list of them. `unit` is what is independent:
"instance", a column that is constant within one, "split" or "published". It is required, unless the claim is
about the table. The other options are a spec's:
"""


def with_options(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Spell out `**options` for `help` and notebooks. Editors and type checkers read the annotation itself.

    A misspelt or missing keyword is an `InputError`, as it is in a spec.
    """
    declared = inspect.signature(function)
    *own, shared = declared.parameters.values()
    hints = get_args(shared.annotation)[0].__annotations__
    options = [
        inspect.Parameter(name, shared.KEYWORD_ONLY, default=OPTIONS[name].default, annotation=get_args(hint)[0])
        for name, hint in hints.items()
    ]
    signature = declared.replace(parameters=[*own, *options])

    @wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        for name in sorted(keywords.keys() - signature.parameters.keys()):
            raise InputError(
                f'{function.__name__}() has no argument "{name}". {suggestion(name, signature.parameters)}'
            )
        for about in own:
            if about.kind is about.KEYWORD_ONLY and about.default is about.empty and about.name not in keywords:
                if not (isinstance(each := keywords.get("each"), Mapping) and about.name in each):
                    raise InputError(f'{function.__name__}(): "{about.name}" is required.')
                keywords[about.name] = None  # Each combination gives it.
        return function(*arguments, **keywords)

    description, prompt, example = inspect.cleandoc(function.__doc__ or "").partition(">>>")
    meanings = textwrap.indent("\n".join(f"`{name}` {OPTIONS[name].meaning}." for name in hints), "- ")
    checked.__doc__ = f"{description}{_DATA_AND_UNIT}\n{meanings}\n\n{prompt}{example}"
    vars(checked)["__signature__"] = signature
    return checked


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

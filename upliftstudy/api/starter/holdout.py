"""A starter spec for a holdout, which has a row for each person where a result table has one for each run."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from upliftstudy.api.starter import SCHEMA_POINTER, hints
from upliftstudy.api.starter.asking import Interview, Noted, values_of
from upliftstudy.api.starter.drafting import render
from upliftstudy.errors import InputError, listing
from upliftstudy.files import relative_path
from upliftstudy.predictions import stored
from upliftstudy.predictions.assumptions import dependence_in
from upliftstudy.predictions.patterns import expanded
from upliftstudy.predictions.reading import read_predictions
from upliftstudy.spec.roles import Roles, is_pattern
from upliftstudy.tables.locating import locate
from upliftstudy.tables.reading import DOCUMENTS, open_table
from upliftstudy.tables.table import Table, as_labels, parse_numbers

TOPICS = ("treatment", "outcome", "scores", "control")
"""An answer to one of these says that the table is a holdout."""
FEWEST_PEOPLE, MOST_ARMS, ROWS_LOOKED_AT = 50, 10, 1000

_NAMES = {
    "treatment": r"[twz]|trt|(is_|was_)?(treat(ed|ment)?|exposed|mailed|contacted|targeted)(_\w+)?|arm|variant"
    r"|condition|assign(ed|ment)",
    "outcome": r"y(_?(obs|factual))?|(\w+_)?(outcome|response|target|label|conver(ted|sion)|visit(ed)?|bought"
    r"|purchased?|revenue|spend|sales|churn(ed)?|retained|renewed|click(ed)?)",
    "scores": r"(\w+_)?(score|uplift|cate|tau|ite|pred(iction)?|model|learner|forest|champion|challenger)s?\d*(_\w+)?",
    "propensity": r"e|ps|p_?score|(\w+_)?propensity(_score)?",
    "effect": r"true_\w+|\w+_true",
    "mu0": r"mu_?0(_hat)?",
    "mu1": r"mu_?1(_hat)?",
}
_is_control = re.compile(r"(?i)\s*(control.*|ctrl|hold.?out|placebo|untreated|none|no|no[t]? .*)").fullmatch


def holdout_at(pattern: str, interview: Interview) -> Table | None:
    """The table, if its rows are people. A result table names a model in each row, and has no treatment."""
    names, said = locate([pattern], Path()), any(map(interview.given.get, TOPICS))
    if len(names) > 1:
        if said:
            raise InputError(f'a holdout is one table, but "{pattern}" matches {len(names):,}.')
        return None
    if not said and any(
        interview.given.get(topic)
        for topic in ("instance", "seeds", "spread", "runs", "wide", "header", "columns", "levels")
    ):
        return None
    if Path(names[0]).suffix.lower() in DOCUMENTS and not said:
        return None
    table = open_table(names[0], sheet=interview.given.get("sheet"))
    if said or stored.is_stored(table):
        return table
    of_runs = any(_is_label(table, column) for column in hints.named_like("model", table.columns))
    return table if table.height >= FEWEST_PEOPLE and not of_runs and _treatments(table) else None


def draft_holdout(table: Table, pattern: str, output: Path, interview: Interview) -> str:
    data = _recorded(table, interview) if stored.is_stored(table) else _roles(table, interview)
    models = _labels(table, stored.MODEL) if stored.is_stored(table) else values_of(data).get("scores", [])
    weighted = "propensity" in data or (stored.is_stored(table) and table.find("propensity"))
    return SCHEMA_POINTER + render(
        "holdout.yaml.jinja",
        title=f"Claims about {Path(pattern).name}",
        path=relative_path(pattern, output.parent),
        data=data | ({"sheet": sheet} if (sheet := interview.given.get("sheet")) else {}),
        metric="uplift_at_30" + ("_dr" if "mu1" in data else "_weighted" if weighted else ""),
        models=models,
        design={"unit": _unit(table, values_of(data), interview)},
    )


def _recorded(table: Table, interview: Interview) -> dict[str, Any]:
    """Exported predictions record their own roles, but may hold several instances."""
    if not table.find(stored.INSTANCE) or len(instances := _labels(table, stored.INSTANCE)) < 2:
        return {}
    why = f"A claim is about one of its {len(instances):,} instances. This is the first."
    return {"where": {stored.INSTANCE: interview.assume("instance", instances[0], why)}}


def _roles(table: Table, interview: Interview) -> dict[str, Any]:
    def column(topic: str, question: str, likely: list[str]) -> Noted:
        answer = interview.ask(topic, question, "".join(likely[:1]))
        return Noted(answer.value and table.series(answer.value).name, answer.comment)

    treatment = column("treatment", "Which column holds each person's arm?", _treatments(table))
    free = [name for name in table.columns if name != treatment.value]
    outcome = column("outcome", "Which column is the outcome?", _named("outcome", free))
    data: dict[str, Any] = {"treatment": treatment, **_arms(table, treatment.value, interview), "outcome": outcome}
    if interview.given.get("direction") == "lower":
        data["minimize"] = True
    numeric = [name for name in free if name != outcome.value and _holds_fractions(table, name)]
    others = {role: found[0] for role in ("propensity", "mu0", "mu1") if (found := _named(role, numeric))}
    numeric = [name for name in numeric if name not in (*others.values(), *_named("effect", numeric))]
    question = f"Which columns hold the models' scores? Those with fractions are {listing(numeric) or 'none'}."
    likely = _named("scores", numeric) or numeric * (len(numeric) < 4)
    scores = interview.ask("scores", question, ", ".join(likely))
    names = scores.value and (likely if scores.comment else _split(table, scores.value))
    data["scores"] = Noted(names and expanded(table, names, [treatment.value, outcome.value], []), scores.comment)
    for role, name in others.items():
        if role == "propensity" or {"mu0", "mu1"} <= set(others):
            data[role] = interview.assume(role, name, f'"{name}" is named like {role}.')
    return data


def _arms(table: Table, treatment: str | None, interview: Interview) -> dict[str, Any]:
    labels = _labels(table, treatment) if treatment else []
    if not interview.given.get("control") and set(parse_numbers(pl.Series(labels, dtype=pl.String))[0]) <= {0, 1}:
        return {}
    question = f"Which of {listing(labels)} is the control?"
    control = interview.ask("control", question, next(filter(_is_control, labels), "0" * ("0" in labels)))
    if len(labels) < 3 or not control.value:
        return {"control": control}
    treated = [label for label in labels if label != control.value]
    why = "These arms are pooled. To judge one of them, list only that."
    return {"control": control, "treated": interview.assume("treated", treated, why)}


def _unit(table: Table, data: dict[str, Any], interview: Interview) -> Noted:
    """Each row, unless the data show that people repeat or were treated in groups."""
    if given := interview.given.get("unit"):
        return Noted(given if given == "row" else table.series(given).name)
    # If the roles cannot be read yet, the check says why.
    with suppress(InputError):
        holdout = read_predictions(table, Roles(**{name: data[name] for name in data.keys() & Roles.model_fields}))
        if (found := dependence_in(holdout)) and found.column and found.is_label:
            return interview.assume("unit", found.column, f'Rows that share "{found.column}" are not independent.')
    return Noted("row", "Or the column of the people or groups that were assigned together.")


def _split(table: Table, answer: str) -> list[str]:
    """A name may itself hold a comma."""
    lines = ([line] if table.find(line) else line.split(",") for line in answer.splitlines())
    names = [name.strip() for names in lines for name in names if name.strip()]
    return [name if is_pattern(name) else table.series(name).name for name in names]


def _named(role: str, columns: list[str]) -> list[str]:
    return [column for column in columns if re.fullmatch(_NAMES[role], hints.plain_words(column))]


def _treatments(table: Table) -> list[str]:
    """Those that are named like one come first, and then those with a label like "control"."""
    named = [name for name in _named("treatment", table.columns) if 2 <= len(_labels(table, name)) <= MOST_ARMS]
    if named:
        return named
    grouping = [name for name in table.columns if re.search("group|segment|cell|bucket", hints.plain_words(name))]
    return [name for name in grouping if len(own := _labels(table, name)) <= MOST_ARMS and any(map(_is_control, own))]


def _labels(table: Table, column: str) -> list[str]:
    with suppress(InputError):  # A nested column has none.
        return as_labels(table.series(column).drop_nulls().unique()).sort().to_list()
    return []


def _is_label(table: Table, column: str) -> bool:
    return bool(_labels(table, column)) and not _holds_fractions(table, column)


def _holds_fractions(table: Table, column: str) -> bool:
    with suppress(InputError):
        return bool((table.numbers(column) % 1 != 0).any())
    return False

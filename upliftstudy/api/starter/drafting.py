"""A starter spec for a table. What the table cannot show is asked, and else left blank or marked as a guess."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from upliftstudy.api.starter import SCHEMA_POINTER, hints
from upliftstudy.api.starter.asking import Interview, Noted, values_of, yaml_lines, yaml_value
from upliftstudy.api.starter.previewing import first_rows
from upliftstudy.api.starter.shaping import Shape
from upliftstudy.errors import InputError, listing
from upliftstudy.files import relative_path
from upliftstudy.report.common.escaping import one_line
from upliftstudy.spec.claim import refuse_partition
from upliftstudy.spec.metrics import direction_of
from upliftstudy.tables import layouts
from upliftstudy.tables.results import KEY
from upliftstudy.tables.summaries import undecorated


def draft(pattern: str, output: Path, interview: Interview) -> tuple[str, str]:
    """The spec, and the table's first rows as it reads them."""
    shape = Shape(pattern, interview)
    stack = shape.stack
    metrics = stack.distinct("metric") if "metric" in shape.roles else shape.measured
    if not metrics:
        raise InputError(f"{stack.name} has no column of measurements. Its columns are {listing(stack.columns)}.")
    known = layouts.DIRECTIONS if any(map(layouts.is_upliftbench, stack.tables)) else {}
    undirected = [name for name in metrics if not direction_of(name, known)]
    metric = next((name for name in metrics if name not in undirected), metrics[0])
    directions = {}
    if metric in undirected:
        question = f'Is a higher or a lower "{metric}" better?'
        arrow = "higher" if "↑" in metric else "lower" if "↓" in metric else ""
        directions[metric] = interview.ask("direction", question, arrow, ("higher", "lower"))
    better = directions[metric].value if directions else direction_of(metric, known)
    design, models = _design(shape), _models(shape, metric)
    roles = {role: shape.columns_of(role) for role in (*KEY, "metric", "value")}
    text = SCHEMA_POINTER + render(
        "spec.yaml.jinja",
        title=f"Claims about {Path(pattern).name}",
        path=relative_path(pattern, output.parent),
        data=shape.data,
        metric=metric,
        metrics=metrics,
        directions=directions,
        undirected=[name for name in undirected if name != metric],
        models=models,
        design=design,
        must_vouch=_must_vouch(shape),
        assume=shape.assume,
        by_factors=better == "lower" and shape.design == "instance" and len(models) > 1 and _is_positive(shape, metric),
    )
    return text, first_rows(stack, roles, [] if "metric" in shape.roles else metrics)


def _is_positive(shape: Shape, metric: str) -> bool:
    """Errors differ by factors between data sets, so that one hard data set would decide a mean of differences."""
    with suppress(InputError):
        stack, long = shape.stack, "metric" in shape.roles
        values = stack.numbers("value").filter(stack.labels("metric") == metric) if long else stack.numbers(metric)
        return bool((values > 0).all())
    return False


def _must_vouch(shape: Shape) -> str:
    """Printed spreads are most often over splits or seeds of one sample, and then they say nothing of other data."""
    if shape.design != "published" or "independent_units" in shape.assume:
        return ""
    question = "Did each run behind a printed figure draw new data (yes or no)? Without that, a claim gets no verdict."
    answer = shape.interview.ask("independent", question, "no", ("yes", "no"))
    shape.assume += ["independent_units"] * (answer.value == "yes")
    return answer.comment


def _models(shape: Shape, metric: str) -> list[str]:
    """Those with the most rows of the metric come first."""
    if not (columns := shape.columns_of("model")):
        return []
    stack, long = shape.stack, "metric" in shape.roles
    kept = undecorated(stack.labels("value" if long else metric)).str.contains(r"^[^\\\d]*\d")
    for column, value in (values_of(shape.where) | ({"metric": metric} if long else {})).items():
        kept &= ~stack.labels(column).is_in(value["not"]) if isinstance(value, dict) else stack.labels(column) == value
    name = pl.concat_str(pl.all().fill_null(""), separator="/").alias("model")
    rows = pl.DataFrame([stack.labels(column) for column in columns]).select(name).with_columns(kept=kept)
    counts = rows.group_by("model").agg(pl.col("kept").sum()).sort(-pl.col("kept").cast(pl.Int64), "model")
    return counts["model"].to_list()


def _design(shape: Shape) -> dict[str, Any]:
    interview = shape.interview
    if shape.design == "instance":
        question = f"What is independent, and may be resampled? Never a fold. It could be {listing(_units(shape))}."
        unit = interview.ask("unit", question)
        for role in ("fold", "repeat") if unit.value else ():
            if unit.value.casefold() in (role, *map(str.casefold, shape.columns_of(role))):
                refuse_partition(unit.value, role)
        return {"unit": unit}
    folds = [fold for fold in shape.columns_of("fold") if len(shape.stack.distinct(fold)) > 1]
    if shape.design == "published" or (folds and not interview.given.get("test_share")):
        return {"unit": shape.design}
    share = interview.ask("test_share", "What share of the sample does each split judge, such as 0.3?")
    return {"unit": "split", "interval": {"test_share": Noted(_share(share.value)) if share.value else share}}


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0 < (share := float(text)) < 1:
            return share
    raise InputError(f'the test share must lie between 0 and 1, such as 0.3; got "{text}".')


def _units(shape: Shape) -> list[str]:
    """`instance`, and the labels that group instances."""
    stack, units = shape.stack, ["instance"]
    if not (columns := shape.columns_of("instance")):
        return units
    instances = shape.count(columns)
    for column in stack.columns:
        groups = hints.is_label(stack, column) and 1 < len(stack.distinct(column)) < instances
        if groups and shape.count([*columns, column]) == instances:
            units.append(column)
    return units


def render(template: str, **values: Any) -> str:
    import jinja2

    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), trim_blocks=True)
    templates.filters |= {"yaml": yaml_value, "lines": yaml_lines, "listed": lambda names: one_line(listing(names, 20))}
    return templates.get_template(template).render(values) + "\n"

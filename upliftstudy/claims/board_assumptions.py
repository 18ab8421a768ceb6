"""What a leaderboard rests on: the assumptions of a claim on a table, asked of all its models at once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from operator import methodcaller

import numpy as np
import polars as pl

from upliftstudy.assumptions import CHECKED, Assessment, Assessments, Assumption, allowed_for, assess, doubted
from upliftstudy.claims.assumptions import OF_TABLES, independence
from upliftstudy.claims.lost_runs import MOST_FILLED, Loss, lost_counts, margin_for
from upliftstudy.claims.reader import RUN
from upliftstudy.claims.scope import Scope
from upliftstudy.errors import listing
from upliftstudy.inference.arrays import Floats


@dataclass(frozen=True)
class Vouching:
    names: Collection[str]
    spelling: str
    """How a message tells the user to vouch for another."""


@dataclass(frozen=True)
class BoardBasis:
    assumptions: Assessments
    stand_ins: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Where lost runs are allowed for: by instance and model, their `count`, and their `low` and `high` totals."""


def basis_of(scope: Scope, metric: str, measured: Sequence[str], vouching: Vouching) -> BoardBasis:
    """`measured` are the models that have a value somewhere."""
    counts, runs = lost_counts(scope, metric, scope.selection.models)
    found: dict[str, Assessment] = {
        "independent_units": _independent_units(scope),
        "failures_at_random": _failures_at_random(Loss((0, scope.filters), scope, metric, counts, runs, []), measured),
    }
    asked = [Assumption(one.name, methodcaller("get", one.name), one.true_if, one.waivable) for one in OF_TABLES]
    assumptions = assess(asked, found, vouching.names, vouching.spelling)
    if assumptions.doubts or "failures_at_random" not in assumptions.having("allowed_for"):
        return BoardBasis(assumptions)
    # A yardstick is no rival, so it sets no candidate's level.
    candidates = [model for model in measured if model in scope.candidates().selection.models]
    frames = [stand_ins(scope, metric, candidates)] if counts.keys() & set(candidates) else []
    if yardsticks := counts.keys() & set(measured) - set(candidates):
        frames.append(stand_ins(scope, metric, measured).filter(pl.col("model").is_in(yardsticks)))
    return BoardBasis(assumptions, pl.concat(frames))


def _independent_units(scope: Scope) -> Assessment:
    found = independence([scope], "instance")
    if found.status != "doubted":
        return found
    return doubted(
        found.seen,
        'If they lie within data sets, make the data set the instance, and give them the role "repeat" or "fold".',
        'On one sample, compare two models by a claim with "unit: split" or "about: sample".',
    )


def _failures_at_random(loss: Loss, measured: Sequence[str]) -> Assessment:
    if not loss.counts:
        return CHECKED
    seen, remedy = loss.describe(), 'Run them again, or give the status "skipped" to any that were never meant to run.'
    if absent := sorted(loss.counts.keys() - set(measured)):
        seen += f" With no value at all, {listing(absent, 3)} cannot be ranked: the ranks are among the rest."
    lost = sum(loss.counts.get(model, 0) for model in measured)
    if lost > MOST_FILLED:
        return doubted(f"{seen} The tests cannot allow for so many.", remedy)
    if lost:
        return allowed_for(f"{seen} Each bound and each lead counts those runs against itself.", remedy)
    return Assessment("assumed", seen)


def stand_ins(scope: Scope, metric: str, models: Sequence[str]) -> pl.DataFrame:
    """By the rule of `lost_runs`, with each model measured against the others. Doing that model by model would read
    the whole table for each."""
    rows = scope.reader.run_values(scope.filters, scope.reader.table.metric(metric))
    runs = rows.filter("counts").select(RUN).unique().sort(RUN).with_row_index("run")
    rows = rows.filter(pl.col("model").is_in(models)).join(runs, on=RUN)
    places = rows["model"].cast(pl.String).cast(pl.Enum(models)).to_physical().to_numpy(), rows["run"].to_numpy()
    values, skipped = np.full((len(models), runs.height), np.nan), np.zeros((len(models), runs.height), dtype=bool)
    values[places], skipped[places] = rows["value"].to_numpy(), rows["skipped"].to_numpy()
    model, run = np.nonzero(np.isnan(values) & ~skipped)

    is_error = scope.sign(metric) < 0 and not (values <= 0).any()
    with np.errstate(invalid="ignore", over="ignore"):
        values = np.log(values) if is_error else values
        levels = _medians_of_others(values)
        gaps = np.where(np.isfinite(values - levels), values - levels, np.nan)
        least, most = np.fmin.reduce(gaps, axis=1), np.fmax.reduce(gaps, axis=1)
        margin = margin_for(least, most, np.bincount(model, minlength=len(models)), np.isfinite(gaps).sum(axis=1))
        low, high = levels[model, run] + (least - margin)[model], levels[model, run] + (most + margin)[model]
        # Where nothing that was seen shows how far a run could lie, it could lie anywhere.
        low, high = np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)
        low, high = (np.exp(low), np.exp(high)) if is_error else (low, high)
    lost = runs[run].select("instance", model=pl.Series(models).gather(model), low=low, high=high)
    return lost.group_by("instance", "model", maintain_order=True).agg(pl.sum("low", "high"), count=pl.len())


def _medians_of_others(values: Floats) -> Floats:
    """For each cell, the median of the other values in its column. NaN is missing. A lone model is measured from 0."""
    if len(values) == 1:
        return np.zeros_like(values)
    order, seen = np.argsort(values, axis=0), ~np.isnan(values)
    ordered, own_place = np.take_along_axis(values, order, 0), np.argsort(order, axis=0)
    others = seen.sum(axis=0) - seen
    # With a cell taken out, those that followed it move up a place. Missing cells come last, and so move none.
    middles = (np.maximum(place, 0) for place in ((others - 1) // 2, others // 2))
    lower, upper = (np.take_along_axis(ordered, place + (place >= own_place), 0) for place in middles)
    return np.where(others > 0, (lower + upper) / 2, np.nan)

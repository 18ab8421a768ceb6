"""Runs that one model lacks and another has, and the values that stand in for them at each bound.

Runs seldom fail at random: a fit that diverges would also have scored badly. So the interval is made again with the
lost runs counted very low, and very high, and the outer bounds are kept. The estimate uses only what was seen.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from upliftstudy.claims.kinds.base import Estimated
from upliftstudy.claims.reader import RUN
from upliftstudy.claims.scope import Part, Scope
from upliftstudy.errors import InputError, counted, listing
from upliftstudy.inference.arrays import Floats
from upliftstudy.spec.metrics import direction_of

LEAST_MARGIN, MARGIN_PER_SHARE_LOST = 0.25, 6
MOST_GROUPS = 4
"""Each doubles the number of intervals to make."""
MOST_FILLED = 5_000_000
MOST_NAMED = 3


@dataclass(frozen=True)
class Loss:
    """The runs of one metric that one part of a statistic lacks."""

    part: Part
    scope: Scope
    metric: str
    counts: dict[str, int]
    """By model, of those that lack any."""
    runs: int
    groups: list[list[str]]
    """Each named model, and then its rivals together. Empty where the statistic names no model."""
    in_logs: bool = False
    """Whether the part compares the metric's logarithms."""

    def describe(self) -> str:
        worst = sorted(self.counts, key=lambda model: (-self.counts[model], model))
        named = [f'"{model[:80]}" in {self.counts[model]:,}' for model in worst[:MOST_NAMED]]
        named += [f"{counted(len(worst) - MOST_NAMED, 'other model')} in some"] if worst[MOST_NAMED:] else []
        rows = self.scope.reader.run_values(self.scope.filters, self.scope.reader.table.metric(self.metric))
        statuses = rows.filter("counts", pl.col("model").is_in(worst))["status"].cast(pl.String).unique().sort()
        failures = [status for status in statuses if status != "ok" and not status.startswith("skipped")]
        why = f" (status {listing(failures, 4)})" if failures else ""
        return f'Of {counted(self.runs, "run")}, "{self.metric}" is lacking for {", ".join(named)}{why}.'


def leaves(statistic: Estimated, scope: Scope) -> Iterator[tuple[Estimated, Scope]]:
    """The parts of a statistic that read the table, each with the filters in force there."""
    scope = scope.within(statistic.where)
    operands = [value for _, value in statistic if isinstance(value, Estimated)]
    if not operands:
        yield statistic, scope
    for operand in operands:
        yield from leaves(operand, scope)


def losses_of(statistic: Estimated, scope: Scope) -> list[Loss]:
    found = []
    for part, own in leaves(statistic, scope):
        groups = [scope.reader.table.held("model", getattr(part, field)) for field in part.model_name_fields]
        models = [model for group in groups for model in group]
        if any(read.candidates_only for read in part.reads(own)):
            rivals = sorted(set(own.candidates().selection.models) - set(models))
            models, groups = models + rivals, groups and [*groups, rivals]
        for metric in dict.fromkeys(getattr(part, field) for field in part.metric_fields):
            counts, runs = lost_counts(own, metric, models)
            found += [Loss((id(part), own.filters), own, metric, counts, runs, groups, part.in_logs)] if counts else []
    return found


def lost_counts(scope: Scope, metric: str, models: Sequence[str]) -> tuple[dict[str, int], int]:
    """How many runs each of these models lacks, if any, and how many runs there are."""
    runs, settled = scope.reader.runs(scope.filters, scope.reader.table.metric(metric))
    return {model: lost for model in models if (lost := runs - settled.get(model, 0))}, runs


def fills(losses: Sequence[Loss]) -> list[dict[Part, pl.DataFrame]]:
    """For each way of counting the groups' lost runs low or high, the sums to add to each part. It may be refused."""
    slots = [(loss, group) for loss in losses for group in loss.groups if loss.counts.keys() & set(group)]
    if len(slots) > MOST_GROUPS or sum(sum(loss.counts.values()) for loss, _ in slots) > MOST_FILLED:
        raise InputError("too many models lack runs")
    extremes = [_stand_ins(loss, group) for loss, group in slots]
    found = []
    for sides in product(("low", "high"), repeat=len(slots)) if slots else ():
        by_part: dict[Part, list[pl.DataFrame]] = {}
        for (loss, _), values, side in zip(slots, extremes, sides, strict=True):
            sums = values.group_by("instance", "model", maintain_order=True).agg(total=pl.sum(side), count=pl.len())
            by_part.setdefault(loss.part, []).append(sums)
        found.append({part: pl.concat(sums) for part, sums in by_part.items()})
    return found


def margin_for(least: ArrayLike, most: ArrayLike, lost: ArrayLike, seen: ArrayLike) -> Floats:
    """How far beyond the `least` and the `most` of the values seen a lost run is counted: some share of their span.

    The more is lost, the less of a bad tail is seen. If a share p is cut from an exponential tail, its mean lies
    1 / ln(1/p) spans beyond the rest: 0.62 for a fifth. A short sample understates its span, so this is about
    twice that.
    """
    span, size = np.subtract(most, least), np.abs(most)
    # Values that all agree say nothing of how far another could fall.
    span = np.select([span > 0, size != 0], [span, size], 1)
    share_lost = np.divide(lost, np.maximum(np.add(lost, seen), 1))
    return np.asarray(span * np.maximum(LEAST_MARGIN, MARGIN_PER_SHARE_LOST * share_lost))


def _stand_ins(loss: Loss, group: list[str]) -> pl.DataFrame:
    """A `low` and a `high` value for each run that the group's models lack.

    Runs differ far more than models do within one, so a value is measured from its run's `level`, the median of the
    models that it is compared with. With d = value − level over the runs seen,

        low = level + min(d) − margin · span(d)        high = level + max(d) + margin · span(d)

    An error is positive and grows by factors, so there all this is done on logarithms.
    """
    scope, value, model = loss.scope, pl.col("value"), pl.col("model")
    rows = scope.reader.run_values(scope.filters, scope.reader.table.metric(loss.metric))
    by_factors = loss.in_logs or direction_of(loss.metric, scope.directions) == "lower"
    is_error = by_factors and not (rows["value"] <= 0).any()
    rows = rows.with_columns(value.log()) if is_error else rows
    others = [name for names in loss.groups if names is not group for name in names]
    compared = value.filter(model.is_in(others)).median() if others else pl.lit(0.0)
    levels = rows.filter("counts").group_by(RUN).agg(level=compared, of_all=value.median()).sort(RUN)
    paired = rows.filter(model.is_in(group)).join(levels, on=RUN).select(value - pl.col("level")).to_series()
    if (gaps := paired.filter(paired.is_finite()).to_numpy()).size == 0:
        raise InputError("no run that was seen shows how far they could lie")
    margin = float(margin_for(gaps.min(), gaps.max(), sum(loss.counts.get(name, 0) for name in group), len(gaps)))
    lacking = pl.DataFrame({"model": [name for name in group if name in loss.counts]}, {"model": rows["model"].dtype})
    settled = rows.filter(value.is_not_null() | pl.col("skipped"))
    lost = levels.join(lacking, how="cross").join(settled, on=[*RUN, "model"], how="anti").sort(*RUN, "model")
    level = pl.coalesce("level", "of_all")
    sides = {"low": level + gaps.min() - margin, "high": level + gaps.max() + margin}
    return lost.select("instance", "model", **{side: at.exp() if is_error else at for side, at in sides.items()})

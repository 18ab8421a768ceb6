"""Where one model stands among all the others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Literal

import numpy as np
import polars as pl

from upliftstudy.claims.kinds.base import (
    BY_RANGE,
    OF_A_MEAN,
    Estimated,
    PerInstance,
    Weights,
    ZeroOrOne,
    logarithms,
    minus,
)
from upliftstudy.claims.scope import Scope
from upliftstudy.claims.units import LEVELS, Units, by_unit
from upliftstudy.errors import InputError, listing
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.inference.location import figure_of, summarise
from upliftstudy.spec.base import Name
from upliftstudy.spec.claim import Expect
from upliftstudy.spec.statistic import Method, Range, Scale, Summary

# Opens a rival's column, so that no model's name can be taken for another column.
_OVER = "lead over "


def ranks_of_all(scope: Scope, metric: str) -> pl.DataFrame:
    """Each candidate's rank in each instance as `value`, 1 being best, and how many it is ranked `among`."""
    among = pl.len().over("instance")
    return scope.ranks(centred=metric).select(
        "instance", "model", value=(among + 1) / 2 - pl.col("centred"), among=among
    )


def _own_labels(scope: Scope, model: str) -> list[str]:
    """The model as the table spells it. It must be a candidate, and have a rival."""
    labels, candidates = scope.reader.table.held("model", model), scope.candidates().selection.models
    if not set(labels) & set(candidates):
        raise InputError(f'"{model}" is a yardstick, or the filters leave it out, so it is not among the candidates.')
    if set(candidates) <= set(labels):
        raise InputError(f'"{model}" is the only candidate in these rows, so it has no rival. Loosen the filters.')
    return labels


class _Ranked(PerInstance):
    metric_fields: ClassVar[tuple[str, ...]] = ("metric",)
    model_name_fields: ClassVar[tuple[str, ...]] = ("model",)

    metric: Name
    model: Name

    def reads(self, scope: Scope) -> list[Scope]:
        return [scope.within(self.where).candidates()]

    def ranks(self, scope: Scope) -> pl.DataFrame:
        own = pl.col("model").cast(pl.String).is_in(_own_labels(scope, self.model))
        ranks = ranks_of_all(scope, self.metric).filter(own, pl.col("among") > 1)
        if (fewest := min(ranks["among"], default=0)) < (most := max(ranks["among"], default=0)):
            scope.gap(f"The ranks are among {fewest:,} to {most:,} models.")
        return scope.counted_values(ranks, f'lack a value for "{self.model}", or for every rival')


class Rank(_Ranked):
    """A model's rank among the candidates in each instance: 1 is best, and ties are averaged."""

    kind: Literal["rank"] = "rank"

    def values(self, scope: Scope) -> pl.DataFrame:
        return self.ranks(scope)

    def value_range(self, models: float) -> Range:
        return 1, models

    def describe(self) -> str:
        return f"the rank of {self.model} by {self.metric}"

    def measured_in(self) -> str:
        return "rank (1 is best)"


class Wins(ZeroOrOne, _Ranked):
    """1 in an instance where a model is strictly the best of the candidates, and otherwise 0."""

    kind: Literal["wins"] = "wins"

    def values(self, scope: Scope) -> pl.DataFrame:
        return self.ranks(scope).with_columns((pl.col("value") == 1).cast(pl.Float64))

    def describe(self) -> str:
        return f"the wins of {self.model} in {self.metric}"


@dataclass(frozen=True)
class Leads(Units):
    """A column for each rival. Once they are arranged, the first is that of the estimate."""

    def drawn(self) -> Units:
        return Units(self.names, {next(iter(self.columns)): self.first}, in_logs=self.in_logs).drawn()


class Best(Estimated):
    """The smallest of a model's mean leads over its rivals. Above 0, it beats every one of them.

    With `scale: ratio` a lead is how many times better it is, so that no difference is 1.
    """

    designs: ClassVar[tuple[str, ...]] = ("instances", "splits", "published")
    metric_fields: ClassVar[tuple[str, ...]] = ("metric",)
    model_name_fields: ClassVar[tuple[str, ...]] = ("model",)

    kind: Literal["best"] = "best"
    metric: Name
    model: Name
    scale: Scale = "difference"

    @property
    def in_logs(self) -> bool:
        return self.scale == "ratio"

    def reads(self, scope: Scope) -> list[Scope]:
        scope = scope.of(self, self.where)
        _own_labels(scope, self.model)
        return [scope.candidates()]

    def measure(self, scope: Scope, unit: str) -> Units:
        [scope] = self.reads(scope)
        labels, means = _own_labels(scope, self.model), scope.means(value=self.metric)
        if self.in_logs:
            turned = pl.col("value") * scope.sign(self.metric)
            means = logarithms(means.with_columns(turned), self.metric, pl.col("model")).with_columns(turned)
        means, is_own = means.with_columns(pl.col("model").cast(pl.String)), pl.col("model").is_in(labels)
        leads = means.filter(~is_own).join(means.filter(is_own).select("instance", own="value"), on="instance")
        if leads.is_empty():
            raise InputError(f'"{self.model}" and a rival never have "{self.metric}" in the same {scope.reader.noun}.')
        rivals = set(means["model"]) - set(labels)
        if absent := sorted(set(scope.selection.models) - rivals - set(labels)):
            scope.gap(f'Not compared with {listing(absent)}, for lack of any value of "{self.metric}".')
        pair = [pl.col(side) * scope.sign(self.metric) for side in ("own", "value")]
        columns = {_OVER: minus(pl.col("own"), pl.col("value"))}
        if not self.in_logs:
            columns |= {LEVELS[0] + _OVER: pl.min_horizontal(pair), LEVELS[1] + _OVER: pl.max_horizontal(pair)}
        leads = pl.concat(
            leads.select("instance", column=opening + pl.col("model"), value=value)
            for opening, value in columns.items()
        )
        scope.counted_values(leads.unique("instance"), f'lack a value for "{self.model}", or for every rival')
        # A rival that it never meets keeps an empty column: it has not been beaten.
        names = [opening + rival for opening in columns for rival in sorted(rivals)]
        wide = leads.pivot("column", names, index="instance", values="value")
        units = Units.of(by_unit(wide, [scope], unit))
        return Leads(units.names, units.columns, units.sizes, units.levels)

    def arranged(self, units: Units, summary: Summary) -> Units:
        leads = {rival: figure_of(units.present(rival), summary) for rival in units.columns}
        order = sorted(leads, key=lambda rival: np.inf if (lead := leads[rival]) is None else lead)
        return replace(units, columns={rival: units.columns[rival] for rival in order})

    def figure(self, units: Units, summary: Summary) -> float | None:
        leads = [figure_of(units.present(rival), summary) for rival in units.columns]
        return None if None in leads else leads[0]

    def infer(self, units: Units, summary: Summary, settings: Settings) -> Estimate:
        sides = {rival.removeprefix(_OVER): units.side(rival) for rival in units.columns}
        leads = {rival: partial(summarise, side.values, summary, levels=side.levels) for rival, side in sides.items()}
        return _smallest(leads, settings)[1]

    def from_sums(
        self, models: Sequence[str], infer: Callable[[Weights, Settings], Estimate], settings: Settings
    ) -> tuple[Estimate, dict[str, Any]]:
        leads = {rival: partial(infer, [(self.model, 1), (rival, -1)]) for rival in models if rival != self.model}
        nearest, estimate = _smallest(leads, settings)
        return estimate, {"rival": nearest, "n_rivals": len(leads)}

    def details(self, units: Units, summary: Summary, settings: Settings, expect: Expect | None) -> dict[str, Any]:
        return {"rival": next(iter(units.columns)).removeprefix(_OVER), "n_rivals": len(units.columns)}

    def remarks(self, details: Mapping[str, Any]) -> list[str]:
        return [f'The nearest rival is "{details["rival"]}", of {details["n_rivals"]:,}.']

    def comparisons(self, units: Units) -> int:
        return len(units.columns)

    def methods(self, summary: Summary, unit: str) -> tuple[Method, ...]:
        if summary == "typical":
            return ("exact",)
        return (*OF_A_MEAN, *BY_RANGE) if summary == "mean" else ()

    def construction(self) -> str:
        return "for each rival, taking the least lower bound and the least Bonferroni upper bound"

    def describe(self) -> str:
        if self.in_logs:
            return f"the smallest factor by which {self.model} is better than any rival in {self.metric}"
        return f"the smallest advantage of {self.model} over any rival in {self.metric}"

    def measured_in(self) -> str:
        return f"times better in {self.metric}" if self.in_logs else f"advantage in {self.metric}"


def _smallest(leads: Mapping[str, Callable[[Settings], Estimate]], settings: Settings) -> tuple[str, Estimate]:
    """The nearest rival, and the lead over it.

    Every lead must clear the lower bound, so that needs no adjustment (an intersection-union test). Any one
    of them can pull down the upper bound, so those are Bonferroni's.
    """
    each = {rival: lead(settings) for rival, lead in leads.items()}
    values = {rival: np.inf if one.value is None else one.value for rival, one in each.items()}
    nearest = min(values, key=values.__getitem__)
    together = replace(settings, confidence=1 - (1 - settings.confidence) / len(leads))
    lows, highs = [], []
    for rival, plain in each.items():
        wide = leads[rival](together)
        if not (plain.bounds and wide.bounds):
            return nearest, Estimate(each[nearest].value, reason=f'against "{rival}", {plain.reason or wide.reason}')
        lows.append(plain.bounds[0])
        highs.append(wide.bounds[1])
    return nearest, Estimate.between(values[nearest], min(lows), min(highs))

"""What it costs to pick a model by one metric when another is the objective."""

from typing import ClassVar, Literal

import polars as pl

from upliftstudy.claims.kinds.base import PerInstance
from upliftstudy.claims.reader import rounded_mean
from upliftstudy.claims.scope import Scope
from upliftstudy.errors import InputError, counted
from upliftstudy.spec.base import Name

_KEYS = ["instance", "model", "repeat"]
_ROTATION = ["instance", "repeat"]


def _of_other_repeats(column: str) -> pl.Expr:
    """Earlier plus later repeats. Taking its own from the total would lose small values beside a huge one."""
    values = pl.col(column).fill_null(0)
    before, after = values.cum_sum().shift(1), values.cum_sum(reverse=True).shift(-1)
    return (before.fill_null(0) + after.fill_null(0)).over("instance", "model", order_by="repeat")


def _is_picked(column: str) -> pl.Expr:
    return pl.col(column) == pl.col(column).max()


def _judged_pick(column: str) -> pl.Expr:
    """The objective of the model that is best on a column. Tied picks are averaged."""
    return pl.col("judged").filter(_is_picked(column)).mean()


class Selector(PerInstance):
    designs: ClassVar[tuple[str, ...]] = ("instances",)
    metric_fields: ClassVar[tuple[str, ...]] = ("selector", "objective")

    selector: Name
    objective: Name
    pick: Literal["rotate", "same"] = "rotate"

    def is_staged(self, scope: Scope) -> bool:
        """Whether it picks on `select` rows, and so on other people than judge the pick."""
        return self.pick == "rotate" and scope.candidates().selection.staged

    def rotated(self, scope: Scope, value: pl.Expr, **pickers: str) -> pl.DataFrame:
        """The mean over rotations of `value`, an aggregate of the models' `judged` objective and the `pickers`."""
        scope = scope.candidates()
        selection = scope.select()
        staged = self.is_staged(scope)
        rotating = self.pick == "rotate" and not staged
        if rotating and selection.rows["repeat"].n_unique() == 1:
            raise InputError(
                "a selector picks on some repeats and is judged on another, but these rows have one repeat. Keep at "
                'least two, add "select" rows, or say "pick: same".'
            )
        judged = scope.sums(self.objective, by_repeat=True)
        models = judged.select(
            *_KEYS, judged=rounded_mean(pl.col("total"), pl.col("count")) * scope.sign(self.objective)
        )
        for name, metric in pickers.items():
            sums = scope.sums(metric, stage="select" if staged else "evaluate", by_repeat=True)
            total, count = (_of_other_repeats(column) if rotating else pl.col(column) for column in ("total", "count"))
            models = models.join(sums, on=_KEYS, how="full", coalesce=True)
            models = models.with_columns((rounded_mean(total, count) * scope.sign(metric)).alias(name))
            models = models.drop("total", "count", "rows")
        usable = models.drop_nulls().sort(_KEYS)
        if lacking := models.select(_ROTATION).n_unique() * len(selection.models) - usable.height:
            scope.gap(f"Left out {counted(lacking, 'case')} where a model lacks a metric on one side of a rotation.")
        _log_picks(scope, usable, self.selector, selection.models)
        rotations = usable.group_by(_ROTATION, maintain_order=True).agg(value=value)
        values = rotations.group_by("instance", maintain_order=True).agg(pl.col("value").mean())
        return scope.counted_values(values, "have no model on both sides of a rotation")

    def picking(self) -> str:
        return f"the model picked by {self.selector}" + (" on the rows that judge it" if self.pick == "same" else "")


def _log_picks(scope: Scope, models: pl.DataFrame, selector: str, names: list[str]) -> None:
    picks = models.select("model", share=(_is_picked("pick") / _is_picked("pick").sum()).over(_ROTATION))
    totals = dict(picks.group_by("model", maintain_order=True).sum().iter_rows())
    if rotations := picks["share"].sum():
        shares = {name: round(totals.get(name, 0) / rotations, 12) for name in names}
        scope.log.details.setdefault("picks", []).append(
            {"selector": selector, "operand": ": ".join(scope.operands) or None, "shares": shares}
        )


class SelectorValue(Selector):
    """The objective, on its own scale, of the model that the selector picks."""

    kind: Literal["selector_value"] = "selector_value"

    def values(self, scope: Scope) -> pl.DataFrame:
        return self.rotated(scope, _judged_pick("pick") * scope.sign(self.objective), pick=self.selector)

    def describe(self) -> str:
        return f"the {self.objective} of {self.picking()}"

    def scale(self) -> str:
        return self.objective


class SelectorGain(Selector):
    """How much better the selector's pick is on the objective than a model picked at random."""

    kind: Literal["selector_gain"] = "selector_gain"

    def values(self, scope: Scope) -> pl.DataFrame:
        return self.rotated(scope, _judged_pick("pick") - pl.col("judged").mean(), pick=self.selector)

    def describe(self) -> str:
        return f"the gain in {self.objective} of {self.picking()} over a random model"

    def scale(self) -> str:
        return f"difference in {self.objective}"


class SelectorRegret(Selector):
    """How much better the objective's own pick is on the objective than the selector's pick."""

    kind: Literal["selector_regret"] = "selector_regret"

    def values(self, scope: Scope) -> pl.DataFrame:
        return self.rotated(scope, _judged_pick("own") - _judged_pick("pick"), pick=self.selector, own=self.objective)

    def describe(self) -> str:
        return f"the regret in {self.objective} of {self.picking()}"

    def scale(self) -> str:
        return f"difference in {self.objective}"

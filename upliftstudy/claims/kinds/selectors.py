"""What it costs to pick a model by one metric when another is the objective."""

from collections.abc import Callable
from typing import ClassVar, Literal

import numpy as np
import polars as pl

from upliftstudy.claims.kinds.base import PerInstance
from upliftstudy.claims.rotations import Rotations
from upliftstudy.claims.scope import Scope
from upliftstudy.errors import InputError, counted
from upliftstudy.inference.arrays import Floats
from upliftstudy.spec.base import Name


class Selector(PerInstance):
    designs: ClassVar[tuple[str, ...]] = ("instances",)
    metric_fields: ClassVar[tuple[str, ...]] = ("selector", "objective")

    selector: Name
    objective: Name
    pick: Literal["rotate", "same"] = "rotate"

    def is_staged(self, scope: Scope) -> bool:
        """Whether it picks on `select` rows, and so on other people than judge the pick."""
        return self.pick == "rotate" and scope.candidates().selection.staged

    def rotated(self, scope: Scope, value: Callable[[Rotations], Floats], **pickers: str) -> pl.DataFrame:
        """The mean over rotations of `value`, which reads the models' `judged` objective and the `pickers`."""
        scope = scope.candidates()
        selection = scope.select()
        staged = self.is_staged(scope)
        rotating = self.pick == "rotate" and not staged
        if rotating and selection.repeats == 1:
            raise InputError(
                "a selector picks on some repeats and is judged on another, but these rows have one repeat. Keep at "
                'least two, add "select" rows, or say "pick: same".'
            )
        metrics, stages = {"judged": self.objective} | pickers, dict.fromkeys(pickers if staged else (), "select")
        sums = {name: scope.sums(one, stages.get(name, "evaluate"), by_repeat=True) for name, one in metrics.items()}
        signs = {name: scope.sign(metric) for name, metric in metrics.items()}
        with np.errstate(invalid="ignore", over="ignore"):
            rotations = scope.reader.shared(
                ("rotations", scope.filters, self.pick, *metrics.items(), *signs.values()),
                lambda: Rotations.of(sums, signs, set(pickers) if rotating else set()),
            )
            values = rotations.by_instance(value(rotations))
        if lacking := rotations.attempted * len(selection.models) - rotations.keys.height:
            scope.gap(f"Left out {counted(lacking, 'case')} where a model lacks a metric on one side of a rotation.")
        if values.height:
            picked = rotations.shares_picked("pick")
            shares = {name: round(picked.get(name, 0.0), 12) for name in selection.models}
            scope.log.details.setdefault("picks", []).append(
                {"selector": self.selector, "operand": ": ".join(scope.operands) or None, "shares": shares}
            )
        return scope.counted_values(values, "have no model on both sides of a rotation")

    def picking(self) -> str:
        return f"the model picked by {self.selector}" + (" on the rows that judge it" if self.pick == "same" else "")


class SelectorValue(Selector):
    """The objective, on its own scale, of the model that the selector picks."""

    kind: Literal["selector_value"] = "selector_value"

    def values(self, scope: Scope) -> pl.DataFrame:
        sign = scope.sign(self.objective)
        return self.rotated(scope, lambda models: models.of_pick("judged", by="pick") * sign, pick=self.selector)

    def describe(self) -> str:
        return f"the {self.objective} of {self.picking()}"

    def measured_in(self) -> str:
        return self.objective


class SelectorGain(Selector):
    """How much better the selector's pick is on the objective than a model picked at random."""

    kind: Literal["selector_gain"] = "selector_gain"

    def values(self, scope: Scope) -> pl.DataFrame:
        def gain(models: Rotations) -> Floats:
            return models.of_pick("judged", by="pick") - models.of_random_pick("judged")

        return self.rotated(scope, gain, pick=self.selector)

    def describe(self) -> str:
        return f"the gain in {self.objective} of {self.picking()} over a random model"

    def measured_in(self) -> str:
        return f"difference in {self.objective}"


class SelectorRegret(Selector):
    """How much better the objective's own pick is on the objective than the selector's pick."""

    kind: Literal["selector_regret"] = "selector_regret"

    def values(self, scope: Scope) -> pl.DataFrame:
        def regret(models: Rotations) -> Floats:
            return models.of_pick("judged", by="own") - models.of_pick("judged", by="pick")

        return self.rotated(scope, regret, pick=self.selector, own=self.objective)

    def describe(self) -> str:
        return f"the regret in {self.objective} of {self.picking()}"

    def measured_in(self) -> str:
        return f"difference in {self.objective}"

"""The arrays behind a selector: in each repeat of each instance, every model's objective and what picks among them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from upliftstudy.claims.reader import rounded_mean
from upliftstudy.inference.arrays import Floats, Indices

_KEYS = ["instance", "model", "repeat"]


@dataclass(frozen=True)
class Rotations:
    """A row for each model that has every figure in a rotation, which is one repeat of one instance."""

    keys: pl.DataFrame
    """In order of instance, repeat and model."""
    figures: dict[str, Floats]
    """Turned so that higher is better."""
    attempted: int
    """How many rotations have any figure."""

    @classmethod
    def of(cls, sums: Mapping[str, pl.DataFrame], signs: Mapping[str, float], from_other_repeats: set[str]) -> Self:
        """From each figure's totals and counts, by instance, model and repeat."""
        first, *others = (frame[_KEYS] for frame in sums.values())
        if not all(map(first.equals, others)):
            first = pl.concat([first, *others]).unique().sort(_KEYS)
            sums = {
                name: first.join(one, on=_KEYS, how="left", maintain_order="left").fill_null(0)
                for name, one in sums.items()
            }
        instance, model, repeat = (column.to_physical().to_numpy() for column in first)
        columns, starts = {}, _starts(instance, model)
        for name, frame in sums.items():
            for part in ("total", "count"):
                values = frame[part].to_numpy()
                columns[f"{part} {name}"] = _of_others(values, starts) if name in from_other_repeats else values
        means = pl.DataFrame(columns).select(
            **{name: rounded_mean(pl.col(f"total {name}"), pl.col(f"count {name}")) for name in sums}
        )
        order = np.lexsort((model, repeat, instance))
        usable = order[~np.isnan(means.to_numpy()).any(axis=1)[order]]
        figures = {name: means[name].to_numpy()[usable] * signs[name] for name in sums}
        return cls(first[usable], figures, len(_starts(instance[order], repeat[order])))

    def _codes(self, role: str) -> Indices:
        return self.keys[role].to_physical().to_numpy()

    @cached_property
    def _first_rows(self) -> Indices:
        return _starts(self._codes("instance"), self._codes("repeat"))

    @cached_property
    def _sizes(self) -> Indices:
        return np.diff(self._first_rows, append=self.keys.height)

    def _sum(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._first_rows, dtype=np.float64)

    def _is_picked(self, by: str) -> Floats:
        best = np.maximum.reduceat(self.figures[by], self._first_rows)
        return np.asarray(self.figures[by] == best.repeat(self._sizes))

    def of_pick(self, figure: str, by: str) -> Floats:
        """In each rotation, the figure of the model that is best on another. Tied picks are averaged."""
        picked = self._is_picked(by)
        return self._sum(np.where(picked, self.figures[figure], 0)) / self._sum(picked)

    def of_random_pick(self, figure: str) -> Floats:
        return self._sum(self.figures[figure]) / self._sizes

    def by_instance(self, values: Floats) -> pl.DataFrame:
        """The mean of each instance's rotations."""
        starts = _starts(self._codes("instance")[self._first_rows])
        means = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))
        return pl.DataFrame({"instance": self.keys["instance"].gather(self._first_rows[starts]), "value": means})

    def shares_picked(self, by: str) -> dict[str, float]:
        """Of the rotations, by model. Tied picks share one."""
        picked, names = self._is_picked(by), self.keys["model"].unique()
        shares = picked / self._sum(picked).repeat(self._sizes) / len(self._sizes)
        totals = np.bincount(self._codes("model"), shares)[names.to_physical().to_numpy()]
        return dict(zip(names, totals.tolist(), strict=True))


def _starts(*codes: Indices) -> Indices:
    """Where each run of equal keys begins."""
    changes = np.any([code[1:] != code[:-1] for code in codes], axis=0)
    return np.flatnonzero(np.concatenate(([len(codes[0]) > 0], changes)))


def _of_others(values: Floats, starts: Indices) -> Floats:
    """For row i of a run, Σ values[j] over its rows j < i, plus that over j > i.

    Taking a row's own value from the run's total would lose small values beside a huge one.
    """
    before, after = np.zeros((2, len(values)))
    first, last = starts, np.append(starts[1:], len(values))[: len(starts)] - 1
    for step in range(1, int((last - first).max(initial=0)) + 1):
        longer = last - first >= step
        first, last = first[longer], last[longer]
        before[first + step] = before[first + step - 1] + values[first + step - 1]
        after[last - step] = after[last - step + 1] + values[last - step + 1]
    return np.add(before, after)

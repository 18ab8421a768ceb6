"""One sort of a score, and running sums along it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from upliftstudy.errors import InputError, suggestion
from upliftstudy.metrics.curve import Curve
from upliftstudy.metrics.sample import Flags, Floats, Form, Indices, Sample

Ties: TypeAlias = Literal["average", "order"]


def _roughly_falling(score: Floats) -> Indices:
    """A stable order by the rounded score. With the row number in the low bits, a sort replaces a slow argsort."""
    row_bits = len(score).bit_length()
    keys: Indices = ((score.max() - score) / (np.ptp(score) or 1) * 2.0 ** (62 - row_bits)).astype(np.int64)
    keys <<= row_bits
    keys |= np.arange(len(score))
    keys.sort()
    keys &= 2**row_bits - 1
    return keys


@dataclass(frozen=True)
class Ranking:
    order: Indices
    scores: Floats
    """The scores in `order`: falling."""
    ties: Ties

    @classmethod
    def of(cls, score: Floats, ties: Ties = "average") -> "Ranking":
        if ties not in ("average", "order"):
            raise InputError(f'unknown tie rule "{ties}". {suggestion(ties, ["average", "order"])}')
        order = _roughly_falling(score)
        scores = score.take(order)
        if (scores[1:] > scores[:-1]).any():
            # A merge sort finishes the job, and on nearly sorted scores it takes one pass.
            exact = np.argsort(-scores, kind="stable")
            order, scores = order.take(exact), scores.take(exact)
        return cls(order, scores, ties)

    def __len__(self) -> int:
        return len(self.order)

    def among(self, kept: Flags) -> "Ranking":
        """The ranking of some rows, without sorting again."""
        inside = kept[self.order]
        return Ranking(self.order[inside], self.scores[inside], self.ties)

    @cached_property
    def block_ends(self) -> Indices | None:
        """Depth 0 and the depths at which a tied block ends; None if there are no ties to average."""
        changes = self.scores[1:] != self.scores[:-1]
        if self.ties == "order" or changes.all():
            return None
        return np.flatnonzero(np.concatenate(([True], changes, [True])))

    @cached_property
    def _inside_ties(self) -> tuple[Indices, Indices, Indices]:
        """The depths that split a tied block, with that block's start and end."""
        ends = self.block_ends
        if ends is None:
            nowhere = np.empty(0, dtype=np.intp)
            return nowhere, nowhere, nowhere
        inner = np.diff(ends) - 1
        tied = np.flatnonzero(inner)
        depths = np.flatnonzero(self.scores[1:] == self.scores[:-1]) + 1
        return depths, np.repeat(ends[tied], inner[tied]), np.repeat(ends[tied + 1], inner[tied])

    def depth_of(self, threshold: Floats | float, side: Literal["left", "right"] = "left") -> Indices:
        """How many rows score at least `threshold`; with side "right", more than it."""
        return np.asarray(len(self) - np.searchsorted(self.scores[::-1], threshold, side=side))

    def quantiles(self, levels: Floats) -> Floats:
        """Linearly interpolated quantiles of the scores."""
        # Rounding keeps a position such as 0.3 * 10 on its row, so that a score on an edge stays on it.
        place = np.round(levels * (len(self) - 1), 7)
        rising = self.scores[::-1]
        below, above = rising[np.floor(place).astype(np.intp)], rising[np.ceil(place).astype(np.intp)]
        return np.asarray(below + (above - below) * (place % 1))

    def curve(self, sample: Sample, form: Form = "") -> Curve:
        treated = sample.treated.take(self.order)
        response = sample.response(form).take(self.order)
        weights = sample.weights(form)
        flags = (treated, ~treated)
        arms = flags if weights is None else tuple(weights[self.order] * arm for arm in flags)
        depth, treated_count = np.arange(len(self) + 1, dtype=np.float64), self._running(arms[0])
        return Curve(
            depth,
            treated_count,
            depth - treated_count if weights is None else self._running(arms[1]),
            self._running(arms[0] * response),
            self._running(arms[1] * response),
            weighted_to=None if weights is None else sample.treated_share,
            every_row=True,
        )

    def _running(self, values: Floats | Flags) -> Floats:
        sums = np.empty(len(self) + 1)
        sums[0] = 0
        sums[1:] = values
        np.cumsum(sums, out=sums)
        # Giving each tied row its block's mean draws a straight line across the block.
        depths, start, end = self._inside_ties
        sums[depths] = sums[start] + (sums[end] - sums[start]) * (depths - start) / (end - start)
        return sums

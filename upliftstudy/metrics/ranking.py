"""One sort of a score, and running sums along it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from upliftstudy.errors import InputError, suggestion
from upliftstudy.metrics.adjustment import PLAIN, ROBUST, Adjustment
from upliftstudy.metrics.curve import Curve
from upliftstudy.metrics.sample import Flags, Floats, Indices, Sample

Ties: TypeAlias = Literal["average", "order"]


def _roughly_falling(score: Floats) -> Indices:
    """A stable order by the rounded score. With the row number in the low bits, a sort replaces a slow argsort."""
    row_bits = len(score).bit_length()
    below_top = score.max() - score
    below_top /= below_top.max() or 1
    below_top *= 2.0 ** (62 - row_bits)
    keys: Indices = below_top.astype(np.int64)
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
        scores = score.take(order, mode="clip")  # Quicker, since it checks no bounds.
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

    def quantiles(self, levels: Floats, weights: Floats | None = None) -> Floats:
        """Linearly interpolated quantiles of the scores. With weights, the scores at those shares of the weight."""
        rising = self.scores[::-1]
        if weights is not None:
            below = np.cumsum(weights[self.order[::-1]])
            return np.asarray(rising[np.searchsorted(below, levels * below[-1])])
        # Rounding keeps a position such as 0.3 * 10 on its row, so that a score on an edge stays on it.
        place = np.round(levels * (len(self) - 1), 7)
        below, above = rising[np.floor(place).astype(np.intp)], rising[np.ceil(place).astype(np.intp)]
        return np.asarray(below + (above - below) * (place % 1))

    def depths(self, weights: Floats | None) -> Floats:
        """The weight above each of the n + 1 cuts."""
        return np.arange(len(self) + 1, dtype=np.float64) if weights is None else self._running(weights[self.order])

    def curve(self, sample: Sample, adjustment: Adjustment = PLAIN) -> Curve:
        response, sampling = sample.response(adjustment), sample.row_weight
        # Flags take an eighth of the memory, so gathering them stays in the processor's cache.
        binary = response is sample.outcome and sample.binary
        response = np.asarray((sample.events if binary else response).take(self.order, mode="clip"))
        depth = self.depths(sampling)
        if not adjustment.by_arm:
            sums = self._running(response if sampling is None else response * sampling[self.order])
            untreated = np.asarray(sample.mean(sample.robust_untreated) if adjustment == ROBUST else 0.0)
            return Curve.of_effects(depth, sums, untreated, sample.treated_share, sampling is None)
        treated, weights = sample.treated.take(self.order, mode="clip"), sample.weights(adjustment)
        flags = (treated, ~treated)
        arms = flags if weights is None else tuple(weights[self.order] * arm for arm in flags)
        treated_count = self._running(arms[0])
        return Curve(
            depth,
            treated_count,
            depth - treated_count if weights is None else self._running(arms[1]),
            self._running(arms[0] * response),
            self._running(arms[1] * response),
            weighted_to=sample.treated_share if adjustment.weights == "propensity" else None,
            every_row=sampling is None,
        )

    def _running(self, values: Floats | Flags) -> Floats:
        # Whole numbers add up three times as fast.
        totals = np.empty(len(self) + 1, np.int32 if values.dtype == bool else np.float64)
        totals[0] = 0
        totals[1:] = values
        sums = np.cumsum(totals, dtype=totals.dtype, out=totals).astype(np.float64, copy=False)
        # Giving each tied row its block's mean draws a straight line across the block.
        depths, start, end = self._inside_ties
        sums[depths] = sums[start] + (sums[end] - sums[start]) * (depths - start) / (end - start)
        return sums

"""Each person's ladder of arms: the upper left convex hull of their costs and scores, from the control arm up."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from upliftstudy.inference.arrays import Floats

Arms = NDArray[np.int8]
"""0 is the control arm, and the treated arms follow in the order given."""

ROWS_AT_ONCE = 20_000
NOISY_BITS = 16


@dataclass(frozen=True)
class Steps:
    """Moves of one person from one arm to a better one, which is no cheaper."""

    row: NDArray[np.int32]
    start: Arms
    end: Arms
    rate: Floats
    """What orders them: the score gained for each unit of cost, or the score itself."""


def rounded(rates: Floats) -> Floats:
    """To about 11 digits, so that 0.1/0.02 ties with 0.35/0.07."""
    bits = np.ascontiguousarray(rates).view(np.int64) + (1 << (NOISY_BITS - 1))
    return (bits >> NOISY_BITS << NOISY_BITS).view(np.float64)


def tied_range(rate: float) -> tuple[float, float]:
    """The rates that are rounded to this one."""
    half = float(np.spacing(rate)) * (1 << (NOISY_BITS - 1))
    return rate - half, rate + half


def climb(scores: Floats, costs: Floats) -> Iterator[Steps]:
    """Every step that strictly raises a score, from people × treated arms. A person's come at falling rates."""
    for first in range(0, len(scores), ROWS_AT_ONCE):
        more, dearer = scores[first : first + ROWS_AT_ONCE], costs[first : first + ROWS_AT_ONCE]
        rows = np.arange(first, first + len(more), dtype=np.int32)
        start, last_rate = np.zeros(len(rows), np.int8), np.full(len(rows), np.inf)
        for _ in range(scores.shape[1]):
            with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                # rate = Δscore / Δcost, which is infinite for a better arm at no extra cost.
                rates = np.where((dearer >= 0) & (more > 0), more / dearer, 0)
            best = rates.argmax(axis=1)
            rate = np.take_along_axis(rates, best[:, None], axis=1)[:, 0]
            moving = np.flatnonzero(rate > 0)
            rows, best = rows[moving], best[moving]
            end, last_rate = (best + 1).astype(np.int8), np.minimum(rounded(rate[moving]), last_rate[moving])
            yield Steps(rows, start[moving], end, last_rate)
            if not len(rows):
                break
            more = scores[rows] - scores[rows, best][:, None]
            dearer, start = costs[rows] - costs[rows, best][:, None], end


def best_first(scores: Floats, costs: Floats) -> Steps:
    """Everyone's steps by falling rate. Taking them until the money runs out solves the linear program."""
    parts = list(climb(scores, costs))
    rates = np.concatenate([part.rate for part in parts])
    order = np.argsort(-rates)
    return Steps(
        np.concatenate([part.row for part in parts])[order],
        np.concatenate([part.start for part in parts])[order],
        np.concatenate([part.end for part in parts])[order],
        rates[order],
    )
